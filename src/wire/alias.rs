//! The names under which a hub offers tools. A name depends on its own server and tool alone.
//!
//! A plain name is `server__tool`, split at the first `__`. Any other pair gets a cleaned, shortened form that ends
//! in `_` and a hash of the server, then of the tool. No plain name has that ending, so the two kinds never meet.

use super::text::push_fingerprint;
use alloc::string::String;

const MAX_BYTES: usize = 64;
const SERVER_DIGITS: u32 = 6;
const TOOL_DIGITS: u32 = 10;
const SUFFIX_BYTES: usize = 1 + (SERVER_DIGITS + TOOL_DIGITS) as usize;
/// How much of the server's name a changed name keeps.
const SERVER_BYTES: usize = 20;

pub fn alias(server: &str, tool: &str) -> String {
    let mut name = String::from(server);
    name.push_str("__");
    name.push_str(tool);
    if plain_tool(server, &name).is_some() {
        return name;
    }
    let mut name = changed_prefix(server);
    push_cleaned(&mut name, tool, MAX_BYTES - SUFFIX_BYTES);
    name.push('_');
    push_fingerprint(&mut name, server, SERVER_DIGITS);
    push_fingerprint(&mut name, tool, TOOL_DIGITS);
    name
}

/// The tool's own name, if `name` is a plain name of `server`.
pub fn plain_tool<'a>(server: &str, name: &'a str) -> Option<&'a str> {
    let separator = name.as_bytes().windows(2).position(|pair| pair == b"__")?;
    let is_plain = name.len() <= MAX_BYTES && name.bytes().all(is_allowed) && hash_digits(name).is_none();
    (is_plain && name.get(..separator) == Some(server)).then(|| name.get(separator + 2..))?
}

/// Whether `name` can be a changed name of `server`. Only its list can say of which tool.
pub fn is_changed_name_of(server: &str, name: &str) -> bool {
    let mut digits = String::new();
    push_fingerprint(&mut digits, server, SERVER_DIGITS);
    name.starts_with(&changed_prefix(server)) && hash_digits(name).is_some_and(|all| all.starts_with(digits.as_bytes()))
}

fn changed_prefix(server: &str) -> String {
    let mut prefix = String::new();
    push_cleaned(&mut prefix, server, SERVER_BYTES);
    prefix.push_str("__");
    prefix
}

fn hash_digits(name: &str) -> Option<&[u8]> {
    let digits = name.as_bytes().last_chunk::<SUFFIX_BYTES>()?.strip_prefix(b"_")?;
    digits.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f')).then_some(digits)
}

fn push_cleaned(name: &mut String, text: &str, max_bytes: usize) {
    let first_bytes = text.bytes().filter(|byte| !matches!(byte, 0x80..=0xBF));
    for byte in first_bytes.take(max_bytes - name.len()) {
        name.push(if is_allowed(byte) { byte.into() } else { '_' });
    }
}

fn is_allowed(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-')
}
