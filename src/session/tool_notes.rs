//! What a tool list says about how to call each tool.

use super::request::{Request, header_value};
use crate::{
    error::{Kind, Result},
    host::{Js, NONE, word},
    scope::{Era, Job},
    wire::mirror::{ANNOTATION, mirrors},
};

/// What calls for notes: the annotation, the same spelled with escapes, and a tool that must run as a task.
/// Each pattern follows a short sign with a rare first character, which the host finds several times faster.
const SIGNS: [(&str, &str); 3] =
    [("-mcp-h", ANNOTATION), ("\\u00", r"\\u00(2d|[67])"), ("Suppor", r#"taskSupport"\s*:\s*"req"#)];
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

record! {
    pub struct Notes {
        /// Each is a header's name, then the keys that lead to its argument.
        mirrors / set_mirrors: Js,
        /// Why the tool was dropped.
        fault / set_fault: Js,
        /// As JSON text, kept only for a validator.
        output_schema / set_output_schema: Js = "outputSchema",
        needs_task / set_needs_task: bool = "needsTask",
    }
}

/// Whether a page's text calls for `learn` to look at its tools. Most lists need no look at all.
pub fn is_noteworthy(text: &Js) -> bool {
    SIGNS.iter().any(|(sign, pattern)| text.includes(word(sign)) && text.matches(pattern))
}

/// Takes notes on a whole list, and moves the tools that a modern client must not offer into `dropped`.
pub fn learn(job: &Job, result: &Js, noteworthy: bool) {
    let (scope, all) = (job.scope(), Js::map());
    scope.set_tools(&all);
    scope.client().set_tools(&all);
    // That name is ours.
    result.remove("dropped");
    let validates = job.has_option("validator");
    if !noteworthy && !validates {
        return;
    }
    let is_modern = result.has("resultType") || scope.client().era() == Era::Modern;
    let (kept, dropped) = (Js::array(), Js::array());
    for tool in result.get("tools").items() {
        let (name, notes) = (tool.get("name"), Notes(Js::object()));
        notes.set_needs_task(tool.get2("execution", "taskSupport").is("required"));
        if validates && tool.has("outputSchema") {
            notes.set_output_schema(&tool.get("outputSchema").json().or(word("null")));
        }
        if noteworthy && is_modern {
            note_mirrors(&notes, &tool.get("inputSchema"));
        }
        all.call2("set", &name, &notes);
        if !notes.has("fault") {
            kept.push(&tool);
        } else {
            dropped.push(&Js::with("name", &name).and("reason", &notes.fault()));
            job.remark("warning", &Js::fill("dropped tool %: %", &name, &notes.fault()));
        }
    }
    if dropped.len() > 0.0 {
        result.set("tools", &kept);
        result.set("dropped", &dropped);
    }
}

fn note_mirrors(notes: &Notes, schema: &Js) {
    match mirrors(schema) {
        Ok(found) => {
            for mirror in found {
                let all = notes.mirrors().or(&Js::array());
                notes.set_mirrors(&all);
                let steps = Js::array();
                steps.push(&Js::text(&mirror.header));
                mirror.path.iter().for_each(|key| steps.push(&Js::text(key)));
                all.push(&steps);
            }
        }
        Err(fault) => notes.set_fault(&Js::fill("x-mcp-header %", word(fault), NONE)),
    }
}

/// From this session's own list. Every field is absent if there is none.
pub fn of(job: &Job, name: &Js) -> Notes {
    let tools = job.scope().tools();
    Notes(if tools.is_present() { tools.call1("get", name) } else { tools })
}

/// The `Mcp-Param-*` headers of a tool call. Another session's list is a fair guess: the server checks them.
pub fn mirrored(job: &Job, request: &Request) -> Result<Js> {
    let tools = job.scope().tools().or(&job.client().tools());
    let mirrors = if tools.is_present() { Notes(tools.call1("get", &request.subject)).mirrors() } else { tools };
    if mirrors.is_absent() {
        return Ok(mirrors);
    }
    // From the text that is sent, so that headers and body cannot differ.
    let (arguments, headers) = (request.params.parsed().get("arguments"), Js::object());
    for mirror in mirrors.items() {
        let value = mirror
            .items()
            .skip(1)
            .fold(arguments.clone(), |object, key| if object.is_object() { object.at(&key) } else { Js::none() });
        let header = word("mcp-param-").clone().plus(&mirror.get("0").call0("toLowerCase"));
        if value.number_or(0.0).abs() > MAX_SAFE_INTEGER {
            return Err(Kind::Usage.about("the argument for header % is outside the safe integers", &header));
        }
        if value.is_string() || value.is_number() || value.is_boolean() {
            headers.put(&header, &header_value(&value.shown()));
        }
    }
    Ok(headers)
}
