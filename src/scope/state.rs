//! A scope: the state of one session, which belongs to one request.

use super::{Client, Credentials, Key, Link, Options, Ticket};
use crate::{
    error::{Kind, Result},
    host::{Js, Rare, RequestMarker},
};

/// How many past tokens and session ids are still kept out of errors.
const MAX_SECRETS: f64 = 64.0;

record! {
    pub struct Scope {
        client: Client,
        /// The client's options under the scope's own.
        options / set_options: Js,
        /// The newest of its running jobs, from which the roster leads to the others.
        latest / set_latest: Option<Ticket>,
        closed / set_closed: bool,
        /// The promise of the clean-up, if there was any to do.
        closing / set_closing: Js,
        /// The session with an older server, once its handshake is done.
        link / set_link: Option<Link>,
        handshake / set_handshake: Option<Ticket>,
        /// The list that tool calls wait for before they can validate.
        listing / set_listing: Option<Ticket>,
        /// The latest request for a token.
        grant / set_grant: Js,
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
        request_marker / set_request_marker: Option<RequestMarker> = "marker",
    }
}

impl Scope {
    /// `options.auth` is `null` where the caller wrote `auth: undefined`.
    pub fn new(client: &Client, options: &Options) -> Result<Self> {
        let (inherited, own) = (Credentials::of(client), options.values());
        if !options.has(Key::Auth) && own.get("auth").is_null() && inherited.identify_anyone() {
            return Err(Kind::Usage.because("auth is undefined, and would fall back to the client's credentials"));
        }
        let scope = Self(inherited.under(options)?.kept_in(Js::record().and("client", client)));
        scope.set_options(&if own.is_absent() { client.options() } else { client.options().merged(own) });
        Ok(scope)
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
    pub fn claim_request(&self) -> Result<()> {
        match self.request_marker() {
            None => RequestMarker::of_current().iter().for_each(|marker| self.set_request_marker(Some(marker))),
            Some(marker) if marker.is_current() || self.closed() => {}
            _ => {
                return Err(
                    Kind::Usage.because("this session belongs to another request; share the client, not a session")
                );
            }
        }
        Ok(())
    }

    pub fn is_foreign(&self) -> bool {
        self.request_marker().is_some_and(|marker| !marker.is_current())
    }
}
