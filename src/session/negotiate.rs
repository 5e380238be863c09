//! Finds the server's revision by sending the real request first. docs/revisions.md has the table.

use super::{
    changes::is_accepted,
    handshake::{self, most_telling},
    request::Request,
    round_trip::round_trip,
    verdict,
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, within, word},
    scope::{Era, Job, Link, Outcome},
    wire::{
        method::DISCOVER,
        revision::{LEGACY, MODERN, Refusal},
    },
};
use core::{mem::take, pin::pin};

pub enum Route {
    /// The request went out in the modern form, and this is its result.
    Answered(Js),
    /// The request is still to be sent, over this link.
    Linked(Link),
}

pub async fn negotiate(job: &Job, request: &Request) -> Result<Route> {
    // A server that speaks both eras may have been greeted meanwhile. In the older form a tool would start over.
    if request.continues_modern {
        return ask_modern(job, request).await.map(Route::Answered);
    }
    if let Some(link) = handshake::current(job) {
        return Ok(Route::Linked(link));
    }
    let era = verdict::recall(job).await;
    if era.has_handshake() {
        match handshake::link(job).await {
            Err(failure) if !job.client.pinned() && contradicts_verdict(&failure) => {
                verdict::remember(job, Era::Unknown)
            }
            linked => return linked.map(|link| linked_for(job, link, verdict::LIFETIME_MS)),
        }
    }
    let probe = (era == Era::Unsettled && !request.method.is(DISCOVER)).then(|| Request::of(DISCOVER, NONE));
    if let Some(probe) = &probe {
        match detect(job, probe, Era::Unsettled).await {
            Ok(Route::Answered(_)) => {}
            // It speaks JSON-RPC and has no handshake, so the modern form is all that is left.
            Err(failure) if matches!(failure.refusal(), Refusal::Answered | Refusal::Ambiguous) => {}
            Err(_) if job.client.era() == Era::Modern => {}
            settled => return settled,
        }
    }
    detect(job, request, if probe.is_some() { Era::Unknown } else { era }).await
}

fn linked_for(job: &Job, link: Link, lifetime_ms: f64) -> Route {
    verdict::remember_for(job, if link.is_http_sse() { Era::Sse } else { Era::Legacy }, lifetime_ms);
    Route::Linked(link)
}

fn contradicts_verdict(failure: &Failure) -> bool {
    matches!(failure.status(), 200..=299 | 400 | 404 | 405) && !failure.is(Kind::Network)
}

/// `era` is what was believed when the request began.
async fn detect(job: &Job, request: &Request, era: Era) -> Result<Route> {
    let had_run = job.may_have_run();
    let outcome = if era == Era::Unsettled {
        // Some older servers never answer what they do not know, so half of the time is kept for a handshake.
        let outcome = within(job.clock.time_left() / 2.0, pin!(ask_modern(job, request))).await;
        outcome.unwrap_or_else(|| Err(Kind::Timeout.because("no response to server/discover")))
    } else {
        ask_modern(job, request).await
    };
    let failure = match outcome {
        Ok(result)
            if request.traits.modern_only
                && request.method.is(DISCOVER)
                && !result.get("supportedVersions").is_array() =>
        {
            Kind::Protocol.because("the result has no supportedVersions").with("status", &Js::from_number(200.0))
        }
        Ok(result) if era == Era::Modern => return Ok(Route::Answered(result)),
        Ok(result) => {
            if result.has("resultType") || request.traits.modern_only {
                verdict::remember(job, Era::Modern);
            } else if job.client.era() != Era::Modern {
                // An older, stateless server ran it.
                verdict::remember(job, Era::Legacy);
            }
            return Ok(Route::Answered(result));
        }
        Err(failure) => failure,
    };
    let client = &job.client;
    let is_guess = request.traits.safe && client.era() != Era::Modern;
    let falls_back = match failure.refusal() {
        Refusal::Version => {
            let shared = LEGACY.iter().find(|revision| is_supported(&failure, revision)).filter(|_| !client.pinned());
            let Some(shared) = shared else {
                failure.set_reason(&Js::fill(
                    "no revision is shared: the server speaks %",
                    &failure.get2("data", "supported"),
                    NONE,
                ));
                return Err(failure.into_kind(Kind::Protocol));
            };
            client.set_offer(word(shared));
            true
        }
        _ if client.pinned() || is_accepted(job) => false,
        Refusal::Headers | Refusal::Capability => {
            verdict::remember(job, Era::Modern);
            false
        }
        Refusal::AtTheDoor => true,
        Refusal::Ambiguous if request.method.is(DISCOVER) => true,
        Refusal::Ambiguous => {
            let is_the_door = draws_the_same(job, None, DISCOVER, &failure).await;
            if is_the_door {
                job.set_may_have_run(had_run);
            }
            is_the_door
        }
        Refusal::Answered => is_guess && request.traits.modern_only,
        Refusal::Inconclusive => is_guess && !job.history.has_guessed.get(),
        Refusal::Final => false,
    };
    if !falls_back {
        return Err(failure);
    }
    job.history.has_guessed.set(true);
    job.remark("fallback", &Js::fill("%; trying initialize", &failure.reason(), NONE));
    // A server that speaks both eras may only have had a bad moment.
    let lifetime = if failure.refusal() == Refusal::Inconclusive { verdict::GUESS_MS } else { verdict::LIFETIME_MS };
    handshake::link(job).await.map(|link| linked_for(job, link, lifetime)).map_err(|fallback| {
        if fallback.refusal() == Refusal::Version && is_supported(&fallback, MODERN) {
            verdict::remember(job, Era::Modern);
        }
        most_telling(failure, fallback)
    })
}

/// Sends the modern form, again if the server refuses its version and yet lists it.
pub async fn ask_modern(job: &Job, request: &Request) -> Outcome {
    let (had_run, mut may_repeat) = (job.may_have_run(), true);
    loop {
        let failure = match round_trip(job, None, request).await {
            Err(failure) if failure.refusal().proves_not_run() => failure,
            outcome => return outcome,
        };
        job.set_may_have_run(had_run);
        if failure.refusal() != Refusal::Version || !is_supported(&failure, MODERN) || !take(&mut may_repeat) {
            return Err(failure);
        }
    }
}

fn is_supported(failure: &Failure, revision: &'static str) -> bool {
    failure.get2("data", "supported").items().any(|listed| listed.is(revision))
}

/// Whether a harmless request is refused just as `failure` was. Then the refusal came from the door, not from a tool.
pub async fn draws_the_same(job: &Job, link: Option<&Link>, method: &'static str, failure: &Failure) -> bool {
    match round_trip(job, link, &Request::of(method, NONE)).await {
        Ok(result) => {
            if link.is_none() && result.has("supportedVersions") {
                verdict::remember(job, Era::Modern);
            }
            false
        }
        Err(other) => other.status() == failure.status() && other.code() == failure.code(),
    }
}

/// After a failed call that proved nothing, has the next one settle the revision with a harmless request.
pub fn doubt(job: &Job, failure: &Failure) {
    let refusal = failure.refusal();
    let is_doubtful = match job.client.era() {
        Era::Unknown => matches!(refusal, Refusal::Inconclusive | Refusal::Answered),
        // How an older server that has replaced a modern one may fail.
        Era::Modern => refusal == Refusal::Inconclusive && !failure.echoed() && matches!(failure.status(), 400..=501),
        _ => false,
    };
    if is_doubtful && job.link().is_none() {
        verdict::remember(job, Era::Unsettled);
    }
}
