//! Reads a response's body as JSON-RPC messages, whether it is one JSON value or an event stream.

use super::{
    Response,
    document::{Document, MAX_SAMPLE_LENGTH},
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Items, Js, TextBuffer, word},
    scope::{
        Job,
        limits::{BUFFERED_BYTES, MESSAGE_BYTES},
    },
    wire::sse::{EventType, Parser, Piece},
};
use alloc::vec::Vec;
use core::mem::{replace, take};

/// How far an event's field names, comments and other values may take it past the limit on its data.
const MAX_FRAMING_BYTES: f64 = 64.0 * 1024.0;
/// `[{},{},…]` takes twenty times its size once parsed. So a message may hold one object or array for each 16 bytes
/// of the limit, not counting its first mebibyte, which can do no harm and saves most messages the search.
const BYTES_PER_CONTAINER: f64 = 16.0;
const UNCOUNTED_BYTES: f64 = 1024.0 * 1024.0;

/// Whether `holder[key]` is the id `ours`, if there is one. Some servers echo `1` as `"1"`.
pub fn has_id(holder: &Js, key: &'static str, ours: &Js) -> bool {
    !ours.is_known_absent() && (holder.holds(key, ours) || holder.get(key).shown().same(&ours.shown()))
}

pub struct Messages {
    pub response: Response,
    pub max_bytes: f64,
    /// The JSON text of the latest message.
    pub text: Js,
    /// `None` for a JSON body.
    pub events: Option<Parser>,
    pub document: Document,
    input: Vec<u8>,
    used: usize,
    data: TextBuffer,
    event_bytes: f64,
    containers: f64,
    /// The rest of a batch (2025-03-26).
    batch: Option<Items>,
    /// Some data was not read as JSON, so there is no telling whom it was about.
    pub skipped: bool,
    ended: bool,
    /// Why the stream broke, held back until what came before is delivered.
    broken: Option<Failure>,
}

impl Messages {
    pub fn new(job: &Job, response: Response) -> Self {
        Self {
            events: response.is_event_stream().then(Parser::default),
            response,
            max_bytes: MESSAGE_BYTES.of(job),
            text: Js::none(),
            input: Vec::new(),
            used: 0,
            data: TextBuffer::default(),
            event_bytes: 0.0,
            containers: 0.0,
            batch: None,
            document: Document::default(),
            skipped: false,
            ended: false,
            broken: None,
        }
    }

    /// Whether reading on could bring nothing more.
    pub fn is_spent(&self) -> bool {
        self.response.body.has_ended() && self.batch.is_none()
    }

    /// The next JSON object, or the data of an `endpoint` event as a string. Anything else is skipped.
    pub async fn next(&mut self, job: &Job) -> Result<Option<Js>> {
        loop {
            if let Some(message) = self.buffered(job)? {
                return Ok(Some(message));
            }
            if self.ended {
                return self.broken.take().map_or(Ok(None), Err);
            }
            self.data.reserve(|| BUFFERED_BYTES.of(job)).await;
            let read = match self.events {
                Some(_) => self.response.body.read().await,
                None => self.document.read(&mut self.response, &self.data).await,
            };
            if self.data.is_evicted() {
                return Err(BUFFERED_BYTES.passed(job, "a large message stalled while others waited"));
            }
            self.input = read.unwrap_or_else(|thrown| {
                self.broken = Some(Kind::Network.caused("the response broke off: %", &thrown));
                Vec::new()
            });
            if self.input.is_empty() {
                self.ended = true;
                // The standard drops an event with no blank line after it. Whole JSON is evidence enough.
                let last = self.events.as_ref().map_or(EventType::Message, Parser::unfinished);
                if let Some(message) = self.complete(last) {
                    return Ok(Some(message));
                }
            }
        }
    }

    /// The next message among the bytes already read.
    fn buffered(&mut self, job: &Job) -> Result<Option<Js>> {
        loop {
            if let Some(message) = self.batch.as_mut().and_then(|batch| batch.find(Js::is_object)) {
                return Ok(Some(message));
            }
            self.batch = None;
            if self.used == self.input.len() {
                (self.input, self.used) = (Vec::new(), 0);
                return Ok(None);
            }
            let ended = self.advance();
            if self.data.len() > self.max_bytes || self.event_bytes > self.max_bytes + MAX_FRAMING_BYTES {
                return Err(MESSAGE_BYTES.passed(job, "a message is too large"));
            }
            if self.containers > self.max_bytes / BYTES_PER_CONTAINER {
                return Err(MESSAGE_BYTES.passed(job, "a message holds too many objects and arrays"));
            }
            if let Some(message) = ended.and_then(|event_type| self.complete(event_type)) {
                return Ok(Some(message));
            }
        }
    }

    /// Takes one piece of the input. Returns the type of the event that it ends, if it ends one.
    fn advance(&mut self) -> Option<EventType> {
        let mut rest = self.input.get(self.used..)?;
        let piece = match &mut self.events {
            Some(parser) => parser.next(&mut rest),
            None => Some(Piece::Data(take(&mut rest))),
        };
        let used = self.input.len() - rest.len();
        self.event_bytes += (used - replace(&mut self.used, used)) as f64;
        match piece? {
            Piece::End(event_type) => Some(event_type),
            Piece::Data(bytes) => {
                self.data.push(bytes);
                if self.data.len() > UNCOUNTED_BYTES {
                    self.containers += memchr::memchr2_iter(b'{', b'[', bytes).count() as f64;
                }
                None
            }
        }
    }

    fn complete(&mut self, event_type: EventType) -> Option<Js> {
        (self.event_bytes, self.containers) = (0.0, 0.0);
        if self.data.len() == 0.0 {
            return None;
        }
        self.text = if self.events.is_some() { self.data.take() } else { Document::text(self.data.take()) };
        let value = match event_type {
            EventType::Message => self.text.parsed(),
            EventType::Endpoint => return Some(self.text.clone()),
            EventType::Other => Js::none(),
        };
        if value.is_object() {
            return Some(value);
        }
        self.skipped |= value.is_absent();
        self.batch = value.is_array().then(|| value.items());
        None
    }

    /// The start of the body, or of its latest event.
    pub fn excerpt(&mut self) -> Js {
        let text = if self.data.len() > 0.0 { self.data.take() } else { self.text.clone() };
        text.slice(0, MAX_SAMPLE_LENGTH)
    }

    /// The failure of a reply that ended with no response in it.
    pub fn without_response(&mut self) -> Failure {
        let failure = if self.events.is_some() && self.response.status != 202 {
            Kind::Network.because("the stream ended before the response")
        } else {
            let content_type = self.response.header("content-type").or(word("no content type"));
            Kind::Protocol.about("the reply (%) holds no JSON-RPC response to the request", &content_type)
        };
        let excerpt = self.excerpt();
        self.response.blame(failure).with("body", &excerpt)
    }
}
