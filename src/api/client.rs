//! A client, and the two ways to bound a session's life.

use super::{
    Error, Limits, Options, Session,
    convert::{millis, to_js},
};
use crate::{host::Js, scope, session};
use serde::Serialize;
use serde_json::{Value, json};
use std::time::Duration;

/// Settings and plain cached data, with no I/O. Keep one in a `thread_local!` to share them between requests.
#[derive(Clone)]
pub struct Client(scope::Client);

impl Client {
    /// Begins a client for the server at `url`.
    pub fn builder(url: &str) -> ClientBuilder {
        ClientBuilder(Options::new().with("url", &Js::text(url)))
    }

    /// Runs `body` in a session that ends, and is cleaned up, when `body` does.
    pub async fn session<T, E: From<Error>>(
        &self,
        options: Options,
        body: impl AsyncFnOnce(&Session) -> Result<T, E>,
    ) -> Result<T, E> {
        let session = self.open(options)?;
        let outcome = body(&session).await;
        session.close().await;
        outcome
    }

    /// A session that ends with [`Session::close`], or when it is dropped. There is no I/O until its first call.
    pub fn open(&self, options: Options) -> Result<Session, Error> {
        session::open(&self.0, &options.0).map(Session).map_err(Error::new)
    }
}

/// The settings that only a client has.
#[must_use]
pub struct ClientBuilder(Options);

impl ClientBuilder {
    fn with(self, name: &'static str, value: &(impl Serialize + ?Sized)) -> Self {
        Self(self.0.with(name, &to_js(value).unwrap_or(Js::none())))
    }

    /// The defaults of this client's sessions.
    pub fn options(self, options: Options) -> Self {
        Self(self.0.under(options))
    }

    /// Names the server in errors. The default is the URL's host.
    pub fn name(self, name: &str) -> Self {
        self.with("name", name)
    }

    /// Skips detection, with a revision such as `"2025-11-25"`.
    pub fn protocol(self, revision: &str) -> Self {
        self.with("protocol", revision)
    }

    /// Allows only `"streamable-http"` or only `"sse"`.
    pub fn transport(self, transport: &str) -> Self {
        self.with("transport", transport)
    }

    /// How the client introduces itself.
    pub fn client_info(self, name: &str, version: &str) -> Self {
        self.with("clientInfo", &json!({ "name": name, "version": version }))
    }

    /// Declared beside, or in place of, what the handlers declare.
    pub fn capabilities(self, capabilities: &Value) -> Self {
        self.with("capabilities", capabilities)
    }

    /// Further tries of a request that is safe to repeat. The default is 2.
    pub fn retries(self, retries: u32) -> Self {
        self.with("retries", &retries)
    }

    /// Changes the limits.
    pub fn limits(self, limits: &Limits) -> Self {
        self.with("limits", limits)
    }

    /// How long to keep lists and reads from a server that gives no `ttlMs`. By default they are not kept.
    pub fn cache_ttl(self, lifetime: Duration) -> Self {
        Self(self.0.with("cacheTtl", &millis(lifetime)))
    }

    /// Fails with [`Kind::Usage`](crate::Kind::Usage) for a bad URL, header or revision.
    pub fn build(self) -> Result<Client, Error> {
        scope::Client::new(&self.0.0).map(Client).map_err(Error::new)
    }
}
