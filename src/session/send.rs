//! Gets one request answered: in whatever revision, through a lost session, and again if that is safe.

use super::{
    backoff::backoff,
    changes::is_accepted,
    handlers, handshake,
    negotiate::{Route, ask_modern, draws_the_same, negotiate},
    request::Request,
    round_trip::round_trip,
    stream, verdict,
};
use crate::{
    error::{Failure, Kind},
    host::{Js, NONE, sleep},
    scope::{Era, Job, Key, Link, Outcome},
    wire::revision::Refusal,
};

const DEFAULT_RETRIES: f64 = 2.0;
/// A longer `Retry-After` is reported, not waited out.
const MAX_RETRY_AFTER_MS: f64 = 5000.0;
/// How long a first call waits for the GET stream that its handlers need.
const STREAM_PATIENCE_MS: f64 = 500.0;

/// The link to an older server, if `send` found one and so did not send a method that only the modern revision has.
pub fn passed_over(job: &Job, request: &Request) -> Option<Link> {
    job.link().filter(|_| request.traits.modern_only)
}

/// The result, which is absent if the request was `passed_over`.
pub async fn send(job: &Job, request: &Request) -> Outcome {
    let is_safe = request.traits.safe || (job.options.flag(Key::SafeToRepeat) && request.method.same(&job.method));
    let (mut retries, mut first) = (0, None);
    loop {
        let failure = match attempt(job, request).await {
            Err(failure) if is_safe && failure.retryable() && !is_accepted(job) => failure,
            outcome => return outcome,
        };
        let asked_for = failure.number("retryAfterMs", 0.0);
        let delay = backoff(retries).max(asked_for);
        if asked_for > MAX_RETRY_AFTER_MS {
            return Err(failure);
        }
        if f64::from(retries) >= job.settings.number(Key::Retries, DEFAULT_RETRIES) || delay >= job.clock.time_left() {
            return Err(first.unwrap_or(failure));
        }
        retries += 1;
        job.remark_retry(&failure.reason(), delay);
        first.get_or_insert(failure);
        sleep(delay).await;
    }
}

async fn attempt(job: &Job, request: &Request) -> Outcome {
    let mut may_recover = true;
    loop {
        let link = match negotiate(job, request).await? {
            Route::Answered(result) => return Ok(result),
            Route::Linked(link) => link,
        };
        job.history.link.set(Some(link.clone()));
        if request.traits.modern_only {
            return Ok(Js::none());
        }
        // An older session without tasks cannot know this one, so it is the extension's.
        if request.traits.named_by == Some("taskId") && !link.capabilities().has("tasks") && !job.client.pinned() {
            return ask_modern(job, request).await;
        }
        let as_task = (request.needs_task && runs_tools_as_tasks(&link))
            .then(|| request.with(&Js::with("task", &Js::object())))
            .transpose()?;
        if handlers::any(job) && !link.streamless() && !job.is_farewell.get() {
            let stream = stream::shared(job, &link);
            stream.reader().keep();
            stream::opened(job, &stream, STREAM_PATIENCE_MS).await;
        }
        let had_run = job.may_have_run();
        let failure = match round_trip(job, Some(&link), as_task.as_ref().unwrap_or(request)).await {
            Err(failure) if is_session_lost(job, &link, &failure).await => failure,
            outcome => return outcome,
        };
        job.set_may_have_run(had_run);
        if link.resumed() {
            failure.set_reason(&Js::fill("the resumed session has expired: %", &failure.reason(), NONE));
            return Err(failure);
        }
        forget(job, &link, &failure);
        if !core::mem::take(&mut may_recover) {
            return Err(failure);
        }
    }
}

pub fn runs_tools_as_tasks(link: &Link) -> bool {
    link.capabilities().get2("tasks", "requests").get("tools").has("call")
}

async fn is_session_lost(job: &Job, link: &Link, failure: &Failure) -> bool {
    let names_session = match failure.status() {
        // The official 1.x SDK says the second after a restart.
        400 => failure.get("body").matches("session|not initialized"),
        404 => link.session_id().is_present() || link.is_http_sse(),
        // 405 is how an HTTP+SSE server that has taken its place answers.
        _ => true,
    };
    match failure.refusal() {
        // The server was replaced by one that speaks another revision.
        Refusal::Version => true,
        Refusal::AtTheDoor => names_session,
        Refusal::Ambiguous => names_session && draws_the_same(job, Some(link), "ping", failure).await,
        _ => false,
    }
}

/// The first call to find a link lost drops it, and the others then share its new handshake.
fn forget(job: &Job, link: &Link, failure: &Failure) {
    let scope = &job.scope;
    if scope.link().is_some_and(|current| current.same(link)) {
        scope.set_link(None);
        scope.set_tools(NONE);
        handshake::abandon(link);
        job.remark("session-lost", &failure.reason());
        if failure.refusal() == Refusal::Version {
            verdict::remember(job, Era::Unknown);
        }
    }
}

/// Like `send`, for a method whose only valid result is a complete object.
pub async fn fetch(job: &Job, request: &Request) -> Outcome {
    complete(send(job, request).await?)
}

/// 2026-07-28, Base Protocol, "ResultType": absent means complete, and an unknown one is invalid.
pub fn complete(result: Js) -> Outcome {
    if result.says("resultType", "complete") || (result.is_object() && !result.has("resultType")) {
        Ok(result)
    } else if result.is_object() {
        Err(Kind::Protocol.about("resultType % is not valid here", &result.get("resultType")))
    } else {
        Err(Kind::Protocol.because("the result is not an object"))
    }
}
