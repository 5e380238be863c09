//! Finds the arguments that a tool wants repeated in headers.
//! 2026-07-28, Streamable HTTP, "Custom Headers from Tool Parameters".

use super::{
    header::is_token,
    json::{Json, Text, is_among},
};
use alloc::{string::String, vec::Vec};

pub const ANNOTATION: &str = "x-mcp-header";
const MAX_DEPTH: usize = 128;
const MAX_MIRRORS: usize = 128;

/// These hold data, where the annotation's name means nothing.
static DATA: [&str; 5] = ["const", "default", "enum", "examples", "dependentRequired"];
/// These, like `properties`, hold schemas under names, and a name is no keyword.
static NAMED: [&str; 5] = ["patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];
static PRIMITIVES: [&str; 3] = ["string", "integer", "boolean"];

/// Gives `take` each mirror of an input schema: what follows `Mcp-Param-`, and the keys that lead to the argument.
/// The error is why the tool must be dropped.
pub fn mirrors<J: Json>(schema: &J, take: &mut dyn FnMut(&J, &[J::Key])) -> Result<(), &'static str> {
    Scan { headers: Vec::new(), path: Vec::new(), take }.visit(schema, true, 0)
}

struct Scan<'a, J: Json> {
    headers: Vec<String>,
    path: Vec<J::Key>,
    take: &'a mut dyn FnMut(&J, &[J::Key]),
}

impl<J: Json> Scan<'_, J> {
    /// `reachable` says that only `properties` keys lead to `schema`.
    fn visit(&mut self, schema: &J, reachable: bool, depth: usize) -> Result<(), &'static str> {
        if depth > MAX_DEPTH {
            return Err("is in a schema more than 128 levels deep");
        }
        match schema.member(ANNOTATION) {
            Some(annotation) if reachable && depth > 0 => self.add(schema, &annotation)?,
            Some(_) => return Err("is not reached through `properties` alone"),
            None => {}
        }
        for (keyword, value) in schema.entries_around(ANNOTATION) {
            let is_properties = keyword.is("properties");
            if is_properties || is_among(&keyword, &NAMED) {
                for (name, inner) in value.entries_around(ANNOTATION) {
                    self.path.push(name);
                    self.visit(&inner, reachable && is_properties, depth + 1)?;
                    self.path.pop();
                }
            } else if !is_among(&keyword, &DATA) {
                self.visit(&value, false, depth + 1)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, schema: &J, annotation: &J) -> Result<(), &'static str> {
        let header = annotation.string().filter(|name| is_token(name)).ok_or("is not an HTTP token")?;
        if !schema.member("type").is_some_and(|types| is_mirrorable(&types)) {
            return Err("is not on a string, integer or boolean");
        }
        if self.headers.iter().any(|other| other.eq_ignore_ascii_case(&header)) {
            return Err("repeats a header name");
        }
        if self.headers.len() == MAX_MIRRORS {
            return Err("is used more than 128 times");
        }
        self.headers.push(header);
        (self.take)(annotation, &self.path);
        Ok(())
    }
}

/// A nullable primitive counts, since the specification says what to do with a null argument.
fn is_mirrorable(types: &impl Json) -> bool {
    let Some(listed) = types.list() else { return is_among(types, &PRIMITIVES) };
    listed.filter(|name| !name.is("null")).try_fold(false, |_, name| is_among(&name, &PRIMITIVES).then_some(true))
        == Some(true)
}
