//! A job's two deadlines, on one timer.

use super::Job;
use crate::{
    error::{Failure, Kind},
    host::{Js, extend_lease, now, sleep},
};

/// Even a job with no deadline wakes this often, which tells the driver that its request is alive.
const HEARTBEAT_MS: f64 = 60_000.0;

/// Resolves when a deadline passes. Progress only notes the time; the timer is set again when it fires.
pub async fn expiry(job: &Job) -> Failure {
    let (mut idle_left, mut elapsed, mut touched) = (job.timeout(), 0.0, job.touched());
    loop {
        let step = idle_left.min(job.total() - elapsed).min(HEARTBEAT_MS);
        extend_lease(step);
        sleep(step).await;
        // Timers are believed over the wall clock, which can be set back.
        elapsed = (elapsed + step).max(now() - job.started());
        let quiet = (now() - job.touched()).max(0.0).min(step);
        idle_left = match core::mem::replace(&mut touched, job.touched()) {
            _ if job.pauses() > 0.0 => job.timeout(),
            before if before != touched => job.timeout() - quiet,
            _ => idle_left - step,
        };
        if elapsed >= job.total() {
            return Kind::Timeout.about("not done within % ms (maxTotalTimeout)", &Js::from_number(job.total()));
        }
        if idle_left <= 0.0 {
            return Kind::Timeout.about("no response or progress for % ms (timeout)", &Js::from_number(job.timeout()));
        }
    }
}

impl Job {
    /// Restarts the idle clock.
    pub fn touch(&self) {
        self.set_touched(now());
    }

    /// Milliseconds until the nearer deadline.
    pub fn time_left(&self) -> f64 {
        let quiet_since = if self.pauses() > 0.0 { now() } else { self.touched() };
        ((quiet_since + self.timeout()).min(self.started() + self.total()) - now()).max(0.0)
    }

    /// Stops the idle clock while the guard lives.
    pub fn pause(&self) -> Pause {
        self.set_pauses(self.pauses() + 1.0);
        Pause(self.clone())
    }

    /// For a stream, which is quiet for as long as nothing changes.
    pub fn lift_deadlines(&self) {
        self.set_pauses(self.pauses() + 1.0);
        self.set_total(self.call_option("maxTotalTimeout").number_or(f64::INFINITY));
    }
}

pub struct Pause(Job);

impl Drop for Pause {
    fn drop(&mut self) {
        self.0.set_pauses(self.0.pauses() - 1.0);
        self.0.touch();
    }
}
