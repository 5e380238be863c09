//! Acts on one message from the server.

use super::{answer, changes};
use crate::{
    error::Failure,
    host::{Js, NONE, word},
    scope::{Job, Link, Outcome},
    transport::same_id,
    wire::envelope::{Envelope, classify},
};

/// The outcome of the job's request, if `message` settles it.
///
/// `alone` says that the reply can only be about that request, so that an error counts whatever its id.
pub fn receive(job: &Job, link: Option<&Link>, message: &Js, alone: bool) -> Option<Outcome> {
    let is_ours = |id: &Js| same_id(id, &job.request_id());
    let outcome = match classify(message) {
        Envelope::Result if is_ours(&message.get("id")) => Ok(message.get("result")),
        Envelope::Error
            if job.request_id().is_present() && (alone || !message.has("id") || is_ours(&message.get("id"))) =>
        {
            Err(Failure::rpc(&message.get("error")))
        }
        Envelope::Request => {
            answer::start(job, link, message);
            return job.failure().map(Err);
        }
        Envelope::Notification => {
            let (method, params) = (message.get("method"), message.get("params"));
            if method.is("notifications/progress") {
                let token = params.get("progressToken");
                if job.holds("requestId", &token) || is_ours(&token) {
                    progress(job, &params);
                }
            } else if method.is("notifications/message") {
                log(job, &params);
            } else if !method.is("notifications/cancelled") {
                changes::publish(job, link, &method, &params);
            } else if link.is_none() && changes::is_accepted(job) && is_ours(&params.get("requestId")) {
                // 2026-07-28, Cancellation: the other way for a server to end a subscription.
                return Some(Ok(Js::with("resultType", word("complete"))));
            } else {
                answer::cancel(job, &params.get("requestId"));
            }
            // A callback may have thrown, or fired the caller's signal.
            return job.failure().map(Err);
        }
        Envelope::Error => {
            job.set_stray(&Js::with("error", &message.get("error")).and("during", &job.request_id()));
            return None;
        }
        _ => return None,
    };
    job.touch();
    Some(outcome)
}

fn progress(job: &Job, params: &Js) {
    job.touch();
    let callback = job.get2("options", "onProgress");
    if callback.is_present() {
        job.notify(&callback, &params.pick(["progress", "total", "message"]), NONE);
    }
}

fn log(job: &Job, params: &Js) {
    let callback = job.option("onLog");
    if callback.is_absent() || !params.is_object() {
        return;
    }
    let context = Js::with("server", &job.scope().name());
    if job.request_id().is_present() {
        job.notify(&callback, params, &context);
    } else {
        // The message belongs to no call, so a throw has none to fail. It must not end a shared stream.
        callback.call2("bind", NONE, params).call2("call", NONE, &context);
    }
}
