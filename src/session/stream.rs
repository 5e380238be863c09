//! Streams that no call is reading: an older server's GET stream, and the tail of a reply.

use super::{backoff::backoff, changes, inbound, inbox, linger};
use crate::{
    error::{Failure, Kind, Result},
    host::{Deferred, Js, NONE, now, sleep, within, word},
    scope::{Credentials, Job, Link, Outcome, Stream, check_header_value, url_secrets},
    transport::{self, Messages, Outgoing},
    wire::sse::Parser,
};
use core::mem::replace;

/// Reconnections in a row, each short-lived, before the GET stream is given up.
const MAX_RECONNECTS: u32 = 5;
/// A stream that stays open this long was a healthy one.
const HEALTHY_MS: f64 = 1000.0;

/// Opens a GET stream, where `previous` left off.
pub async fn get(job: &Job, link: &Link, previous: Option<&Parser>) -> Result<Messages> {
    let mut outgoing = Outgoing::new(job, Some(link), "GET");
    if let Some(last_id) = previous.map(|events| Js::decode(&events.last_id)).filter(|id| id.len() > 0.0) {
        check_header_value(word("an event id"), &last_id).map_err(|failure| failure.into_kind(Kind::Protocol))?;
        outgoing.last_event_id = last_id;
    }
    let mut messages = Messages::new(job, transport::send(job, &outgoing).await?);
    let Some(events) = &mut messages.events else {
        return Err(messages.response.blame(Kind::Protocol.because("the reply to GET is not an event stream")));
    };
    if let Some(previous) = previous {
        events.resume_from(previous);
    }
    Ok(messages)
}

/// Whether another GET may succeed. 409 comes from a server that has not yet noticed the end of the last one.
pub fn may_pass(failure: &Failure) -> bool {
    failure.retryable() || failure.status() == 409
}

/// Acts on what is left of a reply, off the caller's path.
pub fn read_rest(job: &Job, link: Option<&Link>, messages: Messages) {
    linger::start(job, messages, |job, mut messages| {
        let link = link.cloned();
        async move { Err(pump(&job, link.as_ref(), &mut messages).await) }
    });
}

/// Acts on every message. Returns why there are no more.
async fn pump(job: &Job, link: Option<&Link>, messages: &mut Messages) -> Failure {
    loop {
        match messages.next(job).await {
            Ok(Some(message)) if link.is_some_and(|link| inbox::route(link, &message, &messages.text)) => {}
            Ok(Some(message)) => {
                if let Some(Err(failure)) = inbound::receive(job, link, &message, false) {
                    return failure;
                }
            }
            Ok(None) => return Kind::Network.because("the server closed its event stream"),
            Err(failure) => return failure,
        }
    }
}

/// Gives the link a stream, and returns the job that is to read it.
fn reader_for(job: &Job, link: &Link) -> (Job, Stream) {
    let (reader, stream) = (job.helper_as("stream", Credentials::of(link)), Stream(Js::object()));
    reader.clock.lift(&reader.options);
    stream.set_reader(&reader.ticket);
    stream.set_opening(&Deferred::new());
    link.set_stream(Some(&stream));
    link.set_inboxes(&link.inboxes().or(&Js::map()));
    (reader, stream)
}

/// The link's stream, opened if need be. It ends when no job shares its reader.
pub fn shared(job: &Job, link: &Link) -> Stream {
    if let Some(stream) = link.stream().filter(|stream| stream.reader().is_joinable() || link.is_http_sse()) {
        return stream;
    }
    let (reader, stream) = reader_for(job, link);
    reader.run(|reader| keep_reading(reader, link.clone(), stream.clone()));
    reader.ticket.on_end(&stream.opening().get("resolve"));
    stream
}

/// Waits until the stream is open, since what the server sends before that is lost. Some hold back its headers.
pub async fn opened(job: &Job, stream: &Stream, patience_ms: f64) {
    if !stream.awaited() {
        let _pause = job.pause();
        within(patience_ms, stream.opening().settled()).await;
        stream.set_awaited(true);
    }
}

/// Like `opened`, but a stream that was refused is waited for until it opens or is given up.
pub async fn surely_opened(job: &Job, stream: &Stream, patience_ms: f64) -> Result<()> {
    opened(job, stream, patience_ms).await;
    if stream.faltered() {
        let _ = stream.opening().settled().await;
    }
    stream.reader().check()
}

async fn keep_reading(job: Job, link: Link, stream: Stream) -> Outcome {
    let (mut previous, mut reconnects) = (None::<Parser>, 0);
    loop {
        let began = now();
        let failure = match get(&job, &link, previous.as_ref()).await {
            Ok(mut messages) => {
                stream.opening().resolve(NONE);
                let failure = pump(&job, Some(&link), &mut messages).await;
                let before = replace(&mut previous, messages.events.take());
                // A server may end each stream early, with a new id and a delay, to be polled.
                let is_polled = previous
                    .as_ref()
                    .is_some_and(|events| events.retry_ms.is_some() && events.has_moved_on(before.as_ref()));
                if is_polled || now() - began > HEALTHY_MS {
                    reconnects = 0;
                }
                changes::note_gap(&job);
                failure
            }
            Err(failure) => {
                stream.set_faltered(true);
                failure
            }
        };
        if !may_pass(&failure) || reconnects == MAX_RECONNECTS {
            link.set_streamless(!may_pass(&failure));
            job.stop(&failure);
            return Err(failure);
        }
        let asked_for = previous.as_ref().and_then(|events| events.retry_ms).map_or(0.0, f64::from);
        let delay = backoff(reconnects).max(asked_for).max(failure.number("retryAfterMs", 0.0));
        reconnects += 1;
        job.remark_retry(&failure.reason(), delay);
        sleep(delay).await;
    }
}

/// Opens an HTTP+SSE stream, and gives the link its endpoint (2024-11-05, Transports).
pub async fn connect_http_sse(job: &Job, link: &Link) -> Result<()> {
    let mut messages = get(job, link, None).await?;
    let endpoint = loop {
        match messages.next(job).await? {
            Some(event) if event.is_string() => break event.url(&messages.response.url),
            Some(_) => {}
            None => return Err(messages.without_response()),
        }
    };
    if !endpoint.has_origin_of(&job.client.url()) {
        return Err(Kind::Protocol.about("refused an HTTP+SSE endpoint on another origin: %", &endpoint.get("origin")));
    }
    url_secrets(&endpoint, &|_, session_id| job.scope.keep_secret(session_id));
    link.set_endpoint(&endpoint.get("href"));
    let ((reader, stream), link) = (reader_for(job, link), link.clone());
    stream.set_awaited(true);
    reader.history.link.set(Some(link.clone()));
    reader.run_then(
        |reader| async move { Err(pump(&reader, Some(&link), &mut messages).await) },
        // Nothing can be resumed, so the session ends with its stream.
        |reader, outcome| {
            if let (Err(failure), Some(link)) = (&outcome, reader.link()) {
                reader.stop(failure);
                inbox::fail_all(&link, failure);
            }
            outcome
        },
    );
    reader.ticket.keep();
    Ok(())
}
