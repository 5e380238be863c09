//! What must hold for every input. The seeded tests and the targets in fuzz/ both call these.

use crate::wire::{
    alias::{alias, is_changed_name_of, plain_tool},
    challenge::{Part, next_part},
    envelope::{Envelope, classify},
    header::{is_token, is_token_byte, needs_wrapping, value_fault},
    json::{Json, Text},
    mirror::mirrors,
    sse::{EventType, Parser, Piece},
    text::{decimal, whole_characters},
};
use serde_json::Value;
use sse_core::{SseDecoder, SseEvent};
use std::collections::HashSet;

impl Text for String {
    fn is(&self, literal: &'static str) -> bool {
        self == literal
    }
}

impl Text for &Value {
    fn is(&self, literal: &'static str) -> bool {
        *self == literal
    }
}

impl Json for &Value {
    type Key = String;

    fn member(&self, key: &'static str) -> Option<Self> {
        self.get(key).filter(|value| !value.is_null())
    }

    fn string(&self) -> Option<String> {
        self.as_str().map(String::from)
    }

    fn list(&self) -> Option<impl Iterator<Item = Self>> {
        self.as_array().map(|items| items.iter())
    }

    fn entries_around(&self, _: &'static str) -> impl Iterator<Item = (String, Self)> {
        let members = self.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value));
        members.chain(self.list().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item)))
    }
}

/// Each header, with the keys that lead to its argument.
pub fn mirrors_of(schema: &Value) -> Result<Vec<(String, Vec<String>)>, &'static str> {
    let mut found = Vec::new();
    mirrors(&schema, &mut |header, path| found.push((header.string().unwrap(), path.to_vec()))).map(|()| found)
}

/// An event's type, its data, and the last id once it is whole.
pub type Event = (EventType, String, String);

/// The events that have a data field, and the parser at the end.
pub fn read_events<'a>(chunks: impl IntoIterator<Item = &'a [u8]>) -> (Vec<Event>, Parser) {
    let (mut parser, mut events, mut data) = (Parser::default(), Vec::new(), Vec::new());
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    for mut chunk in chunks {
        while let Some(piece) = parser.next(&mut chunk) {
            match piece {
                Piece::Data(bytes) => data.extend_from_slice(bytes),
                Piece::End(_) if data.is_empty() => {}
                Piece::End(kind) => events.push((kind, text(&std::mem::take(&mut data)), text(&parser.last_id))),
            }
        }
        assert!(chunk.is_empty(), "the parser left bytes unread");
    }
    (events, parser)
}

/// `sizes` are those of the chunks, over and over.
pub fn sse_ignores_splits(stream: &[u8], sizes: &[u8]) {
    let (mut rest, mut sizes) = (stream, sizes.iter().map(|size| usize::from(*size)).chain([1]).cycle());
    let chunks = std::iter::from_fn(|| (!rest.is_empty()).then(|| rest.split_off(..sizes.next()?.min(rest.len())))?);
    let outcome = |(events, parser): (_, Parser)| (events, parser.unfinished(), parser.retry_ms, parser.last_id);
    assert_eq!(outcome(read_events(chunks)), outcome(read_events([stream])));
}

/// For streams too short to pass the limit on an id's length.
pub fn sse_agrees_with_sse_core(stream: &[u8]) {
    let (mut oracle, mut rest, mut expected, mut retry_ms) = (SseDecoder::new(), stream, Vec::new(), None);
    while let Some(event) = oracle.next(&mut rest) {
        match event.unwrap() {
            SseEvent::Retry(ms) => retry_ms = Some(ms),
            // To MCP, empty data is no message.
            SseEvent::Message(event) if event.data.is_empty() => {}
            SseEvent::Message(event) => {
                let kind = match &*event.event {
                    "message" => EventType::Message,
                    "endpoint" => EventType::Endpoint,
                    _ => EventType::Other,
                };
                expected.push((kind, event.data, event.last_event_id.as_deref().unwrap_or("").into()));
            }
        }
    }
    let (events, parser) = read_events([stream]);
    assert_eq!(events, expected);
    assert_eq!(String::from_utf8_lossy(&parser.last_id), oracle.last_event_id().map_or("", |id| id));
    // A time past `u32::MAX` saturates here, and is ignored there.
    assert!(parser.retry_ms == retry_ms || parser.retry_ms == Some(u32::MAX));
}

pub fn challenge_parts_are_tokens(mut header: &[u8]) {
    let mut left = header.len();
    while let Some(Part::Scheme(name) | Part::Param(name, _)) = next_part(&mut header) {
        assert!(!name.is_empty() && name.iter().copied().all(is_token_byte));
        assert!(header.len() < left, "a part used no input");
        left = header.len();
    }
    assert!(header.is_empty());
}

/// What goes as it is must be a legal value, which a server neither trims nor decodes.
pub fn header_value_survives(value: &[u8]) {
    if !needs_wrapping(value) {
        let sent = std::str::from_utf8(value).unwrap();
        assert!(sent.is_ascii() && value_fault(sent).is_none() && sent.trim() == sent);
        assert!(sent.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")).is_none());
    }
}

pub fn text_agrees_with_std(bytes: &[u8]) {
    let (head, tail) = bytes.split_at(whole_characters(bytes));
    assert!(tail.len() <= 3);
    // Whatever comes next, decoding in two parts must change nothing.
    for next in [&b""[..], b"a", b"\x9f\x98\x80"] {
        let apart = [String::from_utf8_lossy(head), String::from_utf8_lossy(&[tail, next].concat())].concat();
        assert_eq!(apart, String::from_utf8_lossy(&[bytes, next].concat()));
    }

    let text = String::from_utf8_lossy(bytes);
    let is_number = !text.is_empty() && text.chars().all(|each| each.is_ascii_digit());
    assert_eq!(decimal(bytes), is_number.then(|| text.parse().unwrap_or(u32::MAX)));
    let is_refused = |each: char| each > '\u{ff}' || (each.is_ascii_control() && each != '\t');
    assert_eq!(value_fault(&text).is_some(), text.contains(is_refused));
}

pub fn only_a_reply_is_taken_for_one(message: &Value) {
    let has = |key| !message[key].is_null();
    match classify(&message) {
        Envelope::Request => assert!(has("method") && has("id")),
        Envelope::Notification => assert!(has("method") && !has("id")),
        Envelope::Result => assert!(!has("method") && !has("error") && has("id")),
        Envelope::Error => assert!(!has("method") && has("error")),
        Envelope::Other => assert!(!(has("method") || (has("jsonrpc") && has("id")))),
    }
}

/// Returns how many there are.
pub fn mirrors_lead_to_their_annotations(schema: &Value) -> usize {
    let (found, mut names) = (mirrors_of(schema).unwrap_or_default(), HashSet::new());
    for (header, path) in &found {
        let property = path.iter().fold(schema, |schema, key| {
            schema["properties"].pointer(&format!("/{}", key.replace('~', "~0").replace('/', "~1"))).unwrap()
        });
        assert!(!path.is_empty() && property["x-mcp-header"] == *header);
        assert!(is_token(header) && names.insert(header.to_lowercase()));
    }
    found.len()
}

/// Returns the alias.
pub fn alias_is_valid_and_routes_home(server: &str, tool: &str) -> String {
    let name = alias(server, tool);
    assert!(name.len() <= 64 && name.chars().all(|each| each.is_ascii_alphanumeric() || "_-".contains(each)), "{name}");
    match plain_tool(server, &name) {
        Some(own_name) => assert!(own_name == tool && !is_changed_name_of(server, &name)),
        None => assert!(is_changed_name_of(server, &name)),
    }
    name
}
