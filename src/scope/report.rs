//! What a job tells the outside: diagnostics and its final failure, both without secrets.

use super::{Credentials, Job, Key, Link, credentials};
use crate::{
    error::Failure,
    host::{Js, NONE, now, word},
};

const MAX_REASON_LENGTH: i32 = 400;
const MAX_EXCERPT_LENGTH: i32 = 512;

impl Job {
    /// Sends a diagnostic, if anyone listens. `details` runs only then.
    pub fn diagnose(&self, kind: &'static str, details: impl FnOnce() -> Js) {
        if self.settings.has(Key::OnDiagnostic) {
            self.emit(kind, details());
        }
    }

    /// The time, if anyone listens.
    pub fn diagnostic_time(&self) -> f64 {
        if self.settings.has(Key::OnDiagnostic) { now() } else { 0.0 }
    }

    /// A diagnostic that has only a reason.
    pub fn remark(&self, kind: &'static str, reason: &Js) {
        self.diagnose(kind, || Js::with("reason", reason));
    }

    pub fn remark_retry(&self, reason: &Js, delay_ms: f64) {
        self.diagnose("retry", || Js::with("reason", reason).and_number("delayMs", delay_ms));
    }

    fn emit(&self, kind: &'static str, details: Js) {
        if details.has("reason") {
            details.set("reason", &details.get("reason").redacted(&self.secrets()).slice(0, MAX_REASON_LENGTH));
        }
        let event = Js::with("type", word(kind)).and("server", &self.server_name()).and("method", &self.method);
        let event = event.and_number("time", now()).merged(&details);
        self.settings.get(Key::OnDiagnostic).call2("call", NONE, &event);
    }

    /// The failure as the caller gets it.
    pub fn publish(&self, failure: &Failure) -> Failure {
        let (failure, secrets) = (failure.copy(), self.secrets());
        for field in ["reason", "body", "data", "cause", "challenge", "result"] {
            failure.set(field, &failure.get(field).redacted(&secrets));
        }
        // Cut only now, or half of a secret could stay.
        failure.set_reason(&failure.reason().slice(0, MAX_REASON_LENGTH));
        failure.set("body", &failure.get("body").slice(0, MAX_EXCERPT_LENGTH));
        let may_have_run = Js::from_bool(self.may_have_run());
        failure.with("server", &self.server_name()).with("method", &self.method).with("mayHaveRun", may_have_run)
    }

    fn secrets(&self) -> Js {
        // A call can replace the scope's credentials or lend its own to a link, whose stream can fail any other call.
        let linked = |link: Option<Link>| link.map_or(Js::none(), |link| Credentials::of(&link).headers);
        let header_sets = [
            Credentials::of(&self.scope).headers,
            self.credentials.headers.clone(),
            linked(self.scope.link()),
            linked(self.link()),
            self.scope.signed(),
            self.history.signed.get(),
        ];
        credentials::secrets(&self.client.url(), &header_sets, &self.scope.secrets())
    }
}
