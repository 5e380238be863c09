//! Runs a job's future against its deadlines, and finds running jobs by their tickets.

use super::{Job, Outcome, Scope, Ticket};
use crate::{
    error::{Failure, Kind},
    host::{Js, SingleThreaded, spawn},
};
use alloc::{boxed::Box, vec::Vec};
use core::{
    cell::RefCell,
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

type Work = Pin<Box<dyn Future<Output = Outcome>>>;

/// The running jobs of every scope. No host call is made while it is borrowed.
struct Roster {
    jobs: Vec<Option<Job>>,
    vacant: Vec<usize>,
}

static ROSTER: SingleThreaded<RefCell<Roster>> =
    SingleThreaded(RefCell::new(Roster { jobs: Vec::new(), vacant: Vec::new() }));

/// Keeps a job in the roster and in its scope.
struct Enrolled {
    job: Job,
    place: usize,
}

impl Enrolled {
    fn new(job: &Job) -> Self {
        let mut roster = ROSTER.0.borrow_mut();
        let place = roster.vacant.pop().unwrap_or(roster.jobs.len());
        match roster.jobs.get_mut(place) {
            Some(vacancy) => *vacancy = Some(job.clone()),
            None => roster.jobs.push(Some(job.clone())),
        }
        drop(roster);
        job.ticket.set_place(place as f64);
        job.scope.tickets().call1("add", &job.ticket);
        Self { job: job.clone(), place }
    }
}

impl Drop for Enrolled {
    fn drop(&mut self) {
        self.job.scope.tickets().call1("delete", &self.job.ticket);
        let mut roster = ROSTER.0.borrow_mut();
        roster.jobs.get_mut(self.place).map(Option::take);
        roster.vacant.push(self.place);
    }
}

impl Ticket {
    /// `None` once the job has ended, or was lost to a trap.
    pub fn job(&self) -> Option<Job> {
        let place = self.place() as usize;
        let job = ROSTER.0.borrow().jobs.get(place)?.clone();
        job.filter(|job| job.ticket.same(self))
    }

    /// Whether the job runs, and has not been stopped.
    pub fn is_live(&self) -> bool {
        self.job().is_some_and(|job| job.check().is_ok())
    }

    pub fn stop(&self, failure: &Failure) {
        if let Some(job) = self.job() {
            job.stop(failure);
        }
    }
}

impl Scope {
    pub fn jobs(&self) -> impl Iterator<Item = Job> + use<> {
        jobs_of(&self.tickets())
    }
}

/// Those of a collection of tickets that still run.
pub fn jobs_of(tickets: &Js) -> impl Iterator<Item = Job> + use<> {
    tickets.items().filter_map(|ticket| Ticket(ticket).job())
}

impl Job {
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
        if !self.is_farewell.get() && self.scope.closed() {
            self.stop(&Kind::Closed.because("the session has already ended"));
        }
        let enrolled = Enrolled::new(self);
        self.ticket.set_outcome(&spawn(Box::pin(async move {
            let job = &enrolled.job;
            let outcome = after(job, job.race(work).await);
            // The secrets of a shared job may not be those of the jobs that wait for it.
            outcome.map_err(|failure| if job.waiters.get().is_some() { job.publish(&failure).0 } else { failure.0 })
        })));
    }

    async fn race(&self, mut work: Work) -> Outcome {
        let mut stopped = self.ticket.stop_signal();
        let mut expired = pin!(self.clock.expiry());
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
}
