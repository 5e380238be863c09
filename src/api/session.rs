//! A session's methods, and subscriptions.

use super::{
    Call, CallToolResult, Change, Discovery, Error, Options, ToolList,
    call::Running,
    convert::{from_js, to_js},
};
use crate::{
    host::{Deferred, Js, NONE, Settled, later},
    scope::Scope,
    session::{self, Listener},
};
use serde::Serialize;
use serde_json::Value;

/// One request's conversation with one server. Its calls may run concurrently.
///
/// Where a method has a type parameter, the result is deserialized into it; [`Value`] always fits.
pub struct Session(pub(super) Scope);

impl Session {
    fn call<T>(&self, name: &'static str) -> Call<'_, T> {
        Call::new(&self.0, name, Ok(Js::none()))
    }

    /// With the params `{ [key]: text, [other]: value }`.
    fn call_with<T>(
        &self,
        name: &'static str,
        (key, text): (&'static str, &str),
        other: &'static str,
        value: &impl Serialize,
    ) -> Call<'_, T> {
        Call::new(&self.0, name, to_js(value).map(|value| Js::with(key, &Js::text(text)).and(other, &value)))
    }

    /// The revision in use, and what the server says of itself.
    pub fn discover(&self) -> Call<'_, Discovery> {
        self.call("discover")
    }

    /// Like every list method, returns all pages or fails.
    pub fn list_tools(&self) -> Call<'_, ToolList> {
        self.call("listTools")
    }

    /// Calls a tool, and waits for its task if it has one. `S` is the type of its structured content.
    pub fn call_tool<S>(&self, name: &str, arguments: &impl Serialize) -> Call<'_, CallToolResult<S>> {
        self.call_with("callTool", ("name", name), "arguments", arguments)
    }

    /// `{ resources }`.
    pub fn list_resources<T>(&self) -> Call<'_, T> {
        self.call("listResources")
    }

    /// `{ resourceTemplates }`.
    pub fn list_resource_templates<T>(&self) -> Call<'_, T> {
        self.call("listResourceTemplates")
    }

    /// `{ contents }`.
    pub fn read_resource<T>(&self, uri: &str) -> Call<'_, T> {
        Call::new(&self.0, "readResource", Ok(Js::with("uri", &Js::text(uri))))
    }

    /// `{ prompts }`.
    pub fn list_prompts<T>(&self) -> Call<'_, T> {
        self.call("listPrompts")
    }

    /// `{ description, messages }`.
    pub fn get_prompt<T>(&self, name: &str, arguments: &impl Serialize) -> Call<'_, T> {
        self.call_with("getPrompt", ("name", name), "arguments", arguments)
    }

    /// Calls a tool without waiting for a task: `{ task }` or `{ result }`, as the server decides.
    pub fn start_task<T>(&self, name: &str, arguments: &impl Serialize) -> Call<'_, T> {
        self.call_with("startTask", ("name", name), "arguments", arguments)
    }

    /// Polls a task to its result. Giving up leaves the task running.
    pub fn await_task<S>(&self, task_id: &str) -> Call<'_, CallToolResult<S>> {
        Call::new(&self.0, "awaitTask", Ok(Js::with("taskId", &Js::text(task_id))))
    }

    /// Goes on with the call that a [`Kind::Input`](crate::Kind::Input) error interrupted.
    pub fn answer<T>(&self, pending: &Value, responses: &impl Serialize) -> Call<'_, T> {
        let params =
            to_js(pending).and_then(|pending| Ok(Js::with("pending", &pending).and("responses", &to_js(responses)?)));
        Call::new(&self.0, "answer", params)
    }

    /// Any other method, such as `completion/complete`, `tasks/get` or that of an extension.
    pub fn request<T>(&self, method: &str, params: &impl Serialize) -> Call<'_, T> {
        self.call_with("request", ("method", method), "params", params)
    }

    /// Subscribes with the specification's filter, and returns once the server has accepted it.
    pub async fn listen(&self, filter: &impl Serialize) -> Result<Subscription, Error> {
        let subscription = Subscription(Running::start(&self.0, "listen", to_js(filter), &Options::new())?);
        subscription.0.0.on_end(&later(&subscription.0.0.call_options(), "onEvent", NONE));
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

impl Drop for Session {
    fn drop(&mut self) {
        session::close(&self.0);
    }
}

/// Changes from the server. Dropping it closes the subscription.
pub struct Subscription(Running);

impl Subscription {
    /// The next change, or `None` when the server has ended the subscription.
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
        Listener(self.0.0.0.clone())
    }

    /// Waits for something to happen. False if nothing more will.
    async fn event(&self) -> Result<bool, Error> {
        let job = &self.0.0;
        if !job.is_running() {
            return self.0.outcome().await.map(|_| false);
        }
        let event = Deferred::new();
        job.call_options().set("onEvent", &event.get("resolve"));
        let _ = event.settled().await;
        Ok(true)
    }
}
