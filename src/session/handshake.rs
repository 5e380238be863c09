//! Begins and ends a session with an older server. The calls of a scope share one handshake.

use super::{
    introduction::{capabilities, client_info, log_level},
    linger,
    request::Request,
    round_trip::round_trip,
    stream,
    tell::{notification, tell},
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, within, word},
    scope::{Credentials, Era, Job, Key, Link, Outcome, Ticket},
    transport::{self, Outgoing},
    wire::{
        envelope::METHOD_NOT_FOUND,
        json::is_among,
        revision::{LEGACY, NEWEST_LEGACY, Refusal},
    },
};
use core::pin::pin;

/// How long a server that may not speak HTTP+SSE at all gets to name its endpoint.
const ENDPOINT_WAIT_MS: f64 = 5000.0;
const LOG_LEVEL_WAIT_MS: f64 = 2000.0;

/// The scope's link, made if need be.
pub async fn link(job: &Job) -> Result<Link> {
    loop {
        if let Some(link) = current(job) {
            return Ok(link);
        }
        let handshake = job.scope.handshake().filter(Ticket::is_joinable).unwrap_or_else(|| begin(job));
        let is_ours = handshake.acts_as(job);
        match handshake.join().await {
            // Another call's own headers were refused. Each turn of this loop settles that call.
            Err(failure) if failure.is(Kind::Auth) && !is_ours => {}
            outcome => return outcome.map(Link),
        }
    }
}

fn begin(job: &Job) -> Ticket {
    let handshake = job.helper("initialize");
    // Clean-up must not begin a session that nothing would end.
    handshake.is_farewell.set(false);
    handshake.run_then(establish, |job, outcome| {
        if let (Err(_), Some(link)) = (&outcome, job.link()) {
            abandon(&link);
            job.farewell("DELETE").run(|job| async move { end_session(&job, &link).await });
        }
        outcome
    });
    job.scope.set_handshake(Some(&handshake.ticket));
    handshake.ticket.clone()
}

/// The scope's link, unless it has none or its HTTP+SSE stream is gone.
pub fn current(job: &Job) -> Option<Link> {
    job.scope.link().filter(|link| !link.is_http_sse() || link.stream().is_some_and(|stream| stream.reader().is_live()))
}

async fn establish(job: Job) -> Outcome {
    let client = &job.client;
    let mut refused = None;
    loop {
        let link = Link::new(&lasting_credentials(&job));
        job.history.link.set(Some(link.clone()));
        let over_sse = refused.is_some() || client.era() == Era::Sse;
        if over_sse {
            let patience = if client.pinned() && refused.is_none() {
                f64::INFINITY
            } else {
                ENDPOINT_WAIT_MS.min(job.clock.time_left() / 2.0)
            };
            let silent = || {
                Err(Kind::Protocol
                    .because("the event stream names no endpoint")
                    .with("status", &Js::from_number(200.0)))
            };
            if let Err(failure) =
                within(patience, pin!(stream::connect_http_sse(&job, &link))).await.unwrap_or_else(silent)
            {
                return Err(match refused {
                    Some(first) => most_telling(first, failure),
                    None => failure,
                });
            }
        }
        match greet(&job, &link).await {
            Ok(()) => {
                job.scope.set_link(Some(&link));
                return Ok(link.0);
            }
            Err(failure) if !over_sse && link.revision().is_absent() && may_be_http_sse(&job, &failure) => {
                job.remark("fallback", word("initialize was refused; trying HTTP+SSE"));
                refused = Some(failure);
            }
            Err(failure) => return Err(failure),
        }
    }
}

/// The scope's, unless only the call that began the handshake has any.
fn lasting_credentials(job: &Job) -> Credentials {
    let of_scope = Credentials::of(&job.scope);
    if of_scope.same(&job.credentials) || of_scope.identify_anyone() { of_scope } else { job.credentials.clone() }
}

fn may_be_http_sse(job: &Job, failure: &Failure) -> bool {
    // A Streamable HTTP server can speak 2024-11-05 too, so that pin leaves the transport open.
    let client = &job.client;
    let allowed = !job.settings.get(Key::Transport).is("streamable-http")
        && (!client.pinned() || client.offer().is("2024-11-05"));
    allowed && failure.refusal() == Refusal::AtTheDoor
}

async fn greet(job: &Job, link: &Link) -> Result<()> {
    let params = Js::with("protocolVersion", &job.client.offer().or(word(NEWEST_LEGACY)));
    let params = params.and("capabilities", &capabilities(job, false)).and("clientInfo", &client_info(job));
    let greeting = round_trip(job, Some(link), &Request::of("initialize", &params)).await?;
    let revision = greeting.get("protocolVersion");
    if !is_among(&revision, &LEGACY) {
        return Err(Kind::Protocol.about("no revision is shared: the server speaks %", &revision));
    }
    link.set_revision(&revision);
    link.set_greeting(&greeting);
    tell(job, Some(link), notification("notifications/initialized", NONE)).await?;
    let level = log_level(job);
    if level.is_present() && link.capabilities().has("logging") {
        // Logs are not worth a failed call.
        let request = Request::of("logging/setLevel", &Js::with("level", &level));
        let patience = LOG_LEVEL_WAIT_MS.min(job.clock.time_left() / 2.0);
        if !matches!(within(patience, pin!(round_trip(job, Some(link), &request))).await, Some(Ok(_))) {
            job.remark("warning", word("the server did not take the log level"));
        }
    }
    Ok(())
}

/// Of a failure and that of its fallback, the one that says what is really wrong.
pub fn most_telling(first: Failure, fallback: Failure) -> Failure {
    if fallback.is(Kind::Auth) || fallback.is(Kind::Callback) {
        return fallback;
    }
    // These only say that the fallback was the wrong guess.
    let is_wrong_guess = match fallback.refusal() {
        Refusal::Version => true,
        Refusal::AtTheDoor if fallback.is(Kind::Http) || fallback.status() != 400 => true,
        Refusal::Inconclusive if fallback.is(Kind::Protocol) => true,
        _ => fallback.code() == METHOD_NOT_FOUND,
    };
    if is_wrong_guess || first.refusal() == Refusal::Inconclusive { first } else { fallback }
}

/// Stops using a link.
pub fn abandon(link: &Link) {
    if let Some(stream) = link.stream() {
        stream.reader().stop(&Kind::Network.because("the server's session was lost"));
    }
}

/// 2025-11-25, Transports, "Session Management".
pub async fn end_session(job: &Job, link: &Link) -> Outcome {
    if link.session_id().is_present() && !link.detached() {
        let response = transport::send(job, &Outgoing::new(job, Some(link), "DELETE")).await?;
        linger::drain(job, response);
    }
    Ok(Js::none())
}
