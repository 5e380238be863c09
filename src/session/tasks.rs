//! Waits for a task: the extension of 2026-07-28, and the experimental form of 2025-11-25.

use super::{input, request::Request, send::fetch};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, sleep, word},
    scope::{Job, Outcome},
    wire::method::{CANCEL_TASK, GET_TASK, UPDATE_TASK},
};

const DEFAULT_POLL_MS: f64 = 1000.0;
const MIN_POLL_MS: f64 = 20.0;

/// The task in the result of a tool call, if there is one.
pub fn created(job: &Job, result: &Js) -> Option<Js> {
    if job.link().is_some() {
        Some(result.get("task")).filter(|task| task.has("taskId") && !result.has("content"))
    } else {
        result.says("resultType", "task").then(|| result.clone())
    }
}

/// Polls from `task`, its last known state, to its result. `given` answers `task.inputRequests`.
pub async fn wait(job: &Job, request: &Request, mut task: Js, mut given: Js) -> Outcome {
    let id = task.get("taskId");
    if !id.is_string() {
        return Err(Kind::Protocol.because("a task has no id"));
    }
    job.history.task_id.set(id.clone());
    let (params, answered) = (Js::with("taskId", &id), Js::set_of(NONE));
    let mut is_polled = false;
    let continues_modern = task.has("resultType") || given.is_present();
    let about = |method, params: &Js| Request { continues_modern, ..Request::of(method, params) };
    loop {
        let status = task.get("status");
        let is_working = status.is("working");
        let mut method = GET_TASK;
        if job.link().is_some() && status.is_present() && !is_working {
            // It blocks until the end, and carries the server's requests on its stream.
            method = "tasks/result";
        } else if let Some(outcome) = ending(&task, is_polled) {
            job.history.owns_task.set(false);
            return outcome;
        } else {
            let requests = unanswered(&task.get("inputRequests"), &answered);
            if requests.is_present() {
                let responses = input::gather(job, request, &requests, &given, &params).await?;
                given = Js::none();
                job.set_may_have_run(true);
                fetch(job, &about(UPDATE_TASK, &params.merged(&Js::with("inputResponses", &responses)))).await?;
            } else if is_working || is_polled {
                let _pause = job.pause();
                sleep(task.number("pollIntervalMs", task.number("pollInterval", DEFAULT_POLL_MS)).max(MIN_POLL_MS))
                    .await;
            }
        }
        task = fetch(job, &about(method, &params)).await?;
        if method != GET_TASK {
            return Ok(task);
        }
        is_polled = true;
    }
}

/// A new task may already be over, but only a poll is sure to carry its result.
fn ending(task: &Js, is_polled: bool) -> Option<Result<Js>> {
    let status = task.get("status");
    if status.is("completed") && (is_polled || task.has("result")) {
        Some(Ok(task.get("result")))
    } else if status.is("failed") && task.has("error") {
        Some(Err(Failure::rpc(&task.get("error"))))
    } else if status.is("cancelled") || (status.is("failed") && is_polled) {
        Some(Err(Kind::Rpc.about_both(
            "the task ended as %: %",
            &status,
            &task.get("statusMessage").or(word("no reason given")),
        )))
    } else if is_polled && !status.is("working") && !status.is("input_required") {
        Some(Err(Kind::Protocol.about("a task has the unknown status %", &status)))
    } else {
        None
    }
}

/// Polls repeat a request until its answer has taken effect. Absent if all were seen before.
fn unanswered(requests: &Js, answered: &Js) -> Js {
    let mut fresh = Js::none();
    for key in requests.keys().filter(|key| !answered.contains(key)) {
        answered.call1("add", &key);
        fresh = fresh.or(&Js::dictionary());
        fresh.put(&key, &requests.at(&key));
    }
    fresh
}

/// Cancels the task of a call that gave up.
pub fn cancel(job: &Job) {
    let task_id = job.history.task_id.get();
    if job.history.owns_task.get() && task_id.is_present() {
        let params = Js::with("taskId", &task_id);
        let request = Request { continues_modern: job.link().is_none(), ..Request::of(CANCEL_TASK, &params) };
        job.farewell(CANCEL_TASK).run(|job| async move { fetch(&job, &request).await });
    }
}
