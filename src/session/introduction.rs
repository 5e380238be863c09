//! What the client says of itself: in `initialize`, or in the `_meta` of every modern request.

use crate::{
    host::{Js, NONE, word},
    scope::{Job, Key},
    wire::revision::MODERN,
};

/// As the text of JSON members. The client keeps it, unless it holds values that a scope can change.
pub fn modern_meta(job: &Job) -> Js {
    let settings = &job.settings;
    let is_common = !settings.has(Key::LogLevel) && !settings.get(Key::Auth).has("extensions");
    let declares =
        [takes_input(job, true), settings.has(Key::OnSample), settings.has(Key::OnRoots), settings.has(Key::OnLog)];
    let variant = declares.iter().fold(0, |bits, declared| bits * 2 + i32::from(*declared));
    let kept = if is_common { job.client.metas() } else { Js::array() };
    let known = kept.item(variant);
    if known.is_present() {
        return known;
    }
    let text = Js::with("io.modelcontextprotocol/protocolVersion", word(MODERN))
        .and("io.modelcontextprotocol/clientInfo", &client_info(job))
        .and("io.modelcontextprotocol/clientCapabilities", &capabilities(job, true))
        .and("io.modelcontextprotocol/logLevel", &log_level(job))
        .json()
        .members();
    kept.put(&Js::from_number(variant.into()), &text);
    text
}

fn takes_input(job: &Job, modern: bool) -> bool {
    job.settings.has(Key::OnElicit) || (modern && job.options.flag(Key::DeferInput))
}

pub fn client_info(job: &Job) -> Js {
    let given = job.settings.get(Key::ClientInfo);
    if given.is_present() {
        given
    } else {
        Js::with("name", word(env!("CARGO_PKG_NAME"))).and("version", word(env!("CARGO_PKG_VERSION")))
    }
}

/// Absent when nobody takes log messages.
pub fn log_level(job: &Job) -> Js {
    if job.settings.has(Key::OnLog) { job.settings.get(Key::LogLevel).or(word("info")) } else { Js::none() }
}

/// What the handlers, the provider and the `capabilities` option declare.
pub fn capabilities(job: &Job, modern: bool) -> Js {
    let (settings, implied, empty) = (&job.settings, Js::object(), Js::object());
    if takes_input(job, modern) {
        implied.set("elicitation", &Js::with("form", &empty).and("url", &empty));
    }
    for (handler, capability) in [(Key::OnSample, "sampling"), (Key::OnRoots, "roots")] {
        if settings.has(handler) {
            implied.set(capability, &empty);
        }
    }
    let given = settings.get(Key::Capabilities);
    let (of_provider, of_caller) = (settings.get(Key::Auth).get("extensions"), given.get("extensions"));
    if !modern && of_provider.is_absent() {
        return implied.merged(&given);
    }
    let extensions =
        of_provider.merged(&of_caller).and("io.modelcontextprotocol/tasks", if modern { &empty } else { NONE });
    implied.merged(&given).and("extensions", &extensions)
}
