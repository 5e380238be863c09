//! Answers the requests that an older server sends, each in a job of its own so that its stream is read meanwhile.

use super::{handlers, inbox, request::envelope, stream};
use crate::{
    error::{Failure, Kind},
    host::{Js, NONE, word},
    scope::{Job, Link, Outcome},
    transport::same_id,
    wire::envelope::INTERNAL_ERROR,
};
use alloc::vec::Vec;

record! {
    /// The fields that a job has when it answers, or when the server asks things of it.
    struct Asked {
        server_id / set_server_id: Js = "serverId",
        owner / set_owner: Asked,
        unanswered / set_unanswered: f64,
    }
}

pub fn start(owner: &Job, link: Option<&Link>, message: &Js) {
    let asked = Asked(owner.0.clone());
    asked.set_unanswered(asked.unanswered() + 1.0);
    if let Err(failure) = handlers::check_count(asked.unanswered()) {
        return owner.stop(&failure);
    }
    let job = owner.helper("answer");
    Asked(job.0.clone()).set_server_id(&message.get("id"));
    Asked(job.0.clone()).set_owner(&asked);
    let (call, link, message) = (owner.clone(), link.cloned(), message.clone());
    // A request on a call's own stream is that call's: when the call fails, nobody wants the answer.
    let call = Some(call).filter(|call| call.request_id().is_present());
    if let Some(call) = &call {
        call.promise().call2("then", NONE, &job.get2("stopper", "resolve"));
    }
    job.run_then(
        |job| respond(job, call, link, message),
        |job, outcome| {
            let asked = Asked(job.0.clone()).owner();
            asked.set_unanswered(asked.unanswered() - 1.0);
            outcome
        },
    );
}

async fn respond(job: Job, call: Option<Job>, link: Option<Link>, message: Js) -> Outcome {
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
    let response = envelope(&message.get("id"));
    match outcome {
        Ok(result) => {
            stream::tell(&job, link.as_ref(), &response.and("result", &result)).await.inspect_err(|failure| {
                call.iter().filter(|_| !method.is("ping")).for_each(|call| call.stop(&failure.copy()));
            })?
        }
        Err(failure) => refuse(&job, call.as_ref(), link, response, &failure),
    }
    Ok(Js::none())
}

/// The error goes out as clean-up, since the failing call may end the scope.
fn refuse(job: &Job, call: Option<&Job>, link: Option<Link>, response: Js, failure: &Failure) {
    let threw = failure.is(Kind::Callback);
    // What the handler threw is the caller's business, not the server's.
    let message = if threw { word("the client's handler failed").clone() } else { failure.reason() };
    let error = Js::with("code", &failure.get("answerCode").or(&Js::from_number(INTERNAL_ERROR.into())))
        .and("message", &message);
    job.helper("answer").into_farewell().run(|job| async move {
        stream::tell(&job, link.as_ref(), &response.and("error", &error)).await.map(|()| Js::none())
    });
    match call.filter(|_| threw) {
        Some(call) => call.stop(failure),
        None => job.remark("warning", &failure.reason()),
    }
}

/// The server takes back a request of its own, which then gets no answer.
pub fn cancel(job: &Job, server_id: &Js) {
    for other in job.scope().jobs().items() {
        if same_id(server_id, &Asked(other.clone()).server_id()) {
            Job(other).stop(&Kind::Closed.because("the server cancelled its request"));
        }
    }
}
