//! A job: one piece of a scope's work, with its credentials, its deadlines and what its requests have come to.
//!
//! Every call is one. So is what calls share (a handshake, a token, a stream) and what tidies up after them.

use super::{Client, Credentials, Key, Link, Options, Scope, Ticket, clock::Clock, history::History};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, word},
};
use alloc::rc::Rc;
use core::{cell::Cell, ops::Deref};

/// For clean-up. The scope's end allows less, unless it runs under `ctx`.
const FAREWELL_MS: f64 = 5000.0;

pub type Outcome = Result<Js>;

#[derive(Clone)]
pub struct Job(Rc<State>);

pub struct State {
    pub scope: Scope,
    pub client: Client,
    /// The client's options under the scope's own.
    pub settings: Options,
    /// The caller's own, if the job is a call.
    pub options: Options,
    pub credentials: Credentials,
    /// The MCP method that it serves.
    pub method: Js,
    pub ticket: Ticket,
    pub clock: Clock,
    pub history: History,
    /// Clean-up, which the scope's end waits for instead of stopping.
    pub is_farewell: Cell<bool>,
    pub(super) demand: Demand,
    is_stopped: Cell<bool>,
}

impl Deref for Job {
    type Target = State;

    fn deref(&self) -> &State {
        &self.0
    }
}

impl Job {
    pub fn new(scope: &Scope, method: Js, options: Options, credentials: Credentials) -> Self {
        let settings = Options::new(scope.options());
        Self(Rc::new(State {
            scope: scope.clone(),
            client: scope.client(),
            clock: Clock::new(&options, &settings),
            settings,
            options,
            credentials,
            method,
            ticket: Ticket::new(),
            history: History::default(),
            is_farewell: Cell::new(false),
            demand: Demand::default(),
            is_stopped: Cell::new(false),
        }))
    }

    /// A job with this one's credentials.
    pub fn helper(&self, method: &'static str) -> Self {
        self.helper_as(method, self.credentials.clone())
    }

    /// It is as patient as this one or the scope, since others may come to share it.
    pub fn helper_as(&self, method: &'static str, credentials: Credentials) -> Self {
        let helper = Self::new(&self.scope, word(method).clone(), Options::default(), credentials);
        helper.clock.extend_to(&self.clock);
        helper.is_farewell.set(self.is_farewell.get());
        helper.history.token.set(self.history.token.get());
        helper
    }

    /// A helper that cleans up.
    pub fn farewell(&self, method: &'static str) -> Self {
        self.helper(method).into_farewell()
    }

    pub fn into_farewell(self) -> Self {
        self.is_farewell.set(true);
        self.clock.limit_to(FAREWELL_MS);
        self
    }

    /// What errors call the server. A hub gives its own name for it.
    pub fn server_name(&self) -> Js {
        self.settings.get(Key::Name).or(&self.client.name())
    }

    pub fn link(&self) -> Option<Link> {
        self.history.link.get()
    }

    pub fn may_have_run(&self) -> bool {
        self.history.may_have_run.get()
    }

    pub fn set_may_have_run(&self, may_have_run: bool) {
        if self.history.may_have_run.replace(may_have_run) != may_have_run {
            self.ticket.set_may_have_run(may_have_run);
        }
    }

    /// The first failure stands.
    pub fn stop(&self, failure: &Failure) {
        if !self.is_stopped.replace(true) {
            self.ticket.set_failure(Some(failure));
            self.ticket.call1("resolve", failure);
        }
    }

    /// The failure that stopped it, if any, with its secrets still in.
    pub fn check(&self) -> Result<()> {
        if self.is_stopped.get() { self.ticket.check() } else { Ok(()) }
    }

    /// Calls a callback that is not waited for. If it throws or rejects, this job fails.
    pub fn call_back(&self, callback: &Js, event: &Js, context: &Js) {
        match callback.try_apply(event, context) {
            Ok(returned) if returned.has("then") => drop(returned.call2("then", NONE, &self.ticket.get("reject"))),
            Ok(_) => {}
            Err(thrown) => self.callback_threw(&thrown),
        }
    }

    pub(super) fn callback_threw(&self, thrown: &Js) {
        self.stop(&Kind::Callback.caused("a callback threw: %", thrown));
    }
}

/// Who else needs a job.
#[derive(Default)]
pub(super) struct Demand {
    pub waiters: Cell<u32>,
    /// Some job has waited for it.
    pub is_shared: Cell<bool>,
    /// It goes on even when none does.
    pub is_kept: Cell<bool>,
}

/// Stops a job's idle clock while it lives.
pub struct Pause(Job);

impl Job {
    pub fn pause(&self) -> Pause {
        self.clock.pause();
        Pause(self.clone())
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.clock.resume();
    }
}
