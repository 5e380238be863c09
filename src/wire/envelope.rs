//! Tells JSON-RPC messages apart, looking at their control fields only.

use super::json::Json;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Envelope {
    Request,
    Notification,
    Result,
    Error,
    /// JSON that is not JSON-RPC.
    Other,
}

pub const METHOD_NOT_FOUND: i32 = -32601;
pub const INVALID_PARAMS: i32 = -32602;
pub const INTERNAL_ERROR: i32 = -32603;
pub const HEADER_MISMATCH: i32 = -32020;
pub const MISSING_CAPABILITY: i32 = -32021;
pub const UNSUPPORTED_VERSION: i32 = -32022;

/// `method` decides first, because a server's request ids can equal ours.
pub fn classify(message: &impl Json) -> Envelope {
    let has = |key| message.has_member(key);
    if has("method") {
        if has("id") { Envelope::Request } else { Envelope::Notification }
    } else if let Some(error) = message.member("error") {
        // An OAuth or gateway body has an `error` too, but no envelope around it.
        if has("jsonrpc") || (has("id") && error.member("code").is_some()) { Envelope::Error } else { Envelope::Other }
    } else if has("id") && (has("result") || has("jsonrpc")) {
        Envelope::Result
    } else {
        Envelope::Other
    }
}
