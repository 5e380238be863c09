//! Reads `WWW-Authenticate` (RFC 9110 section 11.6.1), and the unquoted URLs and scopes that servers put in it.

use super::header::is_token_byte;
use alloc::vec::Vec;

#[derive(PartialEq, Eq, Debug)]
pub enum Part<'a> {
    /// Starts a challenge.
    Scheme(&'a [u8]),
    /// A name and an unescaped value, of the latest scheme.
    Param(&'a [u8], Vec<u8>),
}

/// Takes the next part off the front of `rest`, skipping whatever is neither.
pub fn next_part<'a>(rest: &mut &'a [u8]) -> Option<Part<'a>> {
    loop {
        let skipped = take_while(rest, |byte| !is_token_byte(byte));
        let name = take_while(rest, is_token_byte);
        if name.is_empty() {
            return None;
        }
        let after_name = *rest;
        *rest = rest.trim_ascii_start();
        if take_while(rest, |byte| byte == b'=').is_empty() {
            *rest = after_name;
            // A word after a scheme, with no comma between, is its token68.
            if skipped.is_empty() || skipped.iter().any(|byte| matches!(byte, b',')) {
                return Some(Part::Scheme(name));
            }
            continue;
        }
        *rest = rest.trim_ascii_start();
        if let Some(inside) = rest.strip_prefix(b"\"") {
            *rest = inside;
            return Some(Part::Param(name, take_quoted(rest)));
        }
        let value = take_while(rest, |byte| byte != b',' && !byte.is_ascii_whitespace());
        if !value.is_empty() {
            return Some(Part::Param(name, value.to_vec()));
        }
    }
}

fn take_while<'a>(rest: &mut &'a [u8], wanted: fn(u8) -> bool) -> &'a [u8] {
    let length = rest.iter().take_while(|byte| wanted(**byte)).count();
    rest.split_off(..length).unwrap_or_default()
}

fn take_quoted(rest: &mut &[u8]) -> Vec<u8> {
    let mut value = Vec::new();
    loop {
        match rest.split_off_first() {
            None | Some(b'"') => return value,
            Some(b'\\') => value.extend(rest.split_off_first()),
            Some(byte) => value.push(*byte),
        }
    }
}
