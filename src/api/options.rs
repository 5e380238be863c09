//! What a client sets and a session may override.

use super::{
    closure::{callback, handler},
    json::to_js,
};
use crate::host::Js;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::Value;
use std::{fmt::Display, time::Duration};
use wasm_bindgen::JsValue;

pub(super) fn millis(duration: Duration) -> Js {
    Js::from_number(duration.as_secs_f64() * 1000.0)
}

/// Credentials, deadlines and handlers. A session's override its client's; headers merge.
///
/// Giving a handler declares its capability. One that returns `Err` fails its own call with
/// [`Kind::Callback`](crate::Kind::Callback), and its future is dropped once the answer is no longer wanted.
#[must_use]
pub struct Options(pub(super) Js);

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl Options {
    /// No options.
    pub fn new() -> Self {
        Self(Js::object())
    }

    pub(super) fn with(self, name: &'static str, value: &Js) -> Self {
        Self(self.0.and(name, value))
    }

    /// Adds a header. Those that the protocol or the connection owns are left out.
    pub fn header(self, name: &str, value: &str) -> Self {
        let pairs = self.0.get("headers").or(&Js::array());
        pairs.push(&Js::global("Array").call2("of", &Js::text(name), &Js::text(value)));
        self.with("headers", &pairs)
    }

    /// Sends a bearer token.
    pub fn bearer(self, token: &str) -> Self {
        self.with("auth", &Js::text(token))
    }

    /// Asks `source` for a token at a session's first call, and once for each that the server refuses, which it is given.
    /// Its future is never dropped half way, so that a refresh gets to store what it has rotated.
    pub fn token_source<E: Display>(self, source: impl AsyncFn(Option<String>) -> Result<String, E> + 'static) -> Self {
        #[derive(Deserialize)]
        struct Why {
            rejected: Option<String>,
        }
        self.with("auth", &handler(async move |why: Why| source(why.rejected).await))
    }

    /// Sends through a service binding, or a function like `fetch`.
    pub fn fetch(self, fetch: impl Into<JsValue>) -> Self {
        self.with("fetch", &Js::of(fetch.into()))
    }

    /// Shares the revision and cached results between isolates, through a KV namespace or the like.
    /// workers-rs wraps its namespaces, so take the bare one: `js_sys::Reflect::get(&env, &"KV".into())?`.
    pub fn cache_store(self, store: impl Into<JsValue>) -> Self {
        self.with("cacheStore", &Js::of(store.into()))
    }

    /// Runs clean-up under the Worker's `ExecutionContext`, off the response's path. With workers-rs, pass
    /// `ctx.as_ref()`.
    pub fn context(self, context: impl Into<JsValue>) -> Self {
        self.with("ctx", &Js::of(context.into()))
    }

    /// Goes on with the session of a handle from [`Session::detach`](super::Session::detach).
    pub fn resume(self, handle: &Value) -> Self {
        self.with("resume", &to_js(handle).unwrap_or(Js::none()).or(&Js::object()))
    }

    /// How long a call may go without a response or progress. The default is 60 seconds.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with("timeout", &millis(timeout))
    }

    /// How long a call may take in all. The default is 10 minutes.
    pub fn max_total_timeout(self, timeout: Duration) -> Self {
        self.with("maxTotalTimeout", &millis(timeout))
    }

    /// Answers `elicitation/create`. Params and result have the specification's shapes.
    pub fn on_elicit<P: DeserializeOwned, R: Serialize, E: Display>(
        self,
        answer: impl AsyncFn(P) -> Result<R, E> + 'static,
    ) -> Self {
        self.with("onElicit", &handler(answer))
    }

    /// Answers `sampling/createMessage`.
    pub fn on_sample<P: DeserializeOwned, R: Serialize, E: Display>(
        self,
        answer: impl AsyncFn(P) -> Result<R, E> + 'static,
    ) -> Self {
        self.with("onSample", &handler(answer))
    }

    /// Answers `roots/list`.
    pub fn on_roots<R: Serialize, E: Display>(self, answer: impl AsyncFn() -> Result<R, E> + 'static) -> Self {
        self.with("onRoots", &handler(async move |_: Value| answer().await))
    }

    /// Takes the server's log messages from `level` up.
    pub fn on_log(self, level: LogLevel, take: impl FnMut(Value) + 'static) -> Self {
        self.with("logLevel", &Js::text(&format!("{level:?}").to_lowercase())).with("onLog", &callback(take))
    }

    /// Takes an event for each request, response, retry, fallback, refresh and cache hit.
    pub fn on_diagnostic(self, take: impl FnMut(Value) + 'static) -> Self {
        self.with("onDiagnostic", &callback(take))
    }

    pub(super) fn under(self, other: Self) -> Self {
        Self(self.0.merged(&other.0))
    }
}

/// The severities of RFC 5424, from the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum LogLevel {
    Debug,
    Info,
    Notice,
    Warning,
    Error,
    Critical,
    Alert,
    Emergency,
}

/// Passing one fails the call with [`Kind::Limit`](crate::Kind::Limit). `None` keeps the default.
#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Limits {
    /// Bytes in one message: 16 MiB.
    pub message_bytes: Option<u32>,
    /// Bytes of unfinished messages in the isolate, past which large ones are read one at a time: 16 MiB.
    pub buffered_bytes: Option<u32>,
    /// Pages in one list: 1,000.
    pub pages: Option<u32>,
    /// Bytes in all pages of one list: 16 MiB.
    pub list_bytes: Option<u32>,
    /// Redirects for one request: 5.
    pub redirects: Option<u32>,
    /// Times that one call may be asked for input: 32.
    pub input_rounds: Option<u32>,
    /// Changes that wait in a subscription: 1,000.
    pub queued_changes: Option<u32>,
    /// The size of the cache in memory: 4 MiB.
    pub cache_bytes: Option<u32>,
}
