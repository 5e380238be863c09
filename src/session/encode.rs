//! Gives a request the body and the headers of the revision that it goes out in.
//!
//! The body is put together as text, so that neither large arguments nor the client's own `_meta` are written again.

use super::{introduction::modern_meta, request::Request};
use crate::{
    host::{Js, NONE, word},
    scope::{Job, Key, Link},
    transport::Outgoing,
    wire::header::needs_wrapping,
};

/// With no link it has the modern form.
pub fn encode(job: &Job, link: Option<&Link>, request: &Request, id: &Js) -> Outgoing {
    let mut outgoing = Outgoing::post(job, link, body(job, link.is_none(), request, id));
    outgoing.id = id.clone();
    outgoing.is_the_call = job.method.same(&request.method);
    if link.is_none() {
        outgoing.mirrored = request.mirrored.clone();
        outgoing.method =
            if request.traits.is_plain_text { request.method.clone() } else { header_value(&request.method) };
        if request.subject.is_present() {
            outgoing.name = header_value(&request.subject);
        }
    }
    outgoing
}

fn body(job: &Job, modern: bool, request: &Request, id: &Js) -> Js {
    let id = if id.is_string() { id.json() } else { id.clone() };
    let method = if request.traits.is_plain_text { request.method.clone() } else { request.method.json().slice(1, -1) };
    let mut meta = meta_members(job, modern, request, &id);
    if meta.is_present() {
        meta = Js::joined([word(r#""_meta":"#), word("{"), &meta, word("}")]);
    }
    let head = Js::joined([word(r#"{"jsonrpc":"2.0","id":"#), &id, word(r#","method":""#), &method]);
    Js::joined([&head, word(r#"","params":{"#), &meta.and_members(&request.params.members()), word("}}")])
}

/// Absent if there are none.
fn meta_members(job: &Job, modern: bool, request: &Request, id_text: &Js) -> Js {
    let mut ours = if modern { modern_meta(job) } else { Js::none() };
    // Progress restarts the clock, so a tool call asks for it even when the caller does not listen.
    if request.is_tool_call || job.options.has(Key::OnProgress) {
        ours = ours.and_members(&word(r#""progressToken":"#).clone().plus(id_text));
    }
    let trace = job.history.trace.get();
    if trace.is_absent() && request.meta.is_absent() {
        return ours;
    }
    let (ours, theirs) = (Js::fill("{%}", &ours.or(word("")), NONE).parsed(), trace.merged(&request.meta));
    theirs.take("progressToken");
    theirs.merged(&ours).json().members()
}

pub fn header_value(text: &Js) -> Js {
    // An ordinary name need not be copied into wasm to be checked.
    if text.matches(r"^[\w./-]+$") || !needs_wrapping(text.to_rust().as_bytes()) {
        return text.clone();
    }
    Js::fill("=?base64?%?=", &text.base64(), NONE)
}
