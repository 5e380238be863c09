//! One call: its options, and the future that runs it.

use super::{
    CallToolResult, Error, Options, Progress,
    closure::callback,
    json::{from_js, to_object},
};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, Settled, word},
    scope::{Job, Scope},
    session,
};
use serde::{Serialize, de::DeserializeOwned};
use std::{future::IntoFuture, marker::PhantomData, pin::Pin, time::Duration};

/// A call that starts when it is awaited. Dropping its future cancels it, and tells the server.
#[must_use = "a call does nothing until it is awaited"]
pub struct Call<'session, T> {
    scope: &'session Scope,
    name: &'static str,
    params: Result<Js>,
    options: Options,
    result: PhantomData<T>,
}

impl<'session, T> Call<'session, T> {
    pub(super) fn new(scope: &'session Scope, name: &'static str, params: Result<Js>) -> Self {
        Self { scope, name, params, options: Options::new(), result: PhantomData }
    }

    fn with(self, change: impl FnOnce(Options) -> Options) -> Self {
        Self { options: change(self.options), ..self }
    }

    /// Deserializes the result into a type of yours. One that does not fit fails with [`Kind::Validation`].
    pub fn parse<U>(self) -> Call<'session, U> {
        Call { scope: self.scope, name: self.name, params: self.params, options: self.options, result: PhantomData }
    }

    /// How long this call may go without a response or progress.
    pub fn timeout(self, timeout: Duration) -> Self {
        self.with(|options| options.timeout(timeout))
    }

    /// How long this call may take in all.
    pub fn max_total_timeout(self, timeout: Duration) -> Self {
        self.with(|options| options.max_total_timeout(timeout))
    }

    /// Adds a header, over the session's.
    pub fn header(self, name: &str, value: &str) -> Self {
        self.with(|options| options.header(name, value))
    }

    /// Takes the server's progress reports.
    pub fn on_progress(self, take: impl FnMut(Progress) + 'static) -> Self {
        self.with(|options| options.with("onProgress", &callback(take)))
    }

    /// Merged into the request's `_meta`.
    pub fn meta(self, meta: &impl Serialize) -> Self {
        match to_object("meta", meta) {
            Ok(meta) => self.with(|options| options.with("_meta", &meta)),
            Err(failure) => Self { params: Err(failure), ..self },
        }
    }

    /// Your word that running this request twice does no harm, so that it is retried like a read.
    pub fn safe_to_repeat(self) -> Self {
        self.with(|options| options.with("safeToRepeat", Js::from_bool(true)))
    }

    /// Asks the server even when the cache has a fresh answer.
    pub fn bypass_cache(self) -> Self {
        self.with(|options| options.with("cache", Js::from_bool(false)))
    }

    /// On 2026 servers, fails with [`Kind::Input`] in place of asking the elicitation handler.
    pub fn defer_input(self) -> Self {
        self.with(|options| options.with("deferInput", Js::from_bool(true)))
    }
}

impl<'session> Call<'session, CallToolResult> {
    /// Deserializes the tool's structured content into `S`. Content that does not fit fails with
    /// [`Kind::Validation`], unless the tool itself failed: then it is left out.
    pub fn structured<S>(self) -> Call<'session, CallToolResult<S>> {
        self.parse()
    }
}

impl<'session, T: DeserializeOwned + 'session> IntoFuture for Call<'session, T> {
    type Output = core::result::Result<T, Error>;
    type IntoFuture = Pin<Box<dyn Future<Output = Self::Output> + 'session>>;

    fn into_future(self) -> Self::IntoFuture {
        Box::pin(async move {
            let running = Running::start(self.scope, self.name, self.params, &self.options)?;
            running.typed(&running.outcome().await?)
        })
    }
}

/// A job that is stopped on drop.
pub(super) struct Running(pub Job);

impl Running {
    pub fn start(
        scope: &Scope,
        name: &'static str,
        params: Result<Js>,
        options: &Options,
    ) -> core::result::Result<Self, Error> {
        let params = params.map_err(|failure| Error::new(scope.client().unsent(failure)))?;
        Ok(Self(session::start(scope, word(name), &params, options.0.clone())))
    }

    pub async fn outcome(&self) -> core::result::Result<Js, Error> {
        Settled::new(&self.0.ticket.outcome()).await.map_err(|failure| Error::new(Failure(failure)))
    }

    pub fn typed<T: DeserializeOwned>(&self, value: &Js) -> core::result::Result<T, Error> {
        // A tool's failure need not have the shape of its success.
        let without_content = |error| {
            let bare = value.get("isError").is_true().then(|| value.merged(NONE));
            bare.inspect(|bare| drop(bare.take("structuredContent"))).and_then(|bare| from_js(&bare).ok()).ok_or(error)
        };
        from_js(value).or_else(without_content).map_err(|error| {
            let failure =
                Kind::Validation.about("the result does not fit its Rust type: %", &Js::text(&error.to_string()));
            Error::new(self.0.publish(&failure.with("result", value)))
        })
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if self.0.ticket.is_live() {
            self.0.stop(&Kind::Aborted.because("the call was dropped"));
        }
    }
}
