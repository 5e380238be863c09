//! A job: one future that a scope owns, with its deadlines and a way to stop it.
//!
//! Every call is one. So is what calls share (a handshake, a token, a stream) and what tidies up after them.

use super::{Client, Link, Scope, clock, credentials};
use crate::{
    error::{Failure, Kind, Result},
    host::{Deferred, Js, NONE, Rare, Settled, Undo, later, now, spawn, word},
};
use alloc::boxed::Box;
use core::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

const DEFAULT_TIMEOUT_MS: f64 = 60_000.0;
const DEFAULT_TOTAL_MS: f64 = 600_000.0;
/// For clean-up. The scope's end allows less, unless it runs under `ctx`.
const FAREWELL_MS: f64 = 5000.0;

pub type Outcome = Result<Js>;
type Work = Pin<Box<dyn Future<Output = Outcome>>>;

record! {
    /// Modules that need more of a job declare a further record over the same object.
    pub struct Job {
        scope: Scope,
        /// The scope's options.
        settings: Js,
        /// The MCP method that it serves.
        method / set_method: Js,
        /// The caller's options, if it is a call.
        call_options: Rare = "options",
        headers: Js,
        /// A token source or a provider.
        auth: Rare,
        /// The token, and any signed headers, of its latest request.
        token / set_token: Js = "sentToken",
        signed / set_signed: Js,
        /// W3C trace context for `_meta`.
        trace / set_trace: Rare,
        promise / set_promise: Js,
        /// Resolved with a failure to stop the job, or rejected with what an async callback threw.
        stopper / set_stopper: Deferred,
        failure / set_failure: Option<Failure>,
        /// Clean-up, which the scope's end waits for instead of stopping.
        farewell / set_farewell: bool,
        /// How many other jobs need this one.
        waiters / set_waiters: f64,

        timeout / set_timeout: f64,
        total / set_total: f64,
        started / set_started: f64,
        /// When the server last showed progress.
        touched / set_touched: f64,
        /// While above zero, time is not the server's idle time.
        pauses / set_pauses: f64,

        may_have_run / set_may_have_run: bool = "mayHaveRun",
        /// The link that its latest request went over.
        link / set_link: Option<Link>,
        /// The id of its request that has no response yet.
        request_id / set_request_id: Js = "requestId",
        /// `{ error, during }`: an error under an id that was not its request's. If nothing else comes, that was the response.
        stray / set_stray: Js,
        /// The JSON text of its latest response.
        reply_text / set_reply_text: Js = "replyText",
    }
}

impl Job {
    pub fn new(scope: &Scope, method: &Js, options: &Js) -> Self {
        let (started, settings) = (now(), scope.options());
        let job = Self(Js::record().and("scope", scope).and("settings", &settings).and("options", options));
        job.set_method(method);
        job.set_stopper(&Deferred::new());
        job.set_timeout(options.number("timeout", settings.number("timeout", DEFAULT_TIMEOUT_MS)));
        job.set_total(options.number("maxTotalTimeout", settings.number("maxTotalTimeout", DEFAULT_TOTAL_MS)));
        job.set_started(started);
        job.set_touched(started);
        job
    }

    /// Takes the credentials of `base` (a scope, a link or a job), under the call's own headers.
    pub fn authorize_as(&self, base: &Js) -> Result<()> {
        credentials::layer(self, base, &self.call_options())
    }

    /// A job with this one's credentials. It is as patient as this one or the scope, since others may come to share it.
    pub fn helper(&self, method: &'static str) -> Self {
        let helper = Self::new(&self.scope(), word(method), NONE).acting_as(self);
        helper.set_timeout(helper.timeout().max(self.timeout()));
        helper.set_total(helper.total().max(self.total()));
        helper.set_farewell(self.farewell());
        helper.set_token(&self.token());
        helper
    }

    pub fn acting_as(self, other: &Js) -> Self {
        self.set("headers", &other.get("headers"));
        self.set("auth", &other.get("auth"));
        self
    }

    /// Whether both have the same credentials, which a call's own headers can change.
    pub fn acts_as(&self, other: &Job) -> bool {
        self.headers().same(&other.headers())
    }

    pub fn into_farewell(self) -> Self {
        self.set_farewell(true);
        self.set_timeout(FAREWELL_MS);
        self.set_total(FAREWELL_MS);
        self
    }

    /// An option of the scope or its client.
    pub fn option(&self, name: &'static str) -> Js {
        self.rare2("settings", name)
    }

    pub fn has_option(&self, name: &'static str) -> bool {
        self.option(name).is_present()
    }

    pub fn call_option(&self, name: &'static str) -> Js {
        self.rare2("options", name)
    }

    pub fn client(&self) -> Client {
        Client(self.get2("scope", "client"))
    }

    /// Starts the future that `work` makes, on the next microtask.
    pub fn run<F: Future<Output = Outcome> + 'static>(&self, work: impl FnOnce(Job) -> F) {
        self.run_then(work, |_, outcome| outcome);
    }

    /// Like `run`. However the work ends, it is dropped and then `after` has the last word on the outcome.
    pub fn run_then<F: Future<Output = Outcome> + 'static>(
        &self,
        work: impl FnOnce(Job) -> F,
        after: fn(&Job, Outcome) -> Outcome,
    ) {
        self.supervise(Box::pin(work(self.clone())), after);
    }

    fn supervise(&self, work: Work, after: fn(&Job, Outcome) -> Outcome) {
        let (job, scope) = (self.clone(), self.scope());
        if scope.closed() && !self.farewell() {
            self.stop(&Kind::Closed.because("the session has already ended"));
        }
        let promise = spawn(Box::pin(async move {
            let outcome = job.race(work).await;
            after(&job, outcome).map_err(|failure| failure.0)
        }));
        self.set_promise(&promise);
        let jobs = scope.jobs();
        jobs.call1("add", self);
        // Done by the host, so that it also happens after a trap. It marks a rejection as handled, too.
        self.on_end(&later(&jobs, "delete", self));
    }

    async fn race(&self, mut work: Work) -> Outcome {
        let mut stopped = self.stopper().settled();
        let mut expired = pin!(clock::expiry(self));
        poll_fn(|context| {
            match Pin::new(&mut stopped).poll(context) {
                Poll::Ready(Ok(failure)) => self.stop(&Failure(failure)),
                Poll::Ready(Err(thrown)) => self.callback_threw(&thrown),
                Poll::Pending => {}
            }
            self.check()?;
            match work.as_mut().poll(context) {
                Poll::Pending => expired.as_mut().poll(context).map(Err),
                ready => ready,
            }
        })
        .await
    }

    /// Has the host call `callback` once the job is over.
    pub fn on_end(&self, callback: &Js) {
        self.promise().call2("then", callback, callback);
    }

    /// The first failure stands.
    pub fn stop(&self, failure: &Failure) {
        if self.failure().is_none() {
            self.set_failure(Some(failure));
            self.stopper().resolve(failure);
        }
    }

    pub fn check(&self) -> Result<()> {
        self.failure().map_or(Ok(()), |failure| Err(failure.copy()))
    }

    pub fn is_running(&self) -> bool {
        self.failure().is_none() && self.scope().jobs().contains(self)
    }

    /// Calls a callback that is not waited for. If it throws or rejects, this job fails.
    pub fn notify(&self, callback: &Js, event: &Js, context: &Js) {
        match callback.try_apply(event, context) {
            Ok(returned) if returned.has("then") => drop(returned.call2("then", NONE, &self.get2("stopper", "reject"))),
            Ok(_) => {}
            Err(thrown) => self.callback_threw(&thrown),
        }
    }

    fn callback_threw(&self, thrown: &Js) {
        self.stop(&Kind::Callback.caused("a callback threw: %", thrown));
    }

    /// Whether another job can still wait for this one.
    pub fn is_joinable(&self) -> bool {
        self.waiters() > 0.0 && self.is_running()
    }

    /// Keeps this job going for as long as the guard, or another like it, lives.
    pub fn share(&self) -> Waiter {
        self.set_waiters(self.waiters() + 1.0);
        let unwanted = Kind::Closed.because("no call waits any more");
        Waiter { shared: self.clone(), stop: Undo::new(&self.stopper(), "resolve", &unwanted) }
    }

    /// The outcome of this shared job.
    pub async fn join(&self) -> Outcome {
        let _waiter = self.share();
        // Its secrets may not be those of the job that waits.
        Settled::new(&self.promise()).await.map_err(|failure| self.publish(&Failure(failure)))
    }
}

pub struct Waiter {
    shared: Job,
    stop: Undo,
}

impl Drop for Waiter {
    fn drop(&mut self) {
        let others = self.shared.waiters() - 1.0;
        self.shared.set_waiters(others);
        if others > 0.0 {
            self.stop.disarm();
        }
    }
}
