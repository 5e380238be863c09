//! Posts a message that gets no response: a notification, or our answer to the server. Any 2xx accepts it.

use super::linger;
use crate::{
    host::{Js, word},
    scope::{Job, Link, Outcome},
    transport::{self, Outgoing},
};

/// Adds `jsonrpc` to `message`.
pub async fn tell(job: &Job, link: Option<&Link>, message: Js) -> Outcome {
    let body = message.and("jsonrpc", word("2.0")).json();
    linger::drain(job, transport::send(job, &Outgoing::post(job, link, body)).await?);
    Ok(Js::none())
}

pub fn notification(method: &'static str, params: &Js) -> Js {
    Js::with("method", word(method)).and("params", params)
}

/// As clean-up, for a job that is ending.
pub fn tell_as_farewell(job: &Job, method: &'static str, link: Option<Link>, message: Js) {
    job.farewell(method).run(|job| async move { tell(&job, link.as_ref(), message).await });
}
