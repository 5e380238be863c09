//! Runs a job's future against its stop signal and its deadlines.

use super::{Job, Outcome, roster::Enrolled};
use crate::{
    error::{Failure, Kind},
    host::spawn,
};
use alloc::boxed::Box;
use core::{
    future::poll_fn,
    pin::{Pin, pin},
    task::Poll,
};

type Work = Pin<Box<dyn Future<Output = Outcome>>>;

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
            outcome.map_err(|failure| if job.demand.is_shared.get() { job.publish(&failure).0 } else { failure.0 })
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
                Poll::Pending => {
                    self.clock.last_touch();
                    expired.as_mut().poll(context).map(Err)
                }
                ready => ready,
            }
        })
        .await
    }
}
