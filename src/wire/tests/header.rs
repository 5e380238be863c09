//! Header names, values and their encoding.

use super::{damaged, for_seeds, phrase, properties::header_value_survives};
use crate::wire::header::{is_token, is_token_byte, needs_wrapping, value_fault};

/// 2026-07-28, Streamable HTTP, "Encoding examples".
#[test]
fn wraps_the_examples_of_the_specification() {
    for value in ["Hello, 世界", " padded ", "line1\nline2", "=?base64?literal?="] {
        assert!(needs_wrapping(value.as_bytes()), "{value}");
    }
}

#[test]
fn leaves_alone_what_is_safe() {
    for value in ["us-west1", "", "two words", "=?base64?open", "=?BASE64?upper?="] {
        assert!(!needs_wrapping(value.as_bytes()), "{value}");
    }
}

#[test]
fn a_server_reads_any_unwrapped_value_as_itself() {
    for_seeds(5000, |rng| {
        let value = phrase(rng, &["=?base64?", "?=", "=", "YQ==", " ", "\t", "\r\n", "é", "\x7f"], 4);
        header_value_survives(value.as_bytes());
        header_value_survives(&damaged(rng, value));
    });
}

#[test]
fn tokens_are_those_of_rfc_9110() {
    for byte in 0..=u8::MAX {
        assert_eq!(is_token_byte(byte), byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte), "{byte}");
    }
    assert_eq!(["X-Api-Key", "", "a b", "é"].map(is_token), [true, false, false, false]);
}

#[test]
fn a_fault_is_named() {
    assert_eq!(
        ["a\tÿ", "a\r\nb", "a\0", "a\u{100}"].map(value_fault),
        [None, Some("a line break"), Some("a control character"), Some("a character outside Latin-1")]
    );
}
