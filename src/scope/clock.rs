//! A job's two deadlines, on one timer.

use super::{Key, Options};
use crate::{
    error::{Failure, Kind},
    host::{Js, extend_lease, now, sleep},
};
use core::cell::Cell;

const DEFAULT_TIMEOUT_MS: f64 = 60_000.0;
const DEFAULT_TOTAL_MS: f64 = 600_000.0;
/// Even a job with no deadline wakes this often, which tells the driver that its request is alive.
const HEARTBEAT_MS: f64 = 60_000.0;

pub struct Clock {
    /// The longest that the server may be idle.
    timeout: Cell<f64>,
    total: Cell<f64>,
    pub started: f64,
    /// When the server last showed progress. `None` means in this very poll, which may hold thousands of events.
    touched: Cell<Option<f64>>,
    /// While above zero, time is not the server's idle time.
    pauses: Cell<u32>,
}

impl Clock {
    pub fn new(options: &Options, settings: &Options) -> Self {
        let (started, read) = (now(), |key, default| Cell::new(options.number(key, settings.number(key, default))));
        Self {
            timeout: read(Key::Timeout, DEFAULT_TIMEOUT_MS),
            total: read(Key::MaxTotalTimeout, DEFAULT_TOTAL_MS),
            started,
            touched: Cell::new(Some(started)),
            pauses: Cell::new(0),
        }
    }

    /// Allows at least as much time as `other` does.
    pub fn extend_to(&self, other: &Self) {
        self.timeout.update(|own| own.max(other.timeout.get()));
        self.total.update(|own| own.max(other.total.get()));
    }

    /// Allows `ms` in all.
    pub fn limit_to(&self, ms: f64) {
        self.timeout.set(ms);
        self.total.set(ms);
    }

    /// For a stream, which is quiet for as long as nothing changes. Only its call's own ceiling still holds.
    pub fn lift(&self, options: &Options) {
        self.pause();
        self.total.set(options.number(Key::MaxTotalTimeout, f64::INFINITY));
    }

    /// Restarts the idle clock. Only the job's own future calls it.
    pub fn touch(&self) {
        self.touched.set(None);
    }

    /// Notes the time of a touch in this poll, and returns that of the latest.
    pub(super) fn last_touch(&self) -> f64 {
        let time = self.touched.get().unwrap_or_else(now);
        self.touched.set(Some(time));
        time
    }

    pub(super) fn pause(&self) {
        self.pauses.update(|pauses| pauses + 1);
    }

    pub(super) fn resume(&self) {
        self.pauses.update(|pauses| pauses - 1);
        self.touched.set(Some(now()));
    }

    /// Milliseconds until the nearer deadline.
    pub fn time_left(&self) -> f64 {
        let quiet_since = if self.pauses.get() > 0 { now() } else { self.last_touch() };
        ((quiet_since + self.timeout.get()).min(self.started + self.total.get()) - now()).max(0.0)
    }

    /// Resolves when a deadline passes. Progress only notes the time; the timer is set again when it fires.
    pub async fn expiry(&self) -> Failure {
        let (mut idle_left, mut elapsed, mut touched) = (self.timeout.get(), 0.0, self.last_touch());
        loop {
            let step = idle_left.min(self.total.get() - elapsed).min(HEARTBEAT_MS);
            extend_lease(step);
            sleep(step).await;
            let (timeout, total, latest) = (self.timeout.get(), self.total.get(), self.last_touch());
            // Timers are believed over the wall clock, which can be set back.
            elapsed = (elapsed + step).max(now() - self.started);
            idle_left = match core::mem::replace(&mut touched, latest) {
                _ if self.pauses.get() > 0 => timeout,
                before if before != latest => timeout - (now() - latest).max(0.0).min(step),
                _ => idle_left - step,
            };
            if elapsed >= total {
                return Kind::Timeout.about("not done within % ms (maxTotalTimeout)", &Js::from_number(total));
            }
            if idle_left <= 0.0 {
                return Kind::Timeout.about("no response or progress for % ms (timeout)", &Js::from_number(timeout));
            }
        }
    }
}
