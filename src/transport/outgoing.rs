//! An HTTP request as the protocol wants it, before credentials are added.

use crate::{
    host::{Js, NONE, word},
    scope::{Job, Link},
    wire::{
        header::{PROTOCOL_VERSION, SESSION_ID},
        revision::MODERN,
    },
};

#[derive(Default)]
pub struct Outgoing {
    pub verb: &'static str,
    pub url: Js,
    pub body: Js,
    /// The JSON-RPC id, if it is a request.
    pub id: Js,
    /// It is the request that the caller asked for, so `mayHaveRun` speaks of it.
    pub is_the_call: bool,

    // The values of headers, each of which may be absent.
    revision: Js,
    session_id: Js,
    pub method: Js,
    pub name: Js,
    pub last_event_id: Js,
    /// An object of `Mcp-Param-*` headers.
    pub mirrored: Js,
}

impl Outgoing {
    /// With no link it has the modern form.
    pub fn new(job: &Job, link: Option<&Link>, verb: &'static str) -> Self {
        let mut outgoing = Self { verb, ..Self::default() };
        match link {
            Some(link) => {
                (outgoing.revision, outgoing.session_id, outgoing.url) =
                    (link.revision(), link.session_id(), link.endpoint())
            }
            None => outgoing.revision = word(MODERN).clone(),
        }
        if outgoing.url.is_absent() {
            outgoing.url = job.client.href();
        }
        outgoing
    }

    pub fn post(job: &Job, link: Option<&Link>, body: Js) -> Self {
        let mut outgoing = Self::new(job, link, "POST");
        outgoing.body = body;
        outgoing
    }

    /// A new object each time, since a supplied `fetch` may change it.
    pub fn headers_over(&self, credentials: &Js) -> Js {
        let accept = if self.verb == "GET" { "text/event-stream" } else { "application/json, text/event-stream" };
        credentials
            .merged(&self.mirrored)
            .and("accept", word(accept))
            .and("content-type", if self.verb == "POST" { word("application/json") } else { NONE })
            .and(PROTOCOL_VERSION, &self.revision)
            .and(SESSION_ID, &self.session_id)
            .and("mcp-method", &self.method)
            .and("mcp-name", &self.name)
            .and("last-event-id", &self.last_event_id)
    }
}
