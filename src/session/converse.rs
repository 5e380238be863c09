//! Takes a request through its input rounds, and sends a tool call again that was turned away for want of its notes.

use super::{
    input::{self, Resumption},
    lists,
    request::Request,
    send::{runs_tools_as_tasks, send},
    tool_notes,
};
use crate::{
    error::Failure,
    host::{Js, NONE},
    scope::{Job, Outcome},
    wire::{envelope::METHOD_NOT_FOUND, method::TOOLS, revision::Refusal},
};
use core::mem::{replace, take};

/// Sends `request` until the server needs no more input. The result is not checked.
pub async fn converse(job: &Job, request: &Request, resumption: Option<&Resumption>) -> Outcome {
    let mut request = request.clone();
    let (mut result, mut given) = resumption.map_or((Js::none(), NONE), |from| (from.pending.clone(), &from.responses));
    let mut may_relist = request.is_tool_call;
    loop {
        if result.is_present() {
            request = input::next_request(job, &request, &result, replace(&mut given, NONE)).await?;
        }
        if request.is_tool_call {
            tool_notes::apply(job, &mut request)?;
        }
        let failure = match send(job, &request).await {
            Ok(asking) if request.traits.takes_input && asking.says("resultType", "input_required") => {
                result = asking;
                continue;
            }
            Err(failure) if take(&mut may_relist) => failure,
            outcome => return outcome,
        };
        let lacks_headers = failure.refusal() == Refusal::Headers;
        if !lacks_headers && !may_lack_task(job, &request, &failure) {
            return Err(failure);
        }
        let sent_headers = headers_text(&request);
        let listed = lists::list(job, &TOOLS, &Request::of(TOOLS.method, NONE), false).await;
        tool_notes::apply(job, &mut request)?;
        let is_mended = if lacks_headers { !headers_text(&request).same(&sent_headers) } else { request.needs_task };
        if listed.is_err() || !is_mended {
            return Err(failure);
        }
        result = Js::none();
    }
}

/// Whether this is how a server turns away a plain call of a tool that must be a task.
/// 2025-11-25, Tasks, "Tool-Level Negotiation".
fn may_lack_task(job: &Job, request: &Request, failure: &Failure) -> bool {
    let is_turned_away = failure.code() == METHOD_NOT_FOUND && failure.status() < 500;
    is_turned_away && !request.needs_task && job.link().is_some_and(|link| runs_tools_as_tasks(&link))
}

fn headers_text(request: &Request) -> Js {
    request.mirrored.merged(NONE).json()
}
