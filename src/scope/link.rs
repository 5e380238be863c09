//! A link: what the handshake with an older server established.

use super::{Credentials, Ticket};
use crate::host::{Deferred, Js, Rare};

record! {
    pub struct Link {
        /// Absent until the server has answered `initialize`.
        revision / set_revision: Js,
        /// Absent if the server keeps no sessions.
        session_id / set_session_id: Rare = "sessionId",
        /// The result of `initialize`.
        greeting / set_greeting: Js,
        /// Where POSTs go, under HTTP+SSE only.
        endpoint / set_endpoint: Rare,
        stream / set_stream: Option<Stream>,
        /// The server has refused the GET stream.
        streamless / set_streamless: bool,
        /// Maps the id of each request in flight to its inbox, once there is a GET stream.
        inboxes / set_inboxes: Js,
        /// The set of tickets of `listen` jobs, once there is one.
        listeners / set_listeners: Js,
        /// It came from a handle, so it must not be replaced by an empty one.
        resumed / set_resumed: bool,
        /// It went into a handle, so it must not be ended.
        detached / set_detached: bool,
    }
}

record! {
    /// A link's GET stream.
    pub struct Stream {
        /// The job that reads it.
        reader / set_reader: Ticket,
        /// Resolved when the stream is first open, or has failed for good.
        opening / set_opening: Deferred,
        /// An attempt to open it has failed.
        faltered / set_faltered: bool,
        /// A call has already waited for it to open.
        awaited / set_awaited: bool,
    }
}

impl Link {
    /// The link's own requests carry `credentials`.
    pub fn new(credentials: &Credentials) -> Self {
        Self(credentials.kept_in(Js::object()))
    }

    /// The server's.
    pub fn capabilities(&self) -> Js {
        self.greeting().get("capabilities")
    }

    pub fn is_http_sse(&self) -> bool {
        self.has("endpoint")
    }
}
