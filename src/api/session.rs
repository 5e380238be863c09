//! A session's methods, and subscriptions.

use super::{
    Call, CallToolResult, Change, Discovery, Error, GetPromptResult, Options, PromptList, ReadResourceResult,
    ResourceList, ResourceTemplateList, Started, Task, ToolList,
    call::Running,
    json::{from_js, to_js, to_object},
};
use crate::{
    host::{Deferred, Js, NONE, Settled, later},
    scope::Scope,
    session::{self, Listener},
};
use serde::Serialize;
use serde_json::Value;
use std::fmt;

/// One request's conversation with one server. Its calls may run concurrently.
///
/// Arguments and params are anything that serializes to an object, or `&()` for none.
/// [`Call::parse`] gives any result a type of your own.
pub struct Session(pub(super) Scope);

impl fmt::Debug for Session {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Session").field(&self.0.client().name().to_rust()).finish()
    }
}

impl Session {
    fn call<T>(&self, name: &'static str, params: Js) -> Call<'_, T> {
        Call::new(&self.0, name, Ok(params))
    }

    /// With `value` as the member `key` of `params`.
    fn call_with<T>(&self, name: &'static str, params: Js, key: &'static str, value: &impl Serialize) -> Call<'_, T> {
        Call::new(&self.0, name, to_object(key, value).map(|value| params.and(key, &value)))
    }

    /// The revision in use, and what the server says of itself.
    pub fn discover(&self) -> Call<'_, Discovery> {
        self.call("discover", Js::none())
    }

    /// Like every list method, returns all pages or fails.
    pub fn list_tools(&self) -> Call<'_, ToolList> {
        self.call("listTools", Js::none())
    }

    /// Calls a tool, and waits for its task if it has one. See [`Call::structured`] for a typed result.
    ///
    /// It is never sent twice, unless the server provably did not run it or the call is [`Call::safe_to_repeat`].
    pub fn call_tool(&self, name: &str, arguments: &impl Serialize) -> Call<'_, CallToolResult> {
        self.call_with("callTool", member("name", name), "arguments", arguments)
    }

    /// All of the server's resources.
    pub fn list_resources(&self) -> Call<'_, ResourceList> {
        self.call("listResources", Js::none())
    }

    /// All of the server's resource templates.
    pub fn list_resource_templates(&self) -> Call<'_, ResourceTemplateList> {
        self.call("listResourceTemplates", Js::none())
    }

    /// The contents of one resource.
    pub fn read_resource(&self, uri: &str) -> Call<'_, ReadResourceResult> {
        self.call("readResource", member("uri", uri))
    }

    /// All of the server's prompts.
    pub fn list_prompts(&self) -> Call<'_, PromptList> {
        self.call("listPrompts", Js::none())
    }

    /// The messages of one prompt.
    pub fn get_prompt(&self, name: &str, arguments: &impl Serialize) -> Call<'_, GetPromptResult> {
        self.call_with("getPrompt", member("name", name), "arguments", arguments)
    }

    /// Calls a tool without waiting for a task. The server decides whether there is one.
    pub fn start_task(&self, name: &str, arguments: &impl Serialize) -> Call<'_, Started> {
        self.call_with("startTask", member("name", name), "arguments", arguments)
    }

    /// The state of a task now.
    pub fn get_task(&self, task_id: &str) -> Call<'_, Task> {
        self.call("getTask", member("taskId", task_id))
    }

    /// Answers a task's [`input_requests`](Task::input_requests), under their keys.
    pub fn update_task(&self, task_id: &str, responses: &impl Serialize) -> Call<'_, Value> {
        self.call_with("updateTask", member("taskId", task_id), "inputResponses", responses)
    }

    /// Asks the server to stop a task.
    pub fn cancel_task(&self, task_id: &str) -> Call<'_, Value> {
        self.call("cancelTask", member("taskId", task_id))
    }

    /// Polls a task to its result. Giving up leaves the task running.
    pub fn await_task(&self, task_id: &str) -> Call<'_, CallToolResult> {
        self.call("awaitTask", member("taskId", task_id))
    }

    /// Goes on with the call that a [`Kind::Input`](crate::Kind::Input) error interrupted. Handlers answer what
    /// `responses` leaves out. If that was no tool call, name its result with [`Call::parse`].
    pub fn answer(&self, pending: &Value, responses: &impl Serialize) -> Call<'_, CallToolResult> {
        match to_js(pending) {
            Ok(pending) => self.call_with("answer", Js::with("pending", &pending), "responses", responses),
            failure => Call::new(&self.0, "answer", failure),
        }
    }

    /// Any other method, such as `completion/complete` or that of an extension.
    pub fn request(&self, method: &str, params: &impl Serialize) -> Call<'_, Value> {
        self.call_with("request", member("method", method), "params", params)
    }

    /// Subscribes with the specification's filter, and returns once the server has accepted it.
    pub async fn listen(&self, filter: &impl Serialize) -> Result<Subscription, Error> {
        let subscription =
            Subscription(Running::start(&self.0, "listen", to_object("filter", filter), &Options::new())?);
        subscription.0.0.ticket.on_end(&later(&subscription.listener(), "onEvent", NONE));
        while !subscription.listener().accepted() && subscription.event().await? {}
        Ok(subscription)
    }

    /// Ends the session here but keeps the server's, for [`Options::resume`]. The handle holds no token.
    pub async fn detach(self) -> Result<Value, Error> {
        let handle = session::detach(&self.0).map_err(Error::new);
        self.close().await;
        Ok(from_js(&handle?).unwrap_or_default())
    }

    /// Ends the session, and waits up to a second for its clean-up.
    pub async fn close(self) {
        let closing = session::close(&self.0);
        if closing.is_present() {
            let _ = Settled::new(&closing).await;
        }
    }
}

fn member(key: &'static str, text: &str) -> Js {
    Js::with(key, &Js::text(text))
}

impl Drop for Session {
    fn drop(&mut self) {
        session::close(&self.0);
    }
}

/// Changes from the server. Dropping it closes the subscription.
pub struct Subscription(Running);

impl fmt::Debug for Subscription {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Subscription").finish_non_exhaustive()
    }
}

impl Subscription {
    /// The next change, or `None` when the server has ended the subscription. Dropping this future loses nothing.
    pub async fn next(&mut self) -> Result<Option<Change>, Error> {
        loop {
            let change = self.listener().take();
            if change.is_present() {
                return self.0.typed(&change).map(Some);
            }
            if !self.event().await? {
                return Ok(None);
            }
        }
    }

    fn listener(&self) -> Listener {
        Listener::of(&self.0.0)
    }

    /// Waits for something to happen. False if nothing more will.
    async fn event(&self) -> Result<bool, Error> {
        if !self.0.0.ticket.is_live() || self.listener().is_absent() {
            return self.0.outcome().await.map(|_| false);
        }
        let event = Deferred::new();
        self.listener().set("onEvent", &event.get("resolve"));
        let _ = event.settled().await;
        Ok(true)
    }
}
