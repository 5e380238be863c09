//! Finds running jobs by their tickets.

use super::{Job, Scope, Ticket};
use crate::{
    error::Failure,
    host::{Js, SingleThreaded},
};
use alloc::vec::Vec;
use core::cell::RefCell;

/// The place of no entry.
const NOWHERE: usize = usize::MAX;

/// A running job. Those of one scope form a list, oldest first, whose end the scope knows by its ticket.
struct Entry {
    job: Job,
    earlier: usize,
    later: usize,
}

/// The running jobs of every scope. No host call is made while it is borrowed.
struct Roster {
    entries: Vec<Option<Entry>>,
    vacant: Vec<usize>,
}

static ROSTER: SingleThreaded<RefCell<Roster>> =
    SingleThreaded(RefCell::new(Roster { entries: Vec::new(), vacant: Vec::new() }));

impl Roster {
    fn at(&mut self, place: usize) -> Option<&mut Entry> {
        self.entries.get_mut(place)?.as_mut()
    }
}

/// The job at `place`, and the place of the one before it in its scope.
fn find(place: usize) -> Option<(Job, usize)> {
    ROSTER.0.borrow_mut().at(place).map(|entry| (entry.job.clone(), entry.earlier))
}

/// Keeps a job in the roster.
pub struct Enrolled {
    pub job: Job,
    place: usize,
}

impl Enrolled {
    pub fn new(job: &Job) -> Self {
        let earlier = job.scope.latest_place();
        let mut roster = ROSTER.0.borrow_mut();
        let place = roster.vacant.pop().unwrap_or(roster.entries.len());
        let entry = Some(Entry { job: job.clone(), earlier, later: NOWHERE });
        match roster.entries.get_mut(place) {
            Some(vacancy) => *vacancy = entry,
            None => roster.entries.push(entry),
        }
        if let Some(earlier) = roster.at(earlier) {
            earlier.later = place;
        }
        drop(roster);
        job.ticket.set_place(place as f64);
        job.scope.set_latest(Some(&job.ticket));
        Self { job: job.clone(), place }
    }
}

impl Drop for Enrolled {
    fn drop(&mut self) {
        let mut roster = ROSTER.0.borrow_mut();
        let Some(Entry { earlier, later, .. }) = roster.entries.get_mut(self.place).and_then(Option::take) else {
            return;
        };
        roster.vacant.push(self.place);
        if let Some(entry) = roster.at(earlier) {
            entry.later = later;
        }
        match roster.at(later) {
            Some(entry) => entry.earlier = earlier,
            None => {
                drop(roster);
                self.job.scope.set_latest(find(earlier).as_ref().map(|(job, _)| &job.ticket));
            }
        }
    }
}

impl Ticket {
    /// `None` once the job has ended, or was lost to a trap.
    pub fn job(&self) -> Option<Job> {
        find(self.place() as usize).map(|(job, _)| job).filter(|job| job.ticket.same(self))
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
    fn latest_place(&self) -> usize {
        self.latest().filter(|ticket| ticket.job().is_some()).map_or(NOWHERE, |ticket| ticket.place() as usize)
    }

    /// Its running jobs, newest first. None may end while this is read.
    pub fn jobs(&self) -> impl Iterator<Item = Job> + use<> {
        let mut place = self.latest_place();
        core::iter::from_fn(move || {
            let job;
            (job, place) = find(place)?;
            Some(job)
        })
    }
}

/// Those of a collection of tickets that still run.
pub fn jobs_of(tickets: &Js) -> impl Iterator<Item = Job> + use<> {
    tickets.items().filter_map(|ticket| Ticket(ticket).job())
}
