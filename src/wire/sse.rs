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
            let ends_line = matches!(byte, b'\r' | b'\n');
            match self.field {
                None if ends_line && self.held.is_empty() => {
                    self.end_line(input);
                    return Some(Piece::End(self.end_event()));
                }
                None if ends_line || byte == b':' => {
                    if !ends_line {
                        input.split_off_first();
                        self.optional = Some(b' ');
                    }
                    if self.end_name() == Field::Data && replace(&mut self.has_data, true) {
                        return Some(Piece::Data(b"\n"));
                    }
                }
                None => {
                    let length = input.iter().take_while(|byte| !matches!(byte, b':' | b'\r' | b'\n')).count();
                    self.hold(input.split_off(..length)?);
                }
                Some(field) if ends_line => {
                    self.end_value(field);
                    self.end_line(input);
                }
                Some(field) => {
                    let length = memchr::memchr2(b'\r', b'\n', input).unwrap_or(input.len());
                    let value = input.split_off(..length)?;
                    match field {
                        Field::Data => return Some(Piece::Data(value)),
                        Field::Ignored => {}
                        _ => self.hold(value),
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

    fn hold(&mut self, bytes: &[u8]) {
        let room = (MAX_FIELD_BYTES + 1).saturating_sub(self.held.len());
        self.held.extend_from_slice(bytes.get(..room).unwrap_or(bytes));
    }

    fn end_name(&mut self) -> Field {
        let unmarked = self.held.strip_prefix("\u{feff}".as_bytes()).filter(|_| !self.past_first_line);
        let field = match unmarked.unwrap_or(&self.held) {
            b"data" => Field::Data,
            b"event" => Field::Event,
            b"id" => Field::Id,
            b"retry" => Field::Retry,
            _ => Field::Ignored,
        };
        self.held.clear();
        *self.field.insert(field)
    }

    fn end_value(&mut self, field: Field) {
        match (field, self.held.as_slice()) {
            (Field::Event, b"" | b"message") => self.event_type = EventType::Message,
            (Field::Event, b"endpoint") => self.event_type = EventType::Endpoint,
            (Field::Event, _) => self.event_type = EventType::Other,
            (Field::Id, id) if id.len() > MAX_FIELD_BYTES => self.pending_id = Some(Vec::new()),
            (Field::Id, id) if id.iter().all(|byte| *byte > 0) => self.pending_id = Some(take(&mut self.held)),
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
