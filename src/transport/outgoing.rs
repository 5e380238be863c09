//! An HTTP request as the protocol wants it, before credentials are added.

use crate::{
    host::{Js, word},
    scope::{Job, Link},
    wire::{
        header::{PROTOCOL_VERSION, SESSION_ID},
        revision::MODERN,
    },
};

pub struct Outgoing {
    pub verb: &'static str,
    pub url: Js,
    pub headers: Js,
    pub body: Js,
    /// The JSON-RPC id, if it is a request.
    pub id: Js,
    /// It is the request that the caller asked for, so `mayHaveRun` speaks of it.
    pub is_the_call: bool,
}

impl Outgoing {
    /// With no link it has the modern form.
    pub fn new(job: &Job, link: Option<&Link>, verb: &'static str) -> Self {
        let accept = if verb == "GET" { "text/event-stream" } else { "application/json, text/event-stream" };
        let headers = Js::with("accept", word(accept));
        let (headers, url) = match link {
            Some(link) => {
                (headers.and(PROTOCOL_VERSION, &link.revision()).and(SESSION_ID, &link.session_id()), link.endpoint())
            }
            None => (headers.and(PROTOCOL_VERSION, word(MODERN)), Js::none()),
        };
        let url = if url.is_present() { url } else { job.client.href() };
        Self { verb, url, headers, body: Js::none(), id: Js::none(), is_the_call: false }
    }

    pub fn post(job: &Job, link: Option<&Link>, body: Js) -> Self {
        let mut outgoing = Self::new(job, link, "POST");
        outgoing.headers.set("content-type", word("application/json"));
        outgoing.body = body;
        outgoing
    }
}
