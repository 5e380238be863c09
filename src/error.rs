//! Failures, as plain data. The JS facade and the Rust API each make their own error type from it.

use crate::{
    host::{Js, NONE, word},
    wire::revision::{Echo, Refusal},
};

pub(crate) type Result<T> = core::result::Result<T, Failure>;

const MAX_CAUSE_DEPTH: usize = 8;

/// What went wrong.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub enum Kind {
    /// The connection failed, or a stream ended before the response.
    Network,
    /// A deadline passed.
    Timeout,
    /// The caller gave up.
    Aborted,
    /// The scope ended before the call did, or had already ended.
    Closed,
    /// A failing status with no JSON-RPC error in its body.
    Http,
    /// 401 or 403 after any refresh, or a failed or needed sign-in.
    Auth,
    /// The server's own error.
    Rpc,
    /// The reply is not valid MCP, or no revision is shared.
    Protocol,
    /// A stated limit was passed.
    Limit,
    /// The server needs input that the caller chose to supply later.
    Input,
    /// A result does not have the shape that its schema, or the caller's type, describes.
    Validation,
    /// The caller's handler or token source failed.
    Callback,
    /// Bad arguments or options. Nothing was sent.
    Usage,
}

impl Kind {
    /// The name that JavaScript knows this kind by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Network => "network",
            Self::Timeout => "timeout",
            Self::Aborted => "aborted",
            Self::Closed => "closed",
            Self::Http => "http",
            Self::Auth => "auth",
            Self::Rpc => "rpc",
            Self::Protocol => "protocol",
            Self::Limit => "limit",
            Self::Input => "input",
            Self::Validation => "validation",
            Self::Callback => "callback",
            Self::Usage => "usage",
        }
    }

    pub(crate) fn because(self, reason: &'static str) -> Failure {
        self.about(reason, NONE)
    }

    /// `template` has a `%` for `subject`.
    pub(crate) fn about(self, template: &'static str, subject: &Js) -> Failure {
        self.about_both(template, subject, NONE)
    }

    pub(crate) fn about_both(self, template: &'static str, first: &Js, second: &Js) -> Failure {
        let retryable = Js::from_bool(matches!(self, Self::Network | Self::Timeout));
        let reason = Js::fill(template, first, second);
        Failure(Js::with("kind", word(self.name())).and("reason", &reason).and("retryable", retryable))
    }

    /// `template` has a `%` for the root cause of `thrown`.
    pub(crate) fn caused(self, template: &'static str, thrown: &Js) -> Failure {
        self.about(template, &describe(thrown)).with("cause", thrown)
    }
}

record! {
    /// The fields of `ErrorFields` in js/error.ts, and what the session needs to know about a refusal.
    pub(crate) struct Failure {
        reason / set_reason: Js,
        retryable / set_retryable: bool,
        /// The failing response's body carried our request's id.
        echoed / set_echoed: bool,
        /// The failing response's body could not all be read, so it may have carried that id.
        cut_short / set_cut_short: bool,
    }
}

impl Failure {
    /// From the `error` member of a JSON-RPC response.
    pub fn rpc(error: &Js) -> Self {
        let (failure, code) = (Kind::Rpc.about("%", &error.get("message").or(error)), error.get("code"));
        failure.set("data", &error.get("data"));
        failure.with("code", if code.number_or(f64::NAN).is_finite() { &code } else { NONE }).with("cause", error)
    }

    /// From an `McpError`, whose `cause` is not among the members that a copy takes.
    pub fn of_error(error: &Js) -> Self {
        Self(error.merged(NONE)).with("cause", &error.get("cause"))
    }

    /// Says that the request did not run.
    pub fn unsent(self) -> Self {
        self.with("mayHaveRun", Js::from_bool(false))
    }

    pub fn with(self, field: &'static str, value: &Js) -> Self {
        Self(self.0.and(field, value))
    }

    /// A copy to change. The original may be shared by the calls that waited for one handshake or token.
    pub fn copy(&self) -> Self {
        Self(self.merged(NONE))
    }

    pub fn is(&self, kind: Kind) -> bool {
        self.says("kind", kind.name())
    }

    pub fn into_kind(self, kind: Kind) -> Self {
        self.with("kind", word(kind.name()))
    }

    /// Zero if no response came.
    pub fn status(&self) -> u16 {
        self.number("status", 0.0) as u16
    }

    /// Zero if the server gave none.
    pub fn code(&self) -> i32 {
        self.number("code", 0.0) as i32
    }

    pub fn refusal(&self) -> Refusal {
        let echo = match (self.echoed(), self.cut_short()) {
            (true, _) => Echo::Ours,
            (_, true) => Echo::Unknown,
            _ => Echo::Absent,
        };
        match self.status() {
            _ if self.is(Kind::Network) || self.is(Kind::Timeout) => Refusal::Inconclusive,
            status @ 1.. if self.is(Kind::Http) || self.is(Kind::Rpc) => Refusal::of(status, self.code(), echo),
            1.. if self.is(Kind::Protocol) => Refusal::Inconclusive,
            _ => Refusal::Final,
        }
    }
}

/// The innermost error of a chain: runtimes wrap the telling one in a bare "fetch failed".
pub(crate) fn root_cause(thrown: &Js) -> Js {
    let mut root = thrown.clone();
    for _ in 0..MAX_CAUSE_DEPTH {
        let inner = root.get("cause").or(&root.get2("errors", "0"));
        if inner.get("message").is_string() || inner.has("errors") {
            root = inner;
        }
    }
    root
}

fn describe(thrown: &Js) -> Js {
    // Another session's error already states its own root cause.
    if thrown.says("name", "McpError") {
        return thrown.get("reason");
    }
    let root = root_cause(thrown);
    let (message, code) = (root.get("message").or(&root).shown(), root.get("code"));
    if code.is_string() && !message.includes(&code) { Js::fill("% (%)", &message, &code) } else { message }
}
