//! Runs the caller's handler for something that the server asks, the same on every revision.

use super::introduction::capabilities;
use crate::{
    error::{Failure, Kind, Result},
    host::{Abort, Js, NONE, awaited, word},
    scope::{Job, Key, Outcome},
    wire::{
        envelope::{INVALID_PARAMS, METHOD_NOT_FOUND},
        json::is_among,
    },
};

pub const ELICIT: &str = "elicitation/create";
const LIST_ROOTS: &str = "roots/list";
const HANDLERS: [(&str, Key); 3] =
    [(ELICIT, Key::OnElicit), ("sampling/createMessage", Key::OnSample), (LIST_ROOTS, Key::OnRoots)];
/// How many things a server may ask of one call at a time.
const MAX_REQUESTS: u32 = 256;

pub fn check_count(requests: u32) -> Result<()> {
    if requests > MAX_REQUESTS {
        return Err(
            Kind::Limit.about("the server asks more than % things at once", &Js::from_number(MAX_REQUESTS.into()))
        );
    }
    Ok(())
}

/// Whether an older server may have something to send outside a reply.
pub fn any(job: &Job) -> bool {
    job.settings.has(Key::OnLog) || HANDLERS.iter().any(|(_, handler)| job.settings.has(*handler))
}

/// The result to send. A request that we cannot take fails with the JSON-RPC code for it in `answerCode`.
pub async fn run(job: &Job, method: &Js, params: &Js) -> Outcome {
    let key = HANDLERS.iter().find(|(name, _)| method.is(name)).map(|(_, key)| *key);
    let (option, handler) = key.map_or(("a handler", Js::none()), |key| (key.name(), job.settings.get(key)));
    if handler.is_absent() {
        return Err(unanswerable(
            Kind::Protocol.about_both("the server asks for %, which needs %", method, word(option)),
            METHOD_NOT_FOUND,
        ));
    }
    check(job, method, params)?;
    let (_pause, mut abort) = (job.pause(), Abort::new());
    let context = Js::with("server", &job.server_name()).and("signal", &abort.signal);
    let returned = awaited(handler.try_apply(&params.clone().or(&Js::object()), &context)).await;
    abort.disarm();
    let result = returned.and_then(|result| result.try_json()).map_err(|thrown| {
        let failure = Kind::Callback.caused("%", &thrown);
        failure.set_reason(&Js::fill("% threw: %", word(option), &failure.reason()));
        failure
    })?;
    completed(method, params, result.parsed()).ok_or_else(|| {
        let expected = if method.is(LIST_ROOTS) { "roots with file:// URIs" } else { "a valid result" };
        Kind::Callback.about_both("% did not return %", word(option), word(expected))
    })
}

fn unanswerable(failure: Failure, code: i32) -> Failure {
    failure.with("answerCode", &Js::from_number(code.into()))
}

/// Refuses what needs a part of a capability that we did not declare, and a URL that could run as script in a page.
pub fn check(job: &Job, method: &Js, params: &Js) -> Result<()> {
    let declared = capabilities(job, true);
    let (mode, modes) = (params.get("mode").or(word("form")), declared.get("elicitation"));
    let fault = if !method.is(ELICIT) {
        let lacks_tools = params.get("tools").len() > 0.0 && !declared.get("sampling").has("tools");
        lacks_tools.then_some("the server asks to sample with tools, which is not declared")
    } else if mode.is("url") && modes.has("url") {
        (!params.get("url").url(NONE).is_http_url()).then_some("the server asks to open a URL that is not HTTP")
    } else {
        // An empty declaration means forms only.
        let takes_forms = modes.has("form") || !modes.has("url");
        (!mode.is("form") || !takes_forms).then_some("the server asks for elicitation mode %, which is not declared")
    };
    fault.map_or(Ok(()), |fault| Err(unanswerable(Kind::Protocol.about(fault, &mode), INVALID_PARAMS)))
}

/// `result`, which must be our own copy, with a form's defaults filled in. `None` if it is no answer to the request.
pub fn completed(method: &Js, params: &Js, result: Js) -> Option<Js> {
    let action = result.get("action");
    let is_valid = if method.is(ELICIT) {
        is_among(&action, &["accept", "decline", "cancel"])
    } else {
        // 2026-07-28, Roots, "Root": nothing but `file://`.
        !method.is(LIST_ROOTS) || result.get("roots").items().all(|root| root.get("uri").matches("^file://"))
    };
    if !result.is_object() || !is_valid {
        return None;
    }
    let fields = params.get2("requestedSchema", "properties");
    if action.is("accept") && fields.is_object() {
        let content = Js::global("Object").call2("assign", &Js::dictionary(), &result.get("content"));
        for name in fields.keys() {
            let default = fields.at(&name).get("default");
            if content.at(&name).is_absent() && default.is_present() {
                content.put(&name, &default);
            }
        }
        result.set("content", &content);
    }
    Some(result)
}
