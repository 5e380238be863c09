//! A JSON-RPC request, written once and then dressed for the revision that it goes out in.

use super::introduction;
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, word},
    scope::{Job, Key, Link},
    transport::Outgoing,
    wire::{
        header::needs_wrapping,
        method::{CALL_TOOL, Method},
    },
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
        let mut meta = Js::none();
        let own_meta = if copy.holds("_meta", NONE) { Js::none() } else { copy.take("_meta") };
        for layer in [own_meta, job.options.get(Key::Meta)].iter().filter(|layer| layer.is_present()) {
            meta = meta.merged(&object_text(layer)?.parsed());
        }
        let (traits, arguments) = (Method::named(name), copy.get("arguments"));
        let is_plain =
            if arguments.is_object() { !arguments.rare("entries").is_function() } else { arguments.is_absent() };
        if traits.takes_input && !is_plain {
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

    /// With no link it has the modern form.
    pub fn outgoing(&self, job: &Job, link: Option<&Link>, id: &Js) -> Outgoing {
        let id_text = if id.is_string() { id.json() } else { id.clone() };
        // Put together as text, so that large arguments are not written again.
        let meta = self.meta_members(job, link.is_none(), &id_text);
        let meta = if meta.is_present() { Js::joined([word("\"_meta\":"), word("{"), &meta, word("}")]) } else { meta };
        let method = if self.traits.is_plain_text { self.method.clone() } else { self.method.json().slice(1, -1) };
        let head = Js::joined([word("{\"jsonrpc\":\"2.0\",\"id\":"), &id_text, word(",\"method\":\""), &method]);
        let body = Js::joined([&head, word("\",\"params\":{"), &meta.and_members(&self.params.members()), word("}}")]);
        let mut outgoing = Outgoing::post(job, link, body);
        outgoing.id = id.clone();
        outgoing.is_the_call = job.method.same(&self.method);
        if link.is_none() {
            outgoing.mirrored = self.mirrored.clone();
            outgoing.method = if self.traits.is_plain_text { method } else { header_value(&self.method) };
            if self.subject.is_present() {
                outgoing.name = header_value(&self.subject);
            }
        }
        outgoing
    }

    /// Absent if there are none.
    fn meta_members(&self, job: &Job, modern: bool, id_text: &Js) -> Js {
        let mut ours = if modern { introduction::modern_meta(job) } else { Js::none() };
        // Progress restarts the clock, so a tool call asks for it even when the caller does not listen.
        if self.is_tool_call || job.options.has(Key::OnProgress) {
            ours = ours.and_members(&word("\"progressToken\":").clone().plus(id_text));
        }
        let trace = job.history.trace.get();
        if trace.is_absent() && self.meta.is_absent() {
            return ours;
        }
        let ours = Js::fill("{%}", &ours.or(word("")), NONE).parsed();
        let theirs = trace.merged(&self.meta);
        theirs.take("progressToken");
        theirs.merged(&ours).json().members()
    }
}

fn unwritable(thrown: Js) -> Failure {
    Kind::Usage.caused("the params are not JSON: %", &thrown)
}

pub fn object_text(value: &Js) -> Result<Js> {
    let text = value.try_json().map_err(unwritable)?;
    if text.says("0", "{") { Ok(text) } else { Err(Kind::Usage.because("params and _meta must be objects")) }
}

pub fn header_value(text: &Js) -> Js {
    // An ordinary name need not be copied into wasm to be checked.
    if text.matches(r"^[\w./-]+$") || !needs_wrapping(text.to_rust().as_bytes()) {
        return text.clone();
    }
    Js::fill("=?base64?%?=", &text.base64(), NONE)
}
