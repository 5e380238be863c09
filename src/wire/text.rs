//! Small operations on bytes that the readers share.

use alloc::string::String;

/// The length of the longest prefix that does not end inside a UTF-8 sequence.
pub fn whole_characters(bytes: &[u8]) -> usize {
    let lead = bytes.iter().rev().take(3).position(|byte| *byte >= 0xC0);
    bytes.len() - lead.map_or(0, |from_end| from_end + 1)
}

/// A number written in decimal digits and nothing else. It saturates.
pub fn decimal(digits: &[u8]) -> Option<u32> {
    let valid = !digits.is_empty() && digits.iter().all(u8::is_ascii_digit);
    valid.then(|| digits.iter().fold(0u32, |sum, digit| sum.saturating_mul(10).saturating_add((digit - b'0').into())))
}

/// Appends `count` hex digits (at most 16) of a hash that tells names apart. It is not cryptographic.
pub fn push_fingerprint(out: &mut String, text: &str, count: u32) {
    // FNV-1a, then a mix so that the last bytes reach the high digits too.
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    let hash = (hash ^ (hash >> 32)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    out.extend((0..count).filter_map(|place| char::from_digit((hash >> (60 - 4 * place)) as u32 & 15, 16)));
}
