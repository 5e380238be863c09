//! A call from start to end: what each method of a session does, and what happens when one fails.

use super::{
    input::Resumption,
    listen, lists, negotiate, reads,
    request::Request,
    send::complete,
    stream,
    tasks::{self, Waiting},
    tools,
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, now, word},
    scope::{Job, Outcome, Scope},
    wire::method::{self, CALL_TOOL, List, READ_RESOURCE},
};

#[derive(Clone, Copy)]
enum Operation {
    Discover,
    List(&'static List),
    Read,
    /// A tool call or a wait for a task.
    Tool {
        waits: bool,
    },
    Listen,
    /// Whatever call a `PendingInput` interrupted.
    Answer,
    /// Any request with a complete result.
    Plain,
    /// A request of an extension, whose result we cannot judge.
    Raw,
}

/// `name` is a method of `Session` in js/api.ts.
fn operation(name: &str) -> (Operation, &'static str) {
    let list = |list: &'static List| (Operation::List(list), list.method);
    match name {
        "callTool" => (Operation::Tool { waits: true }, CALL_TOOL),
        "listTools" => list(&method::TOOLS),
        "listPrompts" => list(&method::PROMPTS),
        "listResources" => list(&method::RESOURCES),
        "listResourceTemplates" => list(&method::TEMPLATES),
        "discover" => (Operation::Discover, method::DISCOVER),
        "readResource" => (Operation::Read, READ_RESOURCE),
        "getPrompt" => (Operation::Plain, "prompts/get"),
        "complete" => (Operation::Plain, "completion/complete"),
        "listen" => (Operation::Listen, method::LISTEN),
        "startTask" => (Operation::Tool { waits: false }, CALL_TOOL),
        "awaitTask" => (Operation::Tool { waits: true }, method::GET_TASK),
        "getTask" => (Operation::Plain, method::GET_TASK),
        "updateTask" => (Operation::Plain, method::UPDATE_TASK),
        "cancelTask" => (Operation::Plain, method::CANCEL_TASK),
        "answer" => (Operation::Answer, "answer"),
        _ => (Operation::Raw, "request"),
    }
}

struct Call {
    operation: Operation,
    request: Request,
    resumption: Option<Resumption>,
}

/// Starts the session method `name`. Its params are read now; nothing is sent before the next microtask.
///
/// `answer` takes `{ pending, responses }`, `request` takes `{ method, params }`, and `listen` takes the filter.
pub fn start(scope: &Scope, name: &str, params: &Js, options: &Js) -> Job {
    let (operation, method) = operation(name);
    let job = Job::new(scope, word(method), options);
    let call = prepare(&job, operation, method, params);
    job.run_then(|job| async move { perform(&job, &call?).await }, finish);
    job
}

fn prepare(job: &Job, operation: Operation, method: &'static str, params: &Js) -> Result<Call> {
    let scope = job.scope();
    if matches!(operation, Operation::Raw) {
        job.set_method(&params.get("method"));
    }
    if !scope.closed() {
        scope.claim_request()?;
    }
    job.authorize_as(&scope)?;
    note_trace(job)?;
    let meta = job.call_option("_meta");
    let (request, resumption) = match operation {
        Operation::Answer => Resumption::read(job, params).map(|(request, from)| (request, Some(from)))?,
        Operation::Raw => (Request::new(&job.method(), &job.method().to_rust(), &params.get("params"), &meta)?, None),
        Operation::Listen => (Request::new(word(method), method, &Js::with("notifications", params), &meta)?, None),
        _ => (Request::new(word(method), method, params, &meta)?, None),
    };
    let is_for_task = resumption.as_ref().is_some_and(|from| from.pending.has("taskId"));
    let operation = match operation {
        Operation::Raw | Operation::Answer if request.is_tool_call || is_for_task => Operation::Tool { waits: true },
        Operation::Raw if request.method.matches("^(initialize$|notifications/|subscriptions/listen$)") => {
            return Err(Kind::Usage.about("% cannot be sent with request()", &request.method));
        }
        Operation::Listen => {
            listen::prepare(job, &request);
            operation
        }
        _ => operation,
    };
    Ok(Call { operation, request, resumption })
}

/// Asked now, while the caller's span is the active one.
fn note_trace(job: &Job) -> Result<()> {
    let source = job.option("trace");
    if source.is_present() {
        let given = source.try_apply(NONE, NONE).map_err(|thrown| Kind::Callback.caused("trace threw: %", &thrown))?;
        for key in ["traceparent", "tracestate", "baggage"].into_iter().filter(|key| given.get(key).is_string()) {
            job.set_trace(&job.trace().merged(&Js::with(key, &given.get(key))));
        }
    }
    Ok(())
}

async fn perform(job: &Job, call: &Call) -> Outcome {
    let (request, resumption) = (&call.request, call.resumption.as_ref());
    #[cfg(all(feature = "test-trap", target_arch = "wasm32"))]
    if request.method.is("mayfly/trap") {
        core::arch::wasm32::unreachable();
    }
    match call.operation {
        Operation::Discover => reads::discover(job, request).await,
        Operation::List(list) => lists::list(job, list, request, true).await,
        Operation::Read => reads::read(job, request, "contents", resumption).await,
        Operation::Tool { waits } => tools::call(job, request, resumption, waits).await,
        Operation::Listen => listen::listen(job, request).await,
        Operation::Plain | Operation::Answer | Operation::Raw => {
            let result = tools::converse(job, request, resumption).await?;
            if request.traits.modern_only && job.link().is_some() {
                return Err(Kind::Protocol.about("this server's revision has no %", &request.method));
            }
            // Only an extension that the caller declared can define another type of result.
            let is_open = !result.has("resultType") || job.option("capabilities").has("extensions");
            if matches!(call.operation, Operation::Raw) && is_open { Ok(result) } else { complete(result) }
        }
    }
}

fn finish(job: &Job, outcome: Outcome) -> Outcome {
    job.set_reply_text(NONE);
    if job.says("method", method::LISTEN) {
        listen::unsubscribe(job);
    }
    let outcome = outcome.map_err(|failure| {
        negotiate::doubt(job, &failure);
        if [Kind::Timeout, Kind::Aborted, Kind::Closed, Kind::Callback, Kind::Limit]
            .into_iter()
            .any(|kind| failure.is(kind))
        {
            cancel_request(job, &failure);
            tasks::cancel(job);
        }
        job.publish(&failure).with("taskId", &Waiting(job.0.clone()).task_id())
    });
    job.diagnose("end", || {
        let kind = outcome.as_ref().err().map_or(Js::none(), |failure| failure.get("kind"));
        Js::with("durationMs", &Js::from_number(now() - job.started())).and("kind", &kind)
    });
    outcome
}

/// A modern server sees the request's stream close. An older one has to be told.
fn cancel_request(job: &Job, failure: &Failure) {
    let id = job.request_id();
    // An HTTP+SSE session ends with the scope's stream.
    let Some(link) = job.link().filter(|link| id.is_present() && !(link.is_http_sse() && job.scope().closed())) else {
        return;
    };
    let params = Js::with("requestId", &id).and("reason", &failure.get("kind"));
    job.helper("notifications/cancelled").into_farewell().run(|job| async move {
        stream::notify(&job, &link, "notifications/cancelled", &params).await.map(|()| Js::none())
    });
}
