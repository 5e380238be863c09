//! Streams that no call is reading: an older server's GET stream, and the tail of a reply.

use super::{backoff::backoff, changes, inbound, inbox, request::envelope};
use crate::{
    error::{Failure, Kind, Result},
    host::{Deferred, Js, NONE, now, sleep, within, word},
    scope::{Job, Link, Outcome, check_header_value, url_secrets},
    transport::{self, Messages, Outgoing},
    wire::sse::Parser,
};
use core::mem::replace;

/// How long the rest of a reply may take. One that ends by itself leaves its connection fit for the next request.
const LINGER_MS: f64 = 50.0;
/// Reconnections in a row, each short-lived, before the GET stream is given up.
const MAX_RECONNECTS: u32 = 5;
/// A stream that stays open this long was a healthy one.
const HEALTHY_MS: f64 = 1000.0;

record! {
    /// The fields that a job has when it reads a GET stream.
    struct Reader {
        /// Resolved when the stream is first open, or has failed for good.
        opening / set_opening: Deferred,
        /// An attempt to open it has failed.
        faltered / set_faltered: bool,
        /// A call has already waited for that.
        awaited / set_awaited: bool,
    }
}

/// Opens a GET stream, where `previous` left off.
pub async fn get(job: &Job, link: &Link, previous: Option<&Parser>) -> Result<Messages> {
    let outgoing = Outgoing::new(job, Some(link), "GET");
    if let Some(last_id) = previous.map(|events| Js::decode(&events.last_id)).filter(|id| id.len() > 0.0) {
        check_header_value(word("an event id"), &last_id).map_err(|failure| failure.into_kind(Kind::Protocol))?;
        outgoing.headers.set("last-event-id", &last_id);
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

/// Posts a message that gets no response. Any 2xx accepts it.
pub async fn tell(job: &Job, link: Option<&Link>, message: &Js) -> Result<()> {
    let response = transport::send(job, &Outgoing::post(job, link, message.json())).await?;
    release(job, link, Messages::new(job, response));
    Ok(())
}

pub async fn notify(job: &Job, link: &Link, method: &'static str, params: &Js) -> Result<()> {
    tell(job, Some(link), &envelope(NONE).and("method", word(method)).and("params", params)).await
}

/// Lets go of a reply, off the caller's path.
pub fn release(job: &Job, link: Option<&Link>, mut messages: Messages) {
    if messages.is_spent() {
        return;
    }
    let (lingering, link) = (job.helper("release").into_farewell(), link.cloned());
    lingering.set_total(LINGER_MS);
    lingering.run(|job| async move { Err(pump(&job, link.as_ref(), &mut messages).await) });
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

fn reader_for(job: &Job, link: &Link) -> Job {
    let reader = job.helper("stream").acting_as(link);
    reader.lift_deadlines();
    Reader(reader.0.clone()).set_opening(&Deferred::new());
    link.set_stream(Some(&reader));
    reader
}

/// The job that reads the link's stream, started if need be. It ends when no job shares it.
pub fn shared(job: &Job, link: &Link) -> Job {
    if let Some(reader) = link.stream().filter(|reader| reader.is_joinable() || link.is_http_sse()) {
        return reader;
    }
    let (reader, link) = (reader_for(job, link), link.clone());
    reader.run(|reader| keep_reading(reader, link));
    reader.on_end(&reader.get2("opening", "resolve"));
    reader
}

/// Keeps a shared stream until the scope ends.
pub fn keep(reader: &Job) {
    reader.set_waiters(f64::INFINITY);
}

/// Waits until the stream is open, since what the server sends before that is lost. Some hold back its headers.
pub async fn opened(job: &Job, reader: &Job, patience_ms: f64) {
    let reader = Reader(reader.0.clone());
    if !reader.awaited() {
        let _pause = job.pause();
        within(patience_ms, reader.opening().settled()).await;
        reader.set_awaited(true);
    }
}

/// Like `opened`, but a stream that was refused is waited for until it opens or is given up.
pub async fn surely_opened(job: &Job, reader: &Job, patience_ms: f64) -> Result<()> {
    opened(job, reader, patience_ms).await;
    let fields = Reader(reader.0.clone());
    if fields.faltered() {
        let _ = fields.opening().settled().await;
    }
    reader.check()
}

async fn keep_reading(job: Job, link: Link) -> Outcome {
    let (mut previous, mut reconnects) = (None::<Parser>, 0);
    loop {
        let began = now();
        let failure = match get(&job, &link, previous.as_ref()).await {
            Ok(mut messages) => {
                Reader(job.0.clone()).opening().resolve(NONE);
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
                Reader(job.0.clone()).set_faltered(true);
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
    if !endpoint.has_origin_of(&job.client().url()) {
        return Err(Kind::Protocol.about("refused an HTTP+SSE endpoint on another origin: %", &endpoint.get("origin")));
    }
    url_secrets(&endpoint, &|_, session_id| job.scope().keep_secret(session_id));
    link.set_endpoint(&endpoint.get("href"));
    let (reader, link) = (reader_for(job, link), link.clone());
    keep(&reader);
    Reader(reader.0.clone()).set_awaited(true);
    reader.set_link(Some(&link));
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
    Ok(())
}
