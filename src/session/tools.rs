//! Takes a request through its input rounds to a result, with what tool calls add: mirrored headers, tasks, validation.

use super::{
    input::{self, Resumption},
    lists,
    request::Request,
    send::{complete, runs_tools_as_tasks, send},
    store, tasks, tool_notes,
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, word},
    scope::{Job, Key, Outcome},
    wire::{envelope::METHOD_NOT_FOUND, method::TOOLS, revision::Refusal},
};

/// Sends `request` until the server needs no more input. The result is not checked.
pub async fn converse(job: &Job, request: &Request, resumption: Option<&Resumption>) -> Outcome {
    let mut request = request.clone();
    let (mut result, mut given) = resumption.map_or((Js::none(), NONE), |from| (from.pending.clone(), &from.responses));
    let mut may_relist = request.is_tool_call;
    loop {
        if result.is_present() {
            request = input::next_request(job, &request, &result, core::mem::replace(&mut given, NONE)).await?;
        }
        if request.is_tool_call {
            tool_notes::apply(job, &mut request)?;
        }
        result = match send(job, &request).await {
            Ok(result) if request.traits.takes_input && result.says("resultType", "input_required") => result,
            Err(failure) if lacks_notes(job, &failure) && core::mem::take(&mut may_relist) => {
                let refused = manner(&request);
                let listed = lists::list(job, &TOOLS, &Request::of(TOOLS.method, NONE), false).await;
                tool_notes::apply(job, &mut request)?;
                if listed.is_err() || manner(&request).same(&refused) {
                    return Err(failure);
                }
                Js::none()
            }
            outcome => return outcome,
        };
    }
}

/// Whether a tool call may have been turned away for want of what only the list can tell: its headers, or that it must
/// be a task (2025-11-25, Tasks, "Tool-Level Negotiation").
fn lacks_notes(job: &Job, failure: &Failure) -> bool {
    failure.refusal() == Refusal::Headers
        || (failure.code() == METHOD_NOT_FOUND && job.link().is_some_and(|link| runs_tools_as_tasks(&link)))
}

/// What the notes add to a call, as text to compare.
fn manner(request: &Request) -> Js {
    request.mirrored.merged(NONE).json().plus(Js::from_bool(request.needs_task))
}

/// With `waits` false, a task comes back as `{ task }` and a result as `{ result }`.
pub async fn call(job: &Job, request: &Request, resumption: Option<&Resumption>, waits: bool) -> Outcome {
    if request.is_tool_call && job.scope.tools().is_absent() {
        learn_tools(job).await?;
    }
    let notes = tool_notes::of(job, &request.subject);
    if notes.fault().is_present() {
        return Err(Kind::Protocol.about_both("tool % was dropped: %", &request.subject, &notes.fault()));
    }
    let (task, given) = match resumption {
        Some(from) if from.pending.has("taskId") => (from.pending.clone(), from.responses.clone()),
        _ if !request.is_tool_call => (Js::with("taskId", &request.subject), Js::none()),
        _ => {
            let result = converse(job, request, resumption).await?;
            match tasks::created(job, &result) {
                Some(task) if waits => {
                    job.log.owns_task.set(true);
                    (task, Js::none())
                }
                Some(task) => return Ok(Js::with("task", &task)),
                None if waits => return checked(job, &notes.output_schema(), result),
                None => return Ok(Js::with("result", &checked(job, &notes.output_schema(), result)?)),
            }
        }
    };
    checked(job, &notes.output_schema(), tasks::wait(job, request, task, given).await?)
}

/// A validator needs this session's list. Otherwise a stored one is taken if it is there, for its mirrors.
async fn learn_tools(job: &Job) -> Result<()> {
    let request = || Request::of(TOOLS.method, NONE);
    if job.settings.has(Key::Validator) {
        let listing = job.scope.listing().filter(|listing| listing.is_joinable() && listing.acts_as(job));
        let listing = listing.unwrap_or_else(|| {
            let listing = job.helper(TOOLS.method);
            listing.run(|listing| async move { lists::list(&listing, &TOOLS, &request(), true).await });
            job.scope.set_listing(Some(&listing.ticket));
            listing.ticket.clone()
        });
        listing.join().await?;
    } else if store::exists(job) && job.client.tools().is_absent() {
        job.client.set_tools(&Js::map());
        lists::cached(job, &TOOLS, &request()).await?;
    }
    Ok(())
}

fn checked(job: &Job, output_schema: &Js, result: Js) -> Outcome {
    let result = complete(result)?;
    if !result.get("content").is_array() {
        if result.has("content") {
            return Err(Kind::Protocol.because("the result's content is not an array"));
        }
        result.set("content", &Js::array());
    }
    if output_schema.is_present() && !result.flag("isError") {
        validate(job, output_schema, &result).map_err(|failure| failure.with("result", &result))?;
    }
    Ok(result)
}

fn validate(job: &Job, schema: &Js, result: &Js) -> Result<()> {
    // `null` is a value like any other here.
    let value = result.get("structuredContent");
    let fault = if value.same(NONE) {
        word("it has no structuredContent").clone()
    } else {
        job.settings
            .get(Key::Validator)
            .try_apply(schema, &value)
            .map_err(|thrown| Kind::Callback.caused("the validator threw: %", &thrown))?
    };
    if fault.is_absent() {
        Ok(())
    } else {
        Err(Kind::Validation.about("the result fails the tool's outputSchema: %", &fault))
    }
}
