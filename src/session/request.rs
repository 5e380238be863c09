//! A JSON-RPC request in no revision yet. Its params are checked and written once.

use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, word},
    scope::{Job, Key},
    wire::method::{CALL_TOOL, Method},
};

#[derive(Clone)]
pub struct Request {
    pub method: Js,
    pub traits: Method,
    pub is_tool_call: bool,
    /// It goes on from a modern result, so it has no older form.
    pub continues_modern: bool,
    /// An older server that takes tasks must be asked to run it as one.
    pub needs_task: bool,
    /// The params as JSON text, without `_meta`. The caller's object may change after the call.
    pub params: Js,
    /// The caller's `_meta`.
    pub meta: Js,
    /// The value of the param that `Mcp-Name` repeats.
    pub subject: Js,
    /// `Mcp-Param-*` headers.
    pub mirrored: Js,
}

impl Request {
    /// From the params that the caller gave. `name` is the text of the job's method.
    pub fn of_call(job: &Job, name: &str, params: &Js) -> Result<Self> {
        let mut copy = params.try_spread().map_err(unwritable)?;
        if copy.has("toJSON") {
            copy = object_text(&copy)?.parsed();
        }
        let (meta, traits) = (take_meta(job, &copy)?, Method::named(name));
        if traits.takes_input && !is_plain_or_absent(&copy.get("arguments")) {
            return Err(Kind::Usage.because("params.arguments must be a plain object"));
        }
        let subject = traits.named_by.map_or(Js::none(), |key| copy.get(key));
        if let Some(key) = traits.named_by.filter(|_| !subject.is_string()) {
            return Err(Kind::Usage.about("params.% must be a string", word(key)));
        }
        Ok(Self { meta, ..Self::assemble(&job.method, name, object_text(&copy)?, subject) })
    }

    /// One of our own, whose params are plain data.
    pub fn of(method: &'static str, params: &Js) -> Self {
        let subject = Method::named(method).named_by.map_or(Js::none(), |key| params.get(key));
        Self::assemble(word(method), method, params.json().or(word("{}")), subject)
    }

    fn assemble(method: &Js, name: &str, params: Js, subject: Js) -> Self {
        let (method, traits, is_tool_call) = (method.clone(), Method::named(name), name == CALL_TOOL);
        let (meta, mirrored) = (Js::none(), Js::none());
        Self {
            method,
            traits,
            is_tool_call,
            continues_modern: false,
            needs_task: false,
            params,
            meta,
            subject,
            mirrored,
        }
    }

    /// The same request with more params, which may be the server's. An `undefined` one is taken out.
    pub fn with(&self, more: &Js) -> Result<Self> {
        let unwritable =
            |thrown| Kind::Protocol.caused("what the server wants back cannot be written as JSON: %", &thrown);
        Ok(Self { params: self.params.parsed().merged(more).try_json().map_err(unwritable)?, ..self.clone() })
    }
}

/// Takes `_meta` out of our own copy of the params, and lays the call's option over it.
fn take_meta(job: &Job, params: &Js) -> Result<Js> {
    let own = if params.holds("_meta", NONE) { Js::none() } else { params.take("_meta") };
    let mut meta = Js::none();
    for layer in [own, job.options.get(Key::Meta)].iter().filter(|layer| layer.is_present()) {
        meta = meta.merged(&object_text(layer)?.parsed());
    }
    Ok(meta)
}

/// Not an array, nor a `Map` or a `FormData`, which would be written as `{}`.
fn is_plain_or_absent(value: &Js) -> bool {
    if value.is_object() { !value.rare("entries").is_function() } else { value.is_absent() }
}

fn unwritable(thrown: Js) -> Failure {
    Kind::Usage.caused("the params are not JSON: %", &thrown)
}

pub fn object_text(value: &Js) -> Result<Js> {
    let text = value.try_json().map_err(unwritable)?;
    if text.says("0", "{") { Ok(text) } else { Err(Kind::Usage.because("params and _meta must be objects")) }
}
