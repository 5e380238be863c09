//! Finds running jobs by their tickets.

use super::{Job, Scope, Ticket};
use crate::{
    error::Failure,
    host::{Js, SingleThreaded},
};
use alloc::vec::Vec;
use core::cell::RefCell;

/// The running jobs of every scope. No host call is made while it is borrowed.
struct Roster {
    jobs: Vec<Option<Job>>,
    vacant: Vec<usize>,
}

static ROSTER: SingleThreaded<RefCell<Roster>> =
    SingleThreaded(RefCell::new(Roster { jobs: Vec::new(), vacant: Vec::new() }));

/// Keeps a job in the roster and in its scope.
pub struct Enrolled {
    pub job: Job,
    place: usize,
}

impl Enrolled {
    pub fn new(job: &Job) -> Self {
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
