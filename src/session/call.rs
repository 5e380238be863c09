//! A call from start to end: what each method of a session does, and what happens when one fails.

use super::{
    converse::converse,
    input::Resumption,
    listen, lists, negotiate, reads,
    request::Request,
    send::{complete, passed_over},
    tasks,
    tell::{notification, tell_as_farewell},
    tools,
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, now, word},
    scope::{Credentials, Job, Key, Options, Outcome, Scope},
    wire::method::{self, CALL_TOOL, CANCELLED, List, PROMPTS, READ_RESOURCE, RESOURCES, TEMPLATES, TOOLS},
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

/// The methods of `Session` in js/api.ts, commonest first, with the MCP method of each.
static OPERATIONS: [(&str, Operation, &str); 16] = [
    ("callTool", Operation::Tool { waits: true }, CALL_TOOL),
    ("listTools", Operation::List(&TOOLS), TOOLS.method),
    ("readResource", Operation::Read, READ_RESOURCE),
    ("getPrompt", Operation::Plain, "prompts/get"),
    ("listPrompts", Operation::List(&PROMPTS), PROMPTS.method),
    ("listResources", Operation::List(&RESOURCES), RESOURCES.method),
    ("listResourceTemplates", Operation::List(&TEMPLATES), TEMPLATES.method),
    ("discover", Operation::Discover, method::DISCOVER),
    ("complete", Operation::Plain, "completion/complete"),
    ("listen", Operation::Listen, method::LISTEN),
    ("startTask", Operation::Tool { waits: false }, CALL_TOOL),
    ("awaitTask", Operation::Tool { waits: true }, method::GET_TASK),
    ("getTask", Operation::Plain, method::GET_TASK),
    ("updateTask", Operation::Plain, method::UPDATE_TASK),
    ("cancelTask", Operation::Plain, method::CANCEL_TASK),
    ("answer", Operation::Answer, "answer"),
];

struct Call {
    operation: Operation,
    request: Request,
    resumption: Option<Resumption>,
}

/// Starts the session method `name`. Its params are read now; nothing is sent before the next microtask.
///
/// `answer` takes `{ pending, responses }`, `request` takes `{ method, params }`, and `listen` takes the filter.
pub fn start(scope: &Scope, name: &Js, params: &Js, options: Js) -> Job {
    let known = OPERATIONS.iter().find(|(known, ..)| name.is(known));
    let (operation, method) = known.map_or((Operation::Raw, ""), |&(_, operation, method)| (operation, method));
    let served = match operation {
        Operation::Raw => params.get("method"),
        Operation::Answer => Resumption::method(params).unwrap_or(word(method).clone()),
        _ => word(method).clone(),
    };
    let (options, inherited) = (Options::new(options), Credentials::of(scope));
    let own = inherited.under(&options);
    let job = Job::new(scope, served, options, own.as_ref().unwrap_or(&inherited).clone());
    job.ticket.set_method(&job.method);
    let call = own.and_then(|_| prepare(&job, operation, method, params));
    job.run_then(|job| async move { perform(&job, &call?).await }, conclude);
    job
}

fn prepare(job: &Job, operation: Operation, method: &'static str, params: &Js) -> Result<Call> {
    job.scope.claim_request()?;
    note_trace(job)?;
    let (request, resumption) = match operation {
        Operation::Answer => Resumption::read(job, params).map(|(request, from)| (request, Some(from)))?,
        Operation::Raw => (Request::of_call(job, &job.method.to_rust(), &params.get("params"))?, None),
        Operation::Listen => (Request::of_call(job, method, &Js::with("notifications", params))?, None),
        _ => (Request::of_call(job, method, params)?, None),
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
    let source = job.settings.get(Key::Trace);
    if source.is_present() {
        let given = source.try_apply(NONE, NONE).map_err(|thrown| Kind::Callback.caused("trace threw: %", &thrown))?;
        for key in ["traceparent", "tracestate", "baggage"].into_iter().filter(|key| given.get(key).is_string()) {
            job.history.trace.set(job.history.trace.get().merged(&Js::with(key, &given.get(key))));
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
            let result = converse(job, request, resumption).await?;
            if passed_over(job, request).is_some() {
                return Err(Kind::Protocol.about("this server's revision has no %", &request.method));
            }
            // Only an extension that the caller declared can define another type of result.
            let is_open = !result.has("resultType") || job.settings.get(Key::Capabilities).has("extensions");
            if matches!(call.operation, Operation::Raw) && is_open { Ok(result) } else { complete(result) }
        }
    }
}

fn conclude(job: &Job, outcome: Outcome) -> Outcome {
    // The Rust API keeps a call's job for as long as it has the call.
    job.history.reply_text.set(Js::none());
    listen::unsubscribe(job);
    let outcome = outcome.map_err(|failure| {
        negotiate::doubt(job, &failure);
        if [Kind::Timeout, Kind::Aborted, Kind::Closed, Kind::Callback, Kind::Limit]
            .into_iter()
            .any(|kind| failure.is(kind))
        {
            cancel_request(job, &failure);
            tasks::cancel(job);
        }
        job.publish(&failure).with("taskId", &job.history.task_id.get())
    });
    job.diagnose("end", || {
        let kind = outcome.as_ref().err().map_or(Js::none(), |failure| failure.get("kind"));
        Js::with("durationMs", &Js::from_number(now() - job.clock.started)).and("kind", &kind)
    });
    outcome
}

/// A modern server sees the request's stream close. An older one has to be told.
fn cancel_request(job: &Job, failure: &Failure) {
    let id = job.history.request_id.get();
    // An HTTP+SSE session ends with the scope's stream.
    let Some(link) = job.link().filter(|link| id.is_present() && !(link.is_http_sse() && job.scope.closed())) else {
        return;
    };
    let params = Js::with("requestId", &id).and("reason", &failure.get("kind"));
    tell_as_farewell(job, CANCELLED, Some(link), notification(CANCELLED, &params));
}
