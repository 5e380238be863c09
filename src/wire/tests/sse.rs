//! The event stream parser, against WHATWG HTML section 9.2.6 and an independent parser.

use super::{
    damaged, for_seeds, phrase, pick,
    properties::{read_events, sse_agrees_with_sse_core, sse_ignores_splits},
};
use crate::wire::sse::{EventType, Parser, Piece};
use fastrand::Rng;

fn any_stream(rng: &mut Rng) -> Vec<u8> {
    let mut stream = phrase(rng, &["\u{feff}", "", ""], 2);
    for _ in 0..rng.usize(..16) {
        stream += pick(rng, &["data", "data", "data", "event", "id", "retry", "", "Data", "dat", "\u{feff}data"]);
        stream += pick(rng, &[": ", ": ", ":", ":  ", "", " :"]);
        stream += &phrase(rng, &["{}", "message", "endpoint", "42", "99999999999", "é😀", ":", " ", "\0"], 2);
        stream += &phrase(rng, &["\n", "\n", "\r\n", "\r"], 3);
    }
    damaged(rng, stream)
}

fn data_of(stream: &str) -> Vec<String> {
    read_events([stream.as_bytes()]).0.into_iter().map(|(_, data, _)| data).collect()
}

fn parser_after(stream: &str) -> Parser {
    read_events([stream.as_bytes()]).1
}

#[test]
fn any_split_gives_the_same_events() {
    for_seeds(300, |rng| {
        let stream = any_stream(rng);
        sse_ignores_splits(&stream, &[]);
        sse_ignores_splits(&stream, &[rng.u8(..9), rng.u8(..9), rng.u8(..40)]);
        for at in 0..=stream.len() {
            assert_eq!(read_events([&stream[..at], &stream[at..]]).0, read_events([&stream[..]]).0);
        }
    });
}

#[test]
fn agrees_with_sse_core() {
    for_seeds(5000, |rng| sse_agrees_with_sse_core(&any_stream(rng)));
}

#[test]
fn the_seeded_streams_hold_every_type_of_event() {
    let events = (0..5000).flat_map(|seed| read_events([&any_stream(&mut Rng::with_seed(seed))[..]]).0);
    let types: Vec<_> = events.map(|(kind, ..)| kind).collect();
    assert!([EventType::Message, EventType::Endpoint, EventType::Other].iter().all(|kind| types.contains(kind)));
}

#[test]
fn reads_fields_as_the_standard_says() {
    assert_eq!(data_of("data: YHOO\ndata: +2\ndata: 10\n\n"), ["YHOO\n+2\n10"]);
    assert_eq!(data_of(": comment\n\ndata:a\r\n\r\ndata: b\r\rdata:  c\n\n"), ["a", "b", " c"]);
    assert_eq!(data_of("data\n\ndata\ndata\n\ndata: unfinished\n"), ["\n"]);
    assert_eq!(data_of("\u{feff}data: first\n\n\u{feff}data: second\n\n"), ["first"]);
}

#[test]
fn an_id_counts_once_its_event_is_whole() {
    assert_eq!(parser_after("id: 1\n\nid: 2\ndata: cut").last_id, b"1");
    assert_eq!(parser_after("id: 1\n\nid: 2\0\n\ndata: x\n\n").last_id, b"1");
    assert_eq!(parser_after("id: 1\n\nid\n\n").last_id, b"");
}

#[test]
fn an_overlong_id_is_forgotten_and_never_cut() {
    let after = |length| parser_after(&format!("id: 1\n\nid: {}\n\n", "x".repeat(length))).last_id.len();
    assert_eq!([after(4096), after(4097), after(100_000)], [4096, 0, 0]);
    sse_ignores_splits(format!("id: {}\ndata: x\n\n", "x".repeat(4097)).as_bytes(), &[200]);
}

#[test]
fn data_comes_out_before_its_line_ends() {
    assert_eq!(Parser::default().next(&mut &b"data: {\"a\":"[..]), Some(Piece::Data(b"{\"a\":")));
}

#[test]
fn only_the_id_and_the_retry_time_outlast_a_connection() {
    let previous = parser_after("retry: 250\nretry: soon\nid: 7\n\nevent: endpoint\nid: 8\ndata: cut");
    assert_eq!(previous.unfinished(), EventType::Endpoint);
    let mut parser = Parser::default();
    parser.resume_from(&previous);
    assert_eq!(parser.next(&mut &b"\n"[..]), Some(Piece::End(EventType::Message)));
    assert_eq!((&parser.last_id[..], parser.retry_ms), (&b"7"[..], Some(250)));
}
