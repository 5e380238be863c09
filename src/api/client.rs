//! A client, and the two ways to bound a session's life.

use super::{Error, Limits, Options, Session, json::to_object, options::millis};
use crate::{error::Failure, host::Js, scope, session};
use serde::Serialize;
use serde_json::json;
use std::{fmt, time::Duration};

/// Settings and plain cached data, with no I/O. Keep one in a `thread_local!` to share them between requests.
#[derive(Clone)]
pub struct Client(scope::Client);

/// The name only: the URL and the options may hold secrets.
impl fmt::Debug for Client {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_tuple("Client").field(&self.0.name().to_rust()).finish()
    }
}

impl Client {
    /// Begins a client for the server at `url`.
    pub fn builder(url: &str) -> ClientBuilder {
        ClientBuilder { options: Options::new().with("url", &Js::text(url)), fault: None }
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
        session::open(&self.0, options.0).map(Session).map_err(Error::new)
    }
}

/// The settings that only a client has.
#[must_use]
pub struct ClientBuilder {
    options: Options,
    fault: Option<Failure>,
}

impl ClientBuilder {
    fn with(self, name: &'static str, value: &Js) -> Self {
        Self { options: self.options.with(name, value), ..self }
    }

    fn with_object(self, name: &'static str, value: &impl Serialize) -> Self {
        match to_object(name, value) {
            Ok(object) => self.with(name, &object),
            Err(failure) => Self { fault: Some(failure), ..self },
        }
    }

    /// The defaults of this client's sessions.
    pub fn options(self, options: Options) -> Self {
        Self { options: self.options.under(options), ..self }
    }

    /// Names the server in errors. The default is the URL's host.
    pub fn name(self, name: &str) -> Self {
        self.with("name", &Js::text(name))
    }

    /// Skips detection, with a revision such as `"2025-11-25"`.
    pub fn protocol(self, revision: &str) -> Self {
        self.with("protocol", &Js::text(revision))
    }

    /// Allows only `"streamable-http"` or only `"sse"`.
    pub fn transport(self, transport: &str) -> Self {
        self.with("transport", &Js::text(transport))
    }

    /// How the client introduces itself.
    pub fn client_info(self, name: &str, version: &str) -> Self {
        self.with_object("clientInfo", &json!({ "name": name, "version": version }))
    }

    /// Declared beside, or in place of, what the handlers declare.
    pub fn capabilities(self, capabilities: &impl Serialize) -> Self {
        self.with_object("capabilities", capabilities)
    }

    /// Further tries of a request that is safe to repeat. The default is 2.
    pub fn retries(self, retries: u32) -> Self {
        self.with("retries", &Js::from_number(retries.into()))
    }

    /// Changes the limits.
    pub fn limits(self, limits: &Limits) -> Self {
        self.with_object("limits", limits)
    }

    /// How long to keep lists and reads from a server that gives no `ttlMs`. By default they are not kept.
    pub fn cache_ttl(self, lifetime: Duration) -> Self {
        self.with("cacheTtl", &millis(lifetime))
    }

    /// Fails with [`Kind::Usage`](crate::Kind::Usage) for a bad URL, header or revision.
    pub fn build(self) -> Result<Client, Error> {
        let client = scope::Client::new(self.options.0).map_err(Error::new)?;
        match self.fault {
            Some(failure) => Err(Error::new(client.unsent(failure))),
            None => Ok(Client(client)),
        }
    }
}
