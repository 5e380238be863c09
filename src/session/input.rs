//! Input rounds: the server asks, we answer and send the request again (2026-07-28, Multi Round-Trip Requests).

use super::{
    backoff::backoff,
    handlers::{self, ELICIT},
    request::{Request, object_text},
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, sleep},
    scope::{Job, Key, Outcome, limits::INPUT_ROUNDS},
};

/// Of `PendingInput` in js/protocol.ts, which callers store.
const PENDING_VERSION: f64 = 1.0;
/// A server that sends state alone is polled at most this slowly.
const MAX_PACING_STEPS: u32 = 3;

/// The request that goes on from `asking`, an `input_required` result or a `PendingInput`.
pub async fn next_request(job: &Job, request: &Request, asking: &Js, given: &Js) -> Result<Request> {
    let (requests, state) = (asking.get("inputRequests"), asking.get("requestState"));
    let earlier = job.history.input_rounds.get();
    let responses = gather(job, request, &requests, given, &Js::with("requestState", &state)).await?;
    if requests.keys().next().is_none() {
        if state.is_absent() {
            return Err(Kind::Protocol.because("input_required has neither inputRequests nor requestState"));
        }
        if earlier > 0 {
            let _pause = job.pause();
            sleep(backoff((earlier - 1).min(MAX_PACING_STEPS))).await;
        }
    }
    // Both are set even when absent, which takes out those of the round before.
    let more = Js::object();
    more.set("inputResponses", if requests.is_present() { &responses } else { NONE });
    more.set("requestState", if state.is_present() { &state } else { NONE });
    Ok(Request { continues_modern: true, ..request.with(&more)? })
}

/// A response for each of `requests`, from `given` or else a handler. `context` goes into a `PendingInput`.
pub async fn gather(job: &Job, request: &Request, requests: &Js, given: &Js, context: &Js) -> Outcome {
    count_round(job, requests)?;
    if given.is_absent() && job.options.flag(Key::DeferInput) {
        defer(job, request, requests, context)?;
    }
    let responses = Js::dictionary();
    for key in requests.keys() {
        let (asked, answer) = (requests.at(&key), given.at(&key));
        let (method, params) = (asked.get("method"), asked.get("params"));
        let response = if answer.is_present() {
            handlers::completed(&method, &params, answer)
                .ok_or_else(|| Kind::Usage.about("the response to % is not valid", &key))?
        } else {
            let missing = |failure: Failure| match given.is_present() && failure.has("answerCode") {
                true => Kind::Usage.about("no response to % is given", &key),
                false => failure,
            };
            handlers::run(job, &method, &params).await.map_err(missing)?
        };
        responses.put(&key, &response);
    }
    Ok(responses)
}

fn count_round(job: &Job, requests: &Js) -> Result<()> {
    job.history.input_rounds.update(|rounds| rounds + 1);
    if f64::from(job.history.input_rounds.get()) > INPUT_ROUNDS.of(job) {
        return Err(INPUT_ROUNDS.passed(job, "the server keeps asking for input"));
    }
    if requests.is_present() && !requests.is_object() {
        return Err(Kind::Protocol.because("inputRequests is not an object"));
    }
    handlers::check_count(requests.keys().count() as u32)
}

/// Fails with kind `input` if a person must answer.
fn defer(job: &Job, request: &Request, requests: &Js, context: &Js) -> Result<()> {
    let mut needs_person = false;
    for asked in requests.keys().map(|key| requests.at(&key)) {
        handlers::check(job, &asked.get("method"), &asked.get("params"))?;
        needs_person |= asked.says("method", ELICIT);
    }
    if !needs_person {
        return Ok(());
    }
    let pending = Js::with("version", &Js::from_number(PENDING_VERSION)).and("server", &job.client.fingerprint());
    let pending =
        pending.and("method", &request.method).and("params", &request.params.parsed().and("_meta", &request.meta));
    Err(Kind::Input
        .because("the server needs input")
        .with("pending", &pending.and("inputRequests", requests).merged(context)))
}

/// What `answer` was given.
pub struct Resumption {
    pub pending: Js,
    pub responses: Js,
}

impl Resumption {
    /// The method that was interrupted, if `arguments` name one that can be.
    pub fn method(arguments: &Js) -> Option<Js> {
        Some(arguments.get2("pending", "method"))
            .filter(|method| method.matches("^(tools/call|prompts/get|resources/read|tasks/get)$"))
    }

    /// Also returns the request that was interrupted.
    pub fn read(job: &Job, arguments: &Js) -> Result<(Request, Self)> {
        let arguments = object_text(arguments)?.parsed();
        let (pending, given) = (arguments.get("pending"), arguments.get("responses"));
        if pending.number("version", 0.0) != PENDING_VERSION
            || Self::method(&arguments).is_none_or(|method| !method.same(&job.method))
        {
            return Err(Kind::Usage.because("this is not the `pending` of an input error"));
        }
        if !pending.get("server").same(&job.client.fingerprint()) {
            return Err(Kind::Usage.because("the pending input is for another URL"));
        }
        let request = Request::of_call(job, &job.method.to_rust(), &pending.get("params"))?;
        Ok((request, Self { pending, responses: Js::global("Object").call2("assign", &Js::dictionary(), &given) }))
    }
}
