//! The shared operations on bytes.

use super::{damaged, for_seeds, phrase, properties::text_agrees_with_std};
use crate::wire::text::{decimal, push_fingerprint};

#[test]
fn any_bytes_are_read_as_std_reads_them() {
    for_seeds(2000, |rng| {
        let text = phrase(rng, &["0", "42949", "67295", "7", "+", "ÿ", "世", "😀", "\t", "\n"], 4);
        let bytes = damaged(rng, text);
        (0..=bytes.len()).for_each(|length| text_agrees_with_std(&bytes[..length]));
    });
}

#[test]
fn a_decimal_is_digits_only_and_saturates() {
    let read = ["007", "4294967296", "", "+1", "1.5", " 1"].map(|text| decimal(text.as_bytes()));
    assert_eq!(read, [Some(7), Some(u32::MAX), None, None, None, None]);
}

/// Stored session handles hold one.
#[test]
fn a_fingerprint_is_stable() {
    let mut digits = String::from("#");
    push_fingerprint(&mut digits, "https://a.example/mcp", 16);
    assert_eq!(digits, "#0245dbd1f4654f62");
}
