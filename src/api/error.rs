//! A failure as a Rust error.

use super::json::from_js;
use crate::error::{Failure, Kind};
use serde::Deserialize;
use serde_json::Value;
use std::ops::Deref;

const KINDS: [Kind; 13] = {
    use Kind::*;
    [Network, Timeout, Aborted, Closed, Http, Auth, Rpc, Protocol, Limit, Input, Validation, Callback, Usage]
};

/// Every failure of this crate. It is plain data with no secret in it, and dereferences to its [`Details`].
#[derive(Clone, Debug, thiserror::Error)]
#[error("{}: {} ({})", details.place(), details.reason.replace(char::is_control, " "), kind.name())]
pub struct Error {
    /// What went wrong.
    pub kind: Kind,
    details: Box<Details>,
}

/// What an [`Error`] says beside its kind.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Details {
    /// The root cause.
    pub reason: String,
    /// The server's name.
    pub server: Option<String>,
    /// The MCP method.
    pub method: Option<String>,
    /// The HTTP status.
    pub status: Option<u16>,
    /// The server's JSON-RPC error code.
    pub code: Option<i64>,
    /// The server's JSON-RPC error data.
    pub data: Option<Value>,
    /// False only when the request provably did not run.
    pub may_have_run: bool,
    /// The failure may pass by itself. Whether it is safe to try again is for `may_have_run` to say.
    pub retryable: bool,
    /// The server's `Retry-After`.
    pub retry_after_ms: Option<f64>,
    /// The parsed `WWW-Authenticate` header.
    pub challenge: Option<Value>,
    /// The start of the response's body.
    pub body: Option<String>,
    /// For [`Kind::Input`]: what the server asks, to give to [`Session::answer`](super::Session::answer).
    pub pending: Option<Value>,
    /// For [`Kind::Validation`]: the result that did not fit.
    pub result: Option<Value>,
    /// The task that the call was waiting for.
    pub task_id: Option<String>,
}

impl Details {
    fn place(&self) -> String {
        let parts = [self.server.as_deref().or(Some(env!("CARGO_PKG_NAME"))), self.method.as_deref()];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.details
    }
}

impl Error {
    pub(super) fn new(failure: Failure) -> Self {
        // Field by field, so that one which Rust cannot hold does not cost the others.
        let fields = failure.keys().filter_map(|key| {
            let value = failure.at(&key);
            let value = value.as_string().map(Value::String).or_else(|| from_js(&value).ok())?;
            Some((key.to_rust(), value)).filter(|(key, value)| !value.is_null() && (key != "code" || value.is_i64()))
        });
        let details = serde_json::from_value(Value::Object(fields.collect())).unwrap_or_default();
        Self { kind: KINDS.into_iter().find(|kind| failure.is(*kind)).unwrap_or(Kind::Callback), details }
    }
}
