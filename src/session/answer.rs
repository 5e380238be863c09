//! Answers the requests that an older server sends, each in a job of its own so that its stream is read meanwhile.

use super::{
    handlers, inbox,
    tell::{tell, tell_as_farewell},
};
use crate::{
    error::{Failure, Kind},
    host::{Js, NONE, word},
    scope::{Job, Link, Outcome},
    transport::has_id,
    wire::envelope::INTERNAL_ERROR,
};
use alloc::vec::Vec;

/// Counts a request as unanswered while it lives.
struct Unanswered(Job);

impl Drop for Unanswered {
    fn drop(&mut self) {
        self.0.history.unanswered.update(|count| count - 1);
    }
}

pub fn start(owner: &Job, link: Option<&Link>, message: &Js) {
    if let Err(failure) = handlers::check_count(owner.history.unanswered.get() + 1) {
        return owner.stop(&failure);
    }
    owner.history.unanswered.update(|count| count + 1);
    let (job, unanswered) = (owner.helper("answer"), Unanswered(owner.clone()));
    job.history.answered_id.set(message.get("id"));
    // A request on a call's own stream is that call's: when the call fails, nobody wants the answer.
    let call = owner.history.request_id.get().is_present().then(|| owner.clone());
    if call.is_some() {
        owner.ticket.outcome().call2("then", NONE, &job.ticket.stopper());
    }
    job.run(|job| respond(job, call, link.cloned(), message.clone(), unanswered));
}

async fn respond(job: Job, call: Option<Job>, link: Option<Link>, message: Js, _: Unanswered) -> Outcome {
    let method = message.get("method");
    let outcome = if method.is("ping") {
        Ok(Js::object())
    } else {
        // A request that names no call may be what any of them waits for.
        let mut pauses = Vec::new();
        match (&call, &link) {
            (Some(call), _) => pauses.push(call.pause()),
            (_, Some(link)) => inbox::waiting(link).for_each(|waiting| pauses.push(waiting.pause())),
            _ => {}
        }
        handlers::run(&job, &method, &message.get("params")).await
    };
    let response = Js::with("id", &message.get("id"));
    match outcome {
        Ok(result) => tell(&job, link.as_ref(), response.and("result", &in_its_task(result, &message)))
            .await
            .inspect_err(|failure| {
                call.iter().filter(|_| !method.is("ping")).for_each(|call| call.stop(&failure.copy()));
            }),
        Err(failure) => {
            refuse(&job, call.as_ref(), link, response, &failure);
            Ok(Js::none())
        }
    }
}

/// 2025-11-25, Tasks, "Associating Task-Related Messages".
fn in_its_task(result: Js, request: &Js) -> Js {
    const RELATED_TASK: &str = "io.modelcontextprotocol/related-task";
    let task = request.get2("params", "_meta").get(RELATED_TASK);
    if task.is_present() {
        result.set("_meta", &result.get("_meta").merged(NONE).and(RELATED_TASK, &task));
    }
    result
}

/// The error goes out as clean-up, since the failing call may end the scope.
fn refuse(job: &Job, call: Option<&Job>, link: Option<Link>, response: Js, failure: &Failure) {
    let threw = failure.is(Kind::Callback);
    // What the handler threw is the caller's business, not the server's.
    let message = if threw { word("the client's handler failed").clone() } else { failure.reason() };
    let error = Js::with("code", &failure.get("answerCode").or(&Js::from_number(INTERNAL_ERROR.into())))
        .and("message", &message);
    tell_as_farewell(job, "answer", link, response.and("error", &error));
    match call.filter(|_| threw) {
        Some(call) => call.stop(failure),
        None => job.remark("warning", &failure.reason()),
    }
}

/// The server takes back a request of its own, which then gets no answer.
pub fn cancel(job: &Job, params: &Js) {
    for other in job.scope.jobs().filter(|other| has_id(params, "requestId", &other.history.answered_id.get())) {
        other.stop(&Kind::Closed.because("the server cancelled its request"));
    }
}
