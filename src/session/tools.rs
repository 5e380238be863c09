//! A tool call from its list to its checked result, through a task if there is one.

use super::{converse::converse, input::Resumption, lists, request::Request, send::complete, store, tasks, tool_notes};
use crate::{
    error::{Kind, Result},
    host::{Js, NONE, word},
    scope::{Job, Key, Outcome},
    wire::method::TOOLS,
};

/// With `waits` false, a task comes back as `{ task }` and a result as `{ result }`.
pub async fn call(job: &Job, request: &Request, resumption: Option<&Resumption>, waits: bool) -> Outcome {
    if request.is_tool_call && (job.settings.has(Key::Validator) || store::exists(job)) && job.scope.tools().is_absent()
    {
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
                    job.history.owns_task.set(true);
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
    } else if job.client.tools().is_absent() {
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
