//! Splits an event stream (WHATWG HTML, section 9.2.6) without holding its data.
//!
//! Data comes out in pieces as it goes in, because wasm memory never shrinks: an event must not have to fit in it.

use super::text::decimal;
use alloc::vec::Vec;
use core::mem::{replace, take};

/// Bytes kept of a field's name, or of a value other than data. A longer event id cannot be resumed from.
const MAX_FIELD_BYTES: usize = 4096;

#[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
pub enum EventType {
    #[default]
    Message,
    /// Where an HTTP+SSE server takes its POSTs.
    Endpoint,
    Other,
}

#[derive(PartialEq, Eq, Debug)]
pub enum Piece<'a> {
    /// More of the current event's data.
    Data(&'a [u8]),
    /// A blank line: the current event is whole.
    End(EventType),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Field {
    Data,
    Event,
    Id,
    Retry,
    Ignored,
}

#[derive(Default)]
pub struct Parser {
    /// `None` while a line's name is being read.
    field: Option<Field>,
    /// The name, or the value other than data, so far.
    held: Vec<u8>,
    /// A byte to drop if it comes next: the LF after a CR, or the space after a colon.
    optional: Option<u8>,
    past_first_line: bool,
    has_data: bool,
    event_type: EventType,
    pending_id: Option<Vec<u8>>,
    /// The id of the last whole event that had one. Empty if there is none.
    pub last_id: Vec<u8>,
    pub retry_ms: Option<u32>,
}

impl Parser {
    /// Takes the next piece off the front of `input`. `None` means that all of it is used.
    pub fn next<'a>(&mut self, input: &mut &'a [u8]) -> Option<Piece<'a>> {
        loop {
            let byte = *input.first()?;
            if self.optional.take() == Some(byte) {
                input.split_off_first();
                continue;
            }
            let length = match self.field {
                None => input.iter().position(|byte| matches!(byte, b':' | b'\r' | b'\n')),
                Some(_) => memchr::memchr2(b'\r', b'\n', input),
            };
            let bytes = input.split_off(..length.unwrap_or(input.len()))?;
            match (self.field, input.first()) {
                (Some(Field::Data), _) if !bytes.is_empty() => return Some(Piece::Data(bytes)),
                (Some(Field::Ignored), None) => {}
                (_, None) => hold(&mut self.held, bytes),
                (Some(field), _) => {
                    self.end_value(field, bytes);
                    self.end_line(input);
                }
                (None, Some(b'\r' | b'\n')) if bytes.is_empty() && self.held.is_empty() => {
                    self.end_line(input);
                    return Some(Piece::End(self.end_event()));
                }
                (None, Some(_)) => {
                    let field = self.end_name(bytes);
                    if let [b':', value @ ..] = input {
                        (*input, self.optional) = (value, Some(b' '));
                    }
                    if field == Field::Data && replace(&mut self.has_data, true) {
                        return Some(Piece::Data(b"\n"));
                    }
                }
            }
        }
    }

    /// Carries over what outlasts a connection.
    pub fn resume_from(&mut self, previous: &Self) {
        self.last_id = previous.last_id.clone();
        self.retry_ms = previous.retry_ms;
    }

    /// Whether there is an event id that the connection before did not end with.
    pub fn has_moved_on(&self, previous: Option<&Self>) -> bool {
        !self.last_id.is_empty() && previous.is_none_or(|previous| previous.last_id != self.last_id)
    }

    /// The type of the event that the stream ended in the middle of.
    pub fn unfinished(&self) -> EventType {
        self.event_type
    }

    /// `last` is the end of the name.
    fn end_name(&mut self, last: &[u8]) -> Field {
        let name = whole(&mut self.held, last);
        let name = match name {
            [0xEF, 0xBB, 0xBF, unmarked @ ..] if !self.past_first_line => unmarked,
            _ => name,
        };
        let field = match name {
            b"data" => Field::Data,
            b"event" => Field::Event,
            b"id" => Field::Id,
            b"retry" => Field::Retry,
            _ => Field::Ignored,
        };
        self.held.clear();
        *self.field.insert(field)
    }

    /// `last` is the end of the value.
    fn end_value(&mut self, field: Field, last: &[u8]) {
        match (field, whole(&mut self.held, last)) {
            (Field::Event, b"" | b"message") => self.event_type = EventType::Message,
            (Field::Event, b"endpoint") => self.event_type = EventType::Endpoint,
            (Field::Event, _) => self.event_type = EventType::Other,
            (Field::Id, id) if id.len() > MAX_FIELD_BYTES => self.pending_id = Some(Vec::new()),
            (Field::Id, id) if id.iter().all(|byte| *byte > 0) => self.pending_id = Some(id.to_vec()),
            (Field::Retry, digits) => self.retry_ms = decimal(digits).or(self.retry_ms),
            _ => {}
        }
        self.held.clear();
    }

    fn end_line(&mut self, input: &mut &[u8]) {
        self.optional = (input.split_off_first() == Some(&b'\r')).then_some(b'\n');
        self.field = None;
        self.past_first_line = true;
    }

    fn end_event(&mut self) -> EventType {
        if let Some(id) = self.pending_id.take() {
            self.last_id = id;
        }
        self.has_data = false;
        take(&mut self.event_type)
    }
}

/// Keeps one byte more than the limit, which shows that it was passed.
fn hold(held: &mut Vec<u8>, bytes: &[u8]) {
    let room = (MAX_FIELD_BYTES + 1).saturating_sub(held.len());
    held.extend_from_slice(bytes.get(..room).unwrap_or(bytes));
}

/// A name or value that ends in `last`. Most lie within one chunk, and are not copied.
fn whole<'a>(held: &'a mut Vec<u8>, last: &'a [u8]) -> &'a [u8] {
    if held.is_empty() && last.len() <= MAX_FIELD_BYTES {
        return last;
    }
    hold(held, last);
    held
}
