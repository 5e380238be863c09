//! Lets the calls of a scope share one job, which ends when none of them waits for it any more.

use super::{Job, Outcome, Ticket};
use crate::{
    error::{Failure, Kind},
    host::{Settled, Undo},
};

impl Ticket {
    /// Whether another job can still wait for this one.
    pub fn is_joinable(&self) -> bool {
        self.job().is_some_and(|job| job.is_wanted() && job.check().is_ok())
    }

    /// Whether the job runs with the credentials of `other`.
    pub fn acts_as(&self, other: &Job) -> bool {
        self.job().is_some_and(|job| job.credentials.same(&other.credentials))
    }

    /// Keeps the job going for as long as the guard, or another like it, lives.
    pub fn share(&self) -> Option<Waiter> {
        let job = self.job()?;
        job.demand.waiters.update(|waiters| waiters + 1);
        job.demand.is_shared.set(true);
        Some(Waiter(job))
    }

    /// Keeps the job going until its scope ends.
    pub fn keep(&self) {
        if let Some(job) = self.job() {
            job.demand.is_kept.set(true);
        }
    }

    /// The job's outcome.
    pub async fn join(&self) -> Outcome {
        let _waiter = self.share();
        Settled::new(&self.outcome()).await.map_err(|failure| Failure(failure).copy())
    }
}

impl Job {
    fn is_wanted(&self) -> bool {
        self.demand.is_kept.get() || self.demand.waiters.get() > 0
    }
}

pub struct Waiter(Job);

impl Drop for Waiter {
    fn drop(&mut self) {
        let Self(job) = self;
        job.demand.waiters.update(|waiters| waiters - 1);
        if !job.is_wanted() && job.ticket.is_live() {
            // As a guard's action, which is held back when it would run a dropped request's code.
            drop(Undo::new(&job.ticket, "resolve", &Kind::Closed.because("no call waits any more")));
        }
    }
}
