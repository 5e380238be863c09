//! A scope: the state of one session, which belongs to one request.

use super::{Client, Job, Link, credentials};
use crate::{
    error::{Kind, Result},
    host::{Js, NONE, Rare},
};

/// How many past tokens and session ids are still kept out of errors.
const MAX_SECRETS: f64 = 64.0;

record! {
    pub struct Scope {
        client: Client,
        /// What errors call the server. A hub gives its own name for it.
        name / set_name: Js,
        /// The client's options under the scope's own. What is derived from them alone may be kept in them.
        options / set_options: Js,
        /// The set of running jobs.
        jobs / set_jobs: Js,
        closed / set_closed: bool,
        /// The promise of the clean-up, if there was any to do.
        closing / set_closing: Js,
        /// The session with an older server, once its handshake is done.
        link / set_link: Option<Link>,
        handshake / set_handshake: Option<Job>,
        /// The list that tool calls wait for before they can validate.
        listing / set_listing: Option<Job>,
        /// The latest request for a token.
        grant / set_grant: Option<Job>,
        /// The headers that a provider signed last.
        signed / set_signed: Js,
        /// The server's latest `DPoP-Nonce`.
        nonce / set_nonce: Js,
        /// Notes on the tools that this session listed.
        tools / set_tools: Rare,
        last_id / set_last_id: f64 = "lastId",
        /// Keeps the ids of a resumed scope apart from those of every other.
        id_prefix / set_id_prefix: Rare = "idPrefix",
        /// Tokens and session ids.
        secrets / set_secrets: Rare,
        /// The set of writes to the cache store that are under way.
        writes / set_writes: Js,
        request_marker / set_request_marker: Rare = "marker",
    }
}

impl Scope {
    /// `options.auth` is `null` where the caller wrote `auth: undefined`.
    pub fn new(client: &Client, options: &Js) -> Result<Self> {
        if options.get("auth").is_null() && credentials::has_any(client) {
            return Err(Kind::Usage.because("auth is undefined, and would fall back to the client's credentials"));
        }
        let scope = Self(Js::record().and("client", client));
        scope.set_options(&if options.is_absent() { client.defaults() } else { client.options().merged(options) });
        scope.set_name(&scope.option("name").or(&client.name()));
        scope.set_jobs(&Js::set_of(NONE));
        credentials::layer(&scope, client, options)?;
        Ok(scope)
    }

    pub fn option(&self, name: &'static str) -> Js {
        self.rare2("options", name)
    }

    pub fn job_count(&self) -> f64 {
        self.jobs().number("size", 0.0)
    }

    pub fn next_id(&self) -> Js {
        let (count, prefix) = (self.last_id() + 1.0, self.id_prefix());
        self.set_last_id(count);
        if prefix.is_present() { prefix.plus(&Js::from_number(count)) } else { Js::from_number(count) }
    }

    pub fn keep_secret(&self, secret: &Js) {
        let secrets = self.secrets().or(&Js::array());
        secrets.push(secret);
        if secrets.len() > MAX_SECRETS {
            secrets.call0("shift");
        }
        self.set_secrets(&secrets);
    }

    /// In Workers, binds the scope to the request of its first call, and refuses any other.
    ///
    /// The runtime has no name for the current request. But reading a WebSocket's state throws in any request except
    /// the one that made it, and making a pair opens no connection.
    pub fn claim_request(&self) -> Result<()> {
        if self.is_foreign() {
            return Err(Kind::Usage.because("this session belongs to another request; share the client, not a session"));
        }
        let class = Js::global("WebSocketPair");
        if class.is_present() && self.request_marker().is_absent() {
            self.set_request_marker(&Js::global("Reflect").call2("construct", &class, &Js::array()).get("0"));
        }
        Ok(())
    }

    pub fn is_foreign(&self) -> bool {
        let marker = self.request_marker();
        marker.is_present() && !marker.has("readyState")
    }
}
