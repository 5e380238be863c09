//! Which header names and values may be sent, and how MCP encodes the rest.

pub const AUTHORIZATION: &str = "authorization";
pub const PROTOCOL_VERSION: &str = "mcp-protocol-version";
pub const SESSION_ID: &str = "mcp-session-id";

/// RFC 9110 section 5.6.2.
pub fn is_token_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric()
        || matches!(byte, b'!' | b'#'..=b'\'' | b'*' | b'+' | b'-' | b'.' | b'^'..=b'`' | b'|' | b'~')
}

pub fn is_token(name: &str) -> bool {
    !name.is_empty() && name.bytes().all(is_token_byte)
}

/// Why `fetch` would refuse a value. Checked first, because some runtimes print the value they refuse.
pub fn value_fault(value: &str) -> Option<&'static str> {
    value.bytes().find_map(|byte| match byte {
        b'\r' | b'\n' => Some("a line break"),
        0..=8 | 11..=31 | 127 => Some("a control character"),
        // The first byte of a code point above U+00FF.
        0xC4.. => Some("a character outside Latin-1"),
        _ => None,
    })
}

/// Whether an `Mcp-Name` or `Mcp-Param-*` value must go as `=?base64?…?=`.
/// 2026-07-28, Streamable HTTP, "Value Encoding".
pub fn needs_wrapping(value: &[u8]) -> bool {
    let printable = value.iter().all(|byte| matches!(byte, b' '..=b'~'));
    let padded = value.first() == Some(&b' ') || value.last() == Some(&b' ');
    !printable || padded || (value.starts_with(b"=?base64?") && value.ends_with(b"?="))
}
