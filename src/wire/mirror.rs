//! Finds the arguments that a tool wants repeated in headers.
//! 2026-07-28, Streamable HTTP, "Custom Headers from Tool Parameters".

use super::{envelope::Json, header::is_token};
use alloc::{string::String, vec::Vec};

pub const ANNOTATION: &str = "x-mcp-header";
const MAX_DEPTH: usize = 128;
const MAX_MIRRORS: usize = 128;

#[derive(PartialEq, Eq, Debug)]
pub struct Mirror {
    /// What follows `Mcp-Param-`.
    pub header: String,
    /// The keys that lead to the argument.
    pub path: Vec<String>,
}

/// The mirrors of an input schema, or why its tool must be dropped.
pub fn mirrors(schema: &impl Json) -> Result<Vec<Mirror>, &'static str> {
    let mut scan = Scan { found: Vec::new(), path: Vec::new() };
    scan.visit(schema, true, 0)?;
    Ok(scan.found)
}

struct Scan {
    found: Vec<Mirror>,
    path: Vec<String>,
}

impl Scan {
    /// `reachable` says that only `properties` keys lead to `schema`.
    fn visit<J: Json>(&mut self, schema: &J, reachable: bool, depth: usize) -> Result<(), &'static str> {
        if depth > MAX_DEPTH {
            return Err("is in a schema more than 128 levels deep");
        }
        match schema.member(ANNOTATION) {
            Some(annotation) if reachable && depth > 0 => self.add(schema, &annotation)?,
            Some(_) => return Err("is not reached through `properties` alone"),
            None => {}
        }
        for (keyword, value) in schema.entries_around(ANNOTATION) {
            match keyword.as_str() {
                // These hold data, where the annotation's name means nothing.
                "const" | "default" | "enum" | "examples" | "dependentRequired" => {}
                // These hold schemas under names, and a name is no keyword.
                "properties" | "patternProperties" | "dependentSchemas" | "dependencies" | "$defs" | "definitions" => {
                    for (name, inner) in value.entries_around(ANNOTATION) {
                        self.path.push(name);
                        self.visit(&inner, reachable && keyword == "properties", depth + 1)?;
                        self.path.pop();
                    }
                }
                _ => self.visit(&value, false, depth + 1)?,
            }
        }
        Ok(())
    }

    fn add<J: Json>(&mut self, schema: &J, annotation: &J) -> Result<(), &'static str> {
        let header = annotation.string().filter(|name| is_token(name)).ok_or("is not an HTTP token")?;
        if !schema.member("type").is_some_and(|types| is_mirrorable(&types)) {
            return Err("is not on a string, integer or boolean");
        }
        if self.found.iter().any(|other| other.header.eq_ignore_ascii_case(&header)) {
            return Err("repeats a header name");
        }
        if self.found.len() == MAX_MIRRORS {
            return Err("is used more than 128 times");
        }
        self.found.push(Mirror { header, path: self.path.clone() });
        Ok(())
    }
}

/// A nullable primitive counts, since the specification says what to do with a null argument.
fn is_mirrorable<J: Json>(types: &J) -> bool {
    let is_primitive = |name: &J| matches!(name.string().as_deref(), Some("string" | "integer" | "boolean"));
    let mut listed = types.entries();
    listed.retain(|(_, name)| name.string().as_deref() != Some("null"));
    is_primitive(types) || (!listed.is_empty() && listed.iter().all(|(_, name)| is_primitive(name)))
}
