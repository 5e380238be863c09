//! A JSON-RPC request, written once and then dressed for the revision that it goes out in.

use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, word},
    scope::{Job, Link},
    transport::Outgoing,
    wire::{
        header::needs_wrapping,
        method::{CALL_TOOL, Method},
        revision::MODERN,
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
    /// From what a caller gave. `name` is the text of `method`.
    pub fn new(method: &Js, name: &str, params: &Js, more_meta: &Js) -> Result<Self> {
        let copy = Js::global("Object").try_call("assign", &Js::object(), params).map_err(unwritable)?;
        let mut meta = Js::none();
        for layer in [&copy.rare("_meta"), more_meta] {
            if layer.is_present() {
                meta = meta.merged(&object_text(layer)?.parsed());
            }
        }
        copy.set("_meta", NONE);
        let (traits, arguments) = (Method::named(name), copy.get("arguments"));
        if traits.takes_input
            && arguments.is_present()
            && (!arguments.is_object() || arguments.rare("entries").is_function())
        {
            return Err(Kind::Usage.because("params.arguments must be a plain object"));
        }
        let subject = traits.named_by.map_or(Js::none(), |key| copy.get(key));
        if let Some(key) = traits.named_by.filter(|_| !subject.is_string()) {
            return Err(Kind::Usage.about("params.% must be a string", word(key)));
        }
        Ok(Self { meta, ..Self::assemble(method, name, object_text(&copy)?, subject) })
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

    /// The same request with more params. An `undefined` one is taken out.
    pub fn with(&self, more: &Js) -> Self {
        Self { params: self.params.parsed().merged(more).json(), ..self.clone() }
    }

    /// With no link it has the modern form.
    pub fn outgoing(&self, job: &Job, link: Option<&Link>, id: &Js) -> Outgoing {
        let meta = self.full_meta(job, link.is_none(), id);
        let envelope = envelope(id).and("method", &self.method).and("params", &Js::with("_meta", &meta)).json();
        // The params' members are spliced in, so that large arguments are not written again.
        let mut outgoing = Outgoing::post(job, link, envelope.spliced(&self.params));
        outgoing.id = id.clone();
        outgoing.is_the_call = job.holds("method", &self.method);
        if link.is_none() {
            if self.mirrored.is_present() {
                outgoing.headers = outgoing.headers.merged(&self.mirrored);
            }
            outgoing.headers.set("mcp-method", &header_value(&self.method));
            if self.subject.is_present() {
                outgoing.headers.set("mcp-name", &header_value(&self.subject));
            }
        }
        outgoing
    }

    fn full_meta(&self, job: &Job, modern: bool, id: &Js) -> Js {
        // Progress restarts the clock, so a tool call asks for it even when the caller does not listen.
        let wants_progress = self.is_tool_call || job.call_option("onProgress").is_present();
        let trace = job.trace();
        if !(modern || wants_progress || self.meta.is_present() || trace.is_present()) {
            return Js::none();
        }
        let own = if trace.is_present() { trace.merged(&self.meta) } else { self.meta.clone() };
        let meta = own.merged(&if modern { modern_meta(job) } else { Js::none() });
        meta.and("progressToken", if wants_progress { id } else { NONE })
    }
}

/// What every modern request says of the client. It is kept with the settings that it is made from.
fn modern_meta(job: &Job) -> Js {
    let key = if job.call_option("deferInput").is_true() { "deferringMeta" } else { "modernMeta" };
    let known = job.get2("settings", key);
    if known.is_present() {
        return known;
    }
    let meta = Js::with("io.modelcontextprotocol/protocolVersion", word(MODERN))
        .and("io.modelcontextprotocol/clientInfo", &client_info(job))
        .and("io.modelcontextprotocol/clientCapabilities", &capabilities(job, true))
        .and("io.modelcontextprotocol/logLevel", &log_level(job));
    job.settings().set(key, &meta);
    meta
}

fn unwritable(thrown: Js) -> Failure {
    Kind::Usage.caused("the params are not JSON: %", &thrown)
}

pub fn object_text(value: &Js) -> Result<Js> {
    let text = value.try_json().map_err(unwritable)?;
    if text.says("0", "{") { Ok(text) } else { Err(Kind::Usage.because("params and _meta must be objects")) }
}

pub fn envelope(id: &Js) -> Js {
    Js::with("jsonrpc", word("2.0")).and("id", id)
}

pub fn header_value(text: &Js) -> Js {
    // An ordinary name need not be copied into wasm to be checked.
    if text.matches(r"^[\w./-]+$") || !needs_wrapping(text.to_rust().as_bytes()) {
        return text.clone();
    }
    Js::fill("=?base64?%?=", &text.base64(), NONE)
}

pub fn client_info(job: &Job) -> Js {
    let given = job.option("clientInfo");
    if given.is_present() {
        given
    } else {
        Js::with("name", word(env!("CARGO_PKG_NAME"))).and("version", word(env!("CARGO_PKG_VERSION")))
    }
}

/// Absent when nobody takes log messages.
pub fn log_level(job: &Job) -> Js {
    if job.has_option("onLog") { job.option("logLevel").or(word("info")) } else { Js::none() }
}

/// What the handlers, the provider and the `capabilities` option declare.
pub fn capabilities(job: &Job, modern: bool) -> Js {
    let (settings, implied, empty) = (job.settings(), Js::object(), Js::object());
    if settings.has("onElicit") || (modern && job.call_option("deferInput").is_true()) {
        implied.set("elicitation", &Js::with("form", &empty).and("url", &empty));
    }
    for (handler, capability) in [("onSample", "sampling"), ("onRoots", "roots")] {
        if settings.has(handler) {
            implied.set(capability, &empty);
        }
    }
    let given = settings.get("capabilities");
    let (of_provider, of_caller) = (settings.get2("auth", "extensions"), given.get("extensions"));
    if !modern && of_provider.is_absent() {
        return implied.merged(&given);
    }
    let extensions =
        of_provider.merged(&of_caller).and("io.modelcontextprotocol/tasks", if modern { &empty } else { NONE });
    implied.merged(&given).and("extensions", &extensions)
}
