//! Reads the rest of a reply off the caller's path. One that ends by itself leaves its connection fit for reuse.

use crate::{
    host::Js,
    scope::{Job, Outcome},
    transport::{Messages, Response},
};

/// The `method` of such a job.
pub const LINGER: &str = "linger";
const LINGER_MS: f64 = 50.0;

/// Gives `read` a moment with `messages`, if there can be any more.
pub fn start<F: Future<Output = Outcome> + 'static>(
    job: &Job,
    messages: Messages,
    read: impl FnOnce(Job, Messages) -> F,
) {
    if !messages.is_spent() {
        let lingering = job.farewell(LINGER);
        lingering.clock.limit_to(LINGER_MS);
        lingering.run(|job| read(job, messages));
    }
}

/// For a reply that should have no body.
pub fn drain(job: &Job, response: Response) {
    if !response.body.has_ended() {
        start(job, Messages::new(job, response), |job, mut messages| async move {
            while messages.next(&job).await?.is_some() {}
            Ok(Js::none())
        });
    }
}
