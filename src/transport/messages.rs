//! Reads a response's body as JSON-RPC messages, whether it is one JSON value or an event stream.

use super::Response;
use crate::{
    error::{Failure, Kind, Result},
    host::{Items, Js, TextBuffer, within, word},
    scope::{
        Job,
        limits::{BUFFERED_BYTES, MESSAGE_BYTES},
    },
    wire::sse::{EventType, Parser, Piece},
};
use alloc::vec::Vec;
use core::{mem::take, pin::pin};

/// How far an event's field names, comments and other values may take it past the limit on its data.
const MAX_FRAMING_BYTES: f64 = 64.0 * 1024.0;
/// Far more than an error shows, so that secrets are removed before the real cut.
const MAX_SAMPLE_LENGTH: i32 = 16 * 1024;

/// How long to wait for the end of a body that has nothing more to give.
const END_WAIT_MS: f64 = 100.0;
/// How often a stalled JSON body is parsed to see whether it is whole.
const MAX_PEEKS: u8 = 8;

/// Some servers echo the id `1` as `"1"`.
pub fn same_id(theirs: &Js, ours: &Js) -> bool {
    ours.is_present() && (theirs.same(ours) || theirs.shown().same(&ours.shown()))
}

pub struct Messages {
    pub response: Response,
    pub max_bytes: f64,
    /// The JSON text of the latest message.
    pub text: Js,
    /// `None` for a JSON body.
    pub events: Option<Parser>,
    input: Vec<u8>,
    used: usize,
    data: TextBuffer,
    event_bytes: f64,
    /// The rest of a batch (2025-03-26).
    batch: Option<Items>,
    /// The first and the latest byte of a JSON body that are not white space.
    first_byte: Option<u8>,
    last_byte: Option<u8>,
    peeks: u8,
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
            batch: None,
            first_byte: None,
            last_byte: None,
            peeks: 0,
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
            let read = self.read().await;
            if self.data.is_evicted() {
                return Err(BUFFERED_BYTES.passed(job, "a large message stalled while others waited for memory"));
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

    /// Whether the body is known to be something other than JSON-RPC, such as a page.
    pub fn is_prose(&self) -> bool {
        self.first_byte.is_some_and(|byte| !matches!(byte, b'{' | b'['))
    }

    /// The next bytes. A body is cut off once it has given its JSON value, or an excerpt of something else.
    async fn read(&mut self) -> core::result::Result<Vec<u8>, Js> {
        let is_prose = self.is_prose();
        if is_prose && self.data.len() >= MAX_SAMPLE_LENGTH.into() {
            return Ok(Vec::new());
        }
        let is_expendable = is_prose || (self.response.status == 202 && self.events.is_none());
        let may_be_whole = matches!(self.last_byte, Some(b'}' | b']')) && self.peeks < MAX_PEEKS;
        let mut read = pin!(self.response.body.read());
        let early = if is_expendable || may_be_whole {
            within(END_WAIT_MS, read.as_mut()).await
        } else {
            Some(read.as_mut().await)
        };
        let bytes = match early {
            Some(read) => read?,
            None if is_expendable || self.data.peek().call0("trimStart").parsed().is_present() => Vec::new(),
            None => {
                self.peeks += 1;
                read.await?
            }
        };
        if self.events.is_none() {
            let mut visible = bytes.iter().copied().filter(|byte| !b" \t\r\n\xEF\xBB\xBF".contains(byte));
            self.first_byte = self.first_byte.or(visible.clone().next());
            self.last_byte = visible.next_back().or(self.last_byte);
        }
        Ok(bytes)
    }

    fn buffered(&mut self, job: &Job) -> Result<Option<Js>> {
        loop {
            if let Some(message) = self.batch.as_mut().and_then(|batch| batch.find(Js::is_object)) {
                return Ok(Some(message));
            }
            self.batch = None;
            let mut rest = self.input.get(self.used..).unwrap_or_default();
            let piece = match &mut self.events {
                Some(parser) => parser.next(&mut rest),
                None => Some(Piece::Data(take(&mut rest))).filter(|_| self.used < self.input.len()),
            };
            let used = self.input.len() - rest.len();
            self.event_bytes += (used - self.used) as f64;
            self.used = used;
            let ended = match piece {
                Some(Piece::Data(bytes)) => {
                    self.data.push(bytes);
                    Some(None)
                }
                Some(Piece::End(event_type)) => Some(Some(event_type)),
                None => None,
            };
            if self.data.len() > self.max_bytes || self.event_bytes > self.max_bytes + MAX_FRAMING_BYTES {
                return Err(MESSAGE_BYTES.passed(job, "a message is too large"));
            }
            match ended {
                None => {
                    (self.input, self.used) = (Vec::new(), 0);
                    return Ok(None);
                }
                Some(event_type) => {
                    if let Some(message) = event_type.and_then(|event_type| self.complete(event_type)) {
                        return Ok(Some(message));
                    }
                }
            }
        }
    }

    fn complete(&mut self, event_type: EventType) -> Option<Js> {
        self.event_bytes = 0.0;
        if self.data.len() == 0.0 {
            return None;
        }
        self.text = self.data.take();
        if self.events.is_none() {
            // JavaScript counts a byte order mark as white space.
            self.text = self.text.call0("trimStart");
        }
        let value = match event_type {
            EventType::Message => self.text.parsed(),
            EventType::Endpoint => return Some(self.text.clone()),
            EventType::Other => return None,
        };
        if value.is_object() {
            return Some(value);
        }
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
