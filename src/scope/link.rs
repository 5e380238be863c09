//! A link: what the handshake with an older server established.

use super::{Job, credentials};
use crate::host::{Js, NONE, Rare};

record! {
    pub struct Link {
        /// Absent until the server has answered `initialize`.
        revision / set_revision: Js,
        /// Absent if the server keeps no sessions.
        session_id / set_session_id: Js = "sessionId",
        /// The result of `initialize`.
        greeting / set_greeting: Js,
        /// Where POSTs go, under HTTP+SSE only.
        endpoint / set_endpoint: Rare,
        /// The job that reads the GET stream.
        stream / set_stream: Option<Job>,
        /// The server has refused the GET stream.
        streamless / set_streamless: bool,
        /// Maps the id of each request in flight to its inbox, while there is a GET stream.
        inboxes / set_inboxes: Js,
        /// The set of `listen` jobs.
        listeners / set_listeners: Js,
        /// It came from a handle, so it must not be replaced by an empty one.
        resumed / set_resumed: bool,
        /// It went into a handle, so it must not be ended.
        detached / set_detached: bool,
    }
}

impl Link {
    /// The link's own requests carry the credentials of `opener`, a job or a scope.
    pub fn new(opener: &Js) -> Self {
        let link = Self(Js::with("headers", &opener.get("headers")).and("auth", &opener.get("auth")));
        link.set_inboxes(&Js::map());
        link.set_listeners(&Js::set_of(NONE));
        link
    }

    /// With the scope's credentials, unless only the call that began the handshake has any.
    pub fn opened_by(job: &Job) -> Self {
        let scope = job.scope();
        Self::new(if !job.holds("headers", &scope.get("headers")) && !credentials::has_any(&scope) {
            job
        } else {
            &scope
        })
    }

    pub fn is_http_sse(&self) -> bool {
        self.endpoint().is_present()
    }
}
