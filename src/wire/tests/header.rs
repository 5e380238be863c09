//! Header names, values and their encoding.

use super::{damaged, for_seeds, phrase, properties::header_value_survives};
use crate::wire::header::{encoded, is_token, is_token_byte, value_fault};

/// 2026-07-28, Streamable HTTP, "Encoding examples".
#[test]
fn encodes_the_examples_of_the_specification() {
    for (value, expected) in [
        ("us-west1", None),
        ("Hello, 世界", Some("=?base64?SGVsbG8sIOS4lueVjA==?=")),
        (" padded ", Some("=?base64?IHBhZGRlZCA=?=")),
        ("line1\nline2", Some("=?base64?bGluZTEKbGluZTI=?=")),
        ("=?base64?literal?=", Some("=?base64?PT9iYXNlNjQ/bGl0ZXJhbD89?=")),
    ] {
        assert_eq!(encoded(value.as_bytes()).as_deref(), expected.map(str::as_bytes), "{value}");
    }
}

#[test]
fn leaves_alone_what_is_safe() {
    for value in ["", "two words", "=?base64?open", "=?BASE64?upper?="] {
        assert_eq!(encoded(value.as_bytes()), None, "{value}");
    }
}

#[test]
fn a_server_decodes_any_value_to_itself() {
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
