//! Acts on one message from the server.

use super::{answer, changes, introduction::log_level};
use crate::{
    error::Failure,
    host::{Js, NONE, word},
    scope::{Era, Job, Key, Link, Outcome},
    transport::has_id,
    wire::{
        envelope::{Envelope, classify},
        method::CANCELLED,
    },
};

/// Least severe first.
static LOG_LEVELS: [&str; 8] = ["debug", "info", "notice", "warning", "error", "critical", "alert", "emergency"];

/// The outcome of the job's request, if `message` settles it.
///
/// `alone` says that the reply can only be about that request, so that an error counts whatever its id.
pub fn receive(job: &Job, link: Option<&Link>, message: &Js, alone: bool) -> Option<Outcome> {
    let is_ours = |holder: &Js, key| has_id(holder, key, &job.history.request_id.get());
    let outcome = match classify(message) {
        Envelope::Result if is_ours(message, "id") => Ok(message.get("result")),
        Envelope::Error
            if job.history.request_id.get().is_present() && (alone || !message.has("id") || is_ours(message, "id")) =>
        {
            Err(Failure::rpc(&message.get("error")))
        }
        // 2026-07-28, Streamable HTTP, "Sending Messages": a client never sends a response.
        Envelope::Request if link.is_none() && job.client.era() == Era::Modern => return None,
        Envelope::Request => {
            answer::start(job, link, message);
            return job.check().err().map(Err);
        }
        Envelope::Notification => {
            let params = message.get("params");
            if message.says("method", "notifications/progress") {
                if is_ours(&params, "progressToken") {
                    progress(job, &params);
                }
            } else if message.says("method", "notifications/message") {
                log(job, &params);
            } else if !message.says("method", CANCELLED) {
                changes::publish(job, link, &message.get("method"), &params);
            } else if link.is_none() && changes::is_accepted(job) && is_ours(&params, "requestId") {
                // 2026-07-28, Cancellation: the other way for a server to end a subscription.
                return Some(Ok(Js::with("resultType", word("complete"))));
            } else {
                answer::cancel(job, &params);
            }
            // A callback may have thrown, or fired the caller's signal.
            return job.check().err().map(Err);
        }
        Envelope::Error => {
            job.history
                .stray
                .set(Js::with("error", &message.get("error")).and("during", &job.history.request_id.get()));
            return None;
        }
        _ => return None,
    };
    job.clock.touch();
    Some(outcome)
}

fn progress(job: &Job, params: &Js) {
    job.clock.touch();
    if job.options.has(Key::OnProgress) {
        job.call_back(&job.options.get(Key::OnProgress), &params.pick(["progress", "total", "message"]), NONE);
    }
}

fn log(job: &Job, params: &Js) {
    if !job.settings.has(Key::OnLog) || !params.is_object() {
        return;
    }
    let (callback, least, level) = (job.settings.get(Key::OnLog), log_level(job), params.get("level"));
    // Not every server heeds the level. One that we do not know is let through.
    if LOG_LEVELS.iter().take_while(|known| !least.is(known)).any(|known| level.is(known)) {
        return;
    }
    let context = Js::with("server", &job.server_name());
    if job.history.request_id.get().is_present() {
        job.call_back(&callback, params, &context);
    } else {
        // The message belongs to no call, so a throw has none to fail. It must not end a shared stream.
        callback.call2("bind", NONE, params).call2("call", NONE, &context);
    }
}
