//! A ticket: how the host, and so a scope or the facade, refers to a job. It stays good after the job and after a trap.

use crate::{
    error::{Failure, Result},
    host::{Deferred, Js, Rare, Settled},
};

record! {
    /// js/wasm.d.ts declares what the facade reads. roster.rs leads from it to its job, and sharing.rs waits for that.
    pub struct Ticket {
        /// The job's place among those that run.
        place / set_place: f64,
        /// The promise of the job's result or failure.
        outcome / set_outcome: Js,
        /// Why the job was stopped, if it was.
        failure / set_failure: Option<Failure>,
        /// Of a `listen` job.
        listener / set_listener: Rare,
    }
}

impl Ticket {
    /// It is a `Deferred` too: resolved with a failure to stop the job, or rejected with what an async callback threw.
    pub(super) fn new() -> Self {
        Self(Deferred::new().0)
    }

    /// For the facade, which needs it for the error after a trap.
    pub fn set_method(&self, method: &Js) {
        self.set("method", method);
    }

    /// Likewise.
    pub(super) fn set_may_have_run(&self, may_have_run: bool) {
        self.set("mayHaveRun", Js::from_bool(may_have_run));
    }

    pub(super) fn stop_signal(&self) -> Settled {
        Settled::new(&self.get("promise"))
    }

    /// A host function that stops the job with the failure that it is given.
    pub fn stopper(&self) -> Js {
        self.get("resolve")
    }

    /// Has the host call `callback` once the job is over.
    pub fn on_end(&self, callback: &Js) {
        self.outcome().call2("then", callback, callback);
    }

    pub fn check(&self) -> Result<()> {
        self.failure().map_or(Ok(()), |failure| Err(failure.copy()))
    }
}
