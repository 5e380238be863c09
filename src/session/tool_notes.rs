//! What a tool list says about how to call each tool.

use super::{encode::header_value, request::Request};
use crate::{
    error::{Kind, Result},
    host::{Js, NONE, Rare, word},
    scope::{Era, Job, Key},
    wire::mirror::{ANNOTATION, mirrors},
};

/// What calls for notes: the annotation, the same spelled with escapes, and a tool that must run as a task.
/// Each pattern follows a short sign with a rare first character, which the host finds several times faster.
static SIGNS: [(&str, &str); 3] =
    [("-mcp-h", ANNOTATION), ("\\u00", r"\\u00(2d|[67])"), ("Suppor", r#"taskSupport"\s*:\s*"req"#)];
const MAX_SAFE_INTEGER: f64 = 9_007_199_254_740_991.0;

record! {
    pub struct Notes {
        /// `{ header, path, next }`: a header's name, the keys that lead to its argument, and any further mirror.
        mirror / set_mirror: Rare,
        /// Why the tool was dropped.
        fault / set_fault: Rare,
        /// As JSON text, kept only for a validator.
        output_schema / set_output_schema: Rare = "outputSchema",
        needs_task / set_needs_task: bool = "needsTask",
    }
}

/// Whether the job's latest reply calls for `learn` to look at its tools. Most lists need no look at all.
pub fn is_noteworthy(job: &Job) -> bool {
    // The last sign means nothing to a modern server.
    let is_modern = job.link().is_none() && job.client.era() == Era::Modern;
    let (text, count) = (job.history.reply_text.get(), SIGNS.len() - usize::from(is_modern));
    SIGNS.iter().take(count).any(|(sign, pattern)| text.includes(word(sign)) && text.matches(pattern))
}

/// Takes notes on a whole list, and moves the tools that a modern client must not offer into `dropped`.
pub fn learn(job: &Job, result: &Js, noteworthy: bool) {
    let (scope, all) = (&job.scope, Js::map());
    scope.set_tools(&all);
    job.client.set_tools(&all);
    // That name is ours.
    result.take("dropped");
    let validates = job.settings.has(Key::Validator);
    if !noteworthy && !validates {
        return;
    }
    let has_mirrors = noteworthy && (result.has("resultType") || job.client.era() == Era::Modern);
    let (tools, unfit, dropped) = (result.get("tools"), Js::set_of(NONE), Js::array());
    for tool in tools.items() {
        let (name, notes) = (tool.get("name"), Notes(Js::object()));
        if tool.rare("execution").says("taskSupport", "required") {
            notes.set_needs_task(true);
        }
        if validates && tool.has("outputSchema") {
            notes.set_output_schema(&tool.get("outputSchema").json().or(word("null")));
        }
        if has_mirrors && let Err(fault) = note_mirrors(&notes, &tool.get("inputSchema")) {
            notes.set_fault(&Js::fill("x-mcp-header %", word(fault), NONE));
            unfit.call1("add", &tool);
            dropped.push(&Js::with("name", &name).and("reason", &notes.fault()));
            job.remark("warning", &Js::fill("dropped tool %: %", &name, &notes.fault()));
        }
        all.call2("set", &name, &notes);
    }
    if dropped.len() > 0.0 {
        let kept = Js::array();
        tools.items().filter(|tool| !unfit.contains(tool)).for_each(|tool| kept.push(&tool));
        result.set("tools", &kept);
        result.set("dropped", &dropped);
    }
}

fn note_mirrors(notes: &Notes, schema: &Js) -> core::result::Result<(), &'static str> {
    mirrors(schema, &mut |header, path| {
        let steps = Js::array();
        path.iter().for_each(|key| steps.push(key));
        notes.set_mirror(&Js::with("header", header).and("path", &steps).and("next", &notes.mirror()));
    })
}

/// From this session's own list. Every field is absent if there is none.
pub fn of(job: &Job, name: &Js) -> Notes {
    Notes::among(&job.scope.tools(), name)
}

impl Notes {
    fn among(tools: &Js, name: &Js) -> Self {
        Self(if tools.is_present() { tools.call1("get", name) } else { Js::none() })
    }
}

/// Gives a tool call its headers, and says whether it must be a task. For the headers another session's list is
/// a fair guess, since the server checks them.
pub fn apply(job: &Job, request: &mut Request) -> Result<()> {
    let own = job.scope.tools();
    let is_listed = own.is_present();
    let notes = Notes::among(&if is_listed { own } else { job.client.tools() }, &request.subject);
    (request.needs_task, request.mirrored) = (is_listed && notes.needs_task(), Js::none());
    let mut mirror = notes.mirror();
    if mirror.is_absent() {
        return Ok(());
    }
    // From the text that is sent, so that headers and body cannot differ.
    let arguments = request.params.parsed().get("arguments");
    request.mirrored = Js::object();
    while mirror.is_present() {
        let step = |object: Js, key| if object.is_object() { object.at(&key) } else { Js::none() };
        let value = mirror.get("path").items().fold(arguments.clone(), step);
        let header = word("mcp-param-").clone().plus(&mirror.get("header").call0("toLowerCase"));
        if value.number_or(0.0).abs() > MAX_SAFE_INTEGER {
            return Err(Kind::Usage.about("the argument for header % is outside the safe integers", &header));
        }
        if value.is_string() || value.is_number() || value.is_boolean() {
            request.mirrored.put(&header, &header_value(&value.shown()));
        }
        mirror = mirror.rare("next");
    }
    Ok(())
}
