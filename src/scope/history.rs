//! What a job has sent and heard so far. The session writes it, and reads it to decide what comes next.

use super::{Link, var::Var};
use crate::host::Js;
use core::cell::Cell;

#[derive(Default)]
pub struct History {
    pub(super) may_have_run: Cell<bool>,
    /// The token, and any signed headers, of its latest request.
    pub token: Var<Js>,
    pub signed: Var<Js>,
    /// W3C trace context for `_meta`.
    pub trace: Var<Js>,
    /// The link that its latest request was routed to. With none, that had the modern form.
    pub link: Var<Option<Link>>,
    /// The id of its request that has no response yet.
    pub request_id: Var<Js>,
    /// `{ error, during }`: an error under an id that was not its request's. If nothing else comes, that was the response.
    pub stray: Var<Js>,
    /// The JSON text of its latest response.
    pub reply_text: Var<Js>,
    /// It has tried a handshake on nothing but a guess, which it does once.
    pub has_guessed: Cell<bool>,
    pub input_rounds: Cell<u32>,
    /// The task that it waits for.
    pub task_id: Var<Js>,
    /// It began that task, and no caller has the id yet.
    pub owns_task: Cell<bool>,
    /// How many requests of the server wait for its answer.
    pub unanswered: Cell<u32>,
    /// The id of the server's request that it answers.
    pub answered_id: Var<Js>,
}
