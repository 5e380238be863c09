//! One request and its response, in a known revision, with no second try.

use super::{backoff::backoff, encode::encode, inbound, inbox::OpenInbox, request::Request, stream};
use crate::{
    error::{Failure, Kind},
    host::{Js, sleep, within, word},
    scope::{Job, Link, Outcome},
    transport::{self, Messages, Outgoing},
    wire::header::SESSION_ID,
};
use core::{future::poll_fn, pin::pin, task::Poll};

/// Resumptions in a row that may bring no new event.
const MAX_FRUITLESS_RESUMES: u32 = 3;
const REFUSAL_WAIT_MS: f64 = 250.0;

/// With no link the request has the modern form.
pub async fn round_trip(job: &Job, link: Option<&Link>, request: &Request) -> Outcome {
    if let Some(stream) = link.filter(|link| link.is_http_sse()).and_then(Link::stream) {
        // No response could come.
        stream.reader().check()?;
    }
    let id = job.scope.next_id();
    job.history.link.set(link.cloned());
    job.history.request_id.set(id.clone());
    let outgoing = encode(job, link, request, &id);
    let inbox = link.and_then(|link| OpenInbox::open(job, link, &id));
    let mut direct = pin!(post(job, link, &outgoing));
    let mut relayed = pin!(relay(job, link, inbox.as_ref()));
    let mut is_relayed = false;
    let mut outcome = poll_fn(|context| match relayed.as_mut().poll(context) {
        Poll::Pending => direct.as_mut().poll(context),
        ready => {
            is_relayed = true;
            ready
        }
    })
    .await;
    // A restart breaks the stream at once. The POST's own refusal, just behind it, says that the request did not run.
    if is_relayed && outcome.as_ref().is_err_and(|failure| failure.is(Kind::Network)) {
        outcome = within(REFUSAL_WAIT_MS, direct).await.unwrap_or(outcome);
    }
    // If it was we who gave up, the id stays, so that the server can be told.
    if !matches!(&outcome, Err(failure) if failure.is(Kind::Limit) || job.check().is_err()) {
        job.history.request_id.set(Js::none());
    }
    outcome
}

/// The response, if it comes over the link's shared stream. With no inbox it never does.
async fn relay(job: &Job, link: Option<&Link>, inbox: Option<&OpenInbox>) -> Outcome {
    let Some(inbox) = inbox else { return core::future::pending().await };
    loop {
        for item in inbox.next().await {
            let item = item?;
            job.history.reply_text.set(item.get("text"));
            if let Some(outcome) = inbound::receive(job, link, &item.get("message"), false) {
                return outcome;
            }
        }
    }
}

async fn post(job: &Job, link: Option<&Link>, outgoing: &Outgoing) -> Outcome {
    let response = transport::send(job, outgoing).await?;
    if let Some(link) = link.filter(|link| !link.has("revision")) {
        let session_id = response.header(SESSION_ID);
        if session_id.len() > 0.0 {
            job.scope.keep_secret(&session_id);
            link.set_session_id(&session_id);
        }
    }
    let mut messages = Messages::new(job, response);
    if link.is_some_and(Link::is_http_sse) {
        // The response belongs on the stream. One that a server puts here is relayed all the same.
        stream::read_rest(job, link, messages);
        return core::future::pending().await;
    }
    let (mut resumes, mut previous) = (0, None);
    loop {
        let failure = match messages.next(job).await {
            Ok(Some(message)) => {
                let Some(outcome) = inbound::receive(job, link, &message, messages.events.is_none()) else {
                    continue;
                };
                job.check()?;
                job.history.reply_text.set(messages.text.clone());
                let outcome = outcome.map_err(|failure| messages.response.blame(failure));
                stream::read_rest(job, link, messages);
                return outcome;
            }
            Ok(None) if job.history.stray.get().holds("during", &outgoing.id) => {
                messages.response.blame(Failure::rpc(&job.history.stray.get().get("error")))
            }
            Ok(None) => messages.without_response(),
            Err(failure) => failure,
        };
        // 2025-11-25, Transports, "Resumability and Redelivery": a closed connection is not yet a failed request.
        let events = messages.events.take().filter(|events| !events.last_id.is_empty() && failure.is(Kind::Network));
        let (Some(link), Some(events)) = (link, events) else { return Err(failure) };
        if events.has_moved_on(previous.as_ref()) {
            resumes = 0;
        }
        let events = &*previous.insert(events);
        messages = loop {
            let delay = events.retry_ms.map_or_else(|| backoff(resumes), f64::from);
            resumes += 1;
            if resumes > MAX_FRUITLESS_RESUMES || delay >= job.clock.time_left() {
                return Err(failure);
            }
            job.remark_retry(word("resuming the stream"), delay);
            sleep(delay).await;
            match stream::get(job, link, Some(events)).await {
                Ok(resumed) => break resumed,
                Err(refusal) if stream::may_pass(&refusal) => {}
                Err(_) => return Err(failure),
            }
        };
    }
}
