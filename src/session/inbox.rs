//! Hands messages from an older server's shared stream to the call that they belong to.
//!
//! The call acts on them in its own task, so that its callbacks run in its caller's async context.

use crate::{
    error::{Failure, Result},
    host::{Deferred, Js, NONE, Undo},
    scope::{Job, Link, Ticket},
    wire::envelope::{Envelope, classify},
};

record! {
    struct Inbox {
        ticket: Ticket,
        /// `{ message, text }` or `{ failure }`.
        queue / set_queue: Js,
        bell / set_bell: Deferred,
    }
}

impl Inbox {
    fn deliver(&self, item: &Js) {
        self.queue().push(item);
        self.bell().resolve(NONE);
    }
}

/// An inbox that is among those of its link for as long as this lives.
pub struct OpenInbox {
    inbox: Inbox,
    _unregister: Undo,
}

impl OpenInbox {
    /// `None` if the link has no shared stream.
    pub fn open(job: &Job, link: &Link, id: &Js) -> Option<Self> {
        link.stream()?;
        let (inbox, inboxes, key) =
            (Inbox(Js::with("ticket", &job.ticket).and("queue", &Js::array())), link.inboxes(), id.shown());
        inboxes.call2("set", &key, &inbox);
        Some(Self { inbox, _unregister: Undo::new(&inboxes, "delete", &key) })
    }

    /// Waits for `{ message, text }` items, or for the stream's end.
    pub async fn next(&self) -> impl Iterator<Item = Result<Js>> + use<> {
        let inbox = &self.inbox;
        if inbox.queue().len() == 0.0 {
            let bell = Deferred::new();
            inbox.set_bell(&bell);
            let _ = bell.settled().await;
        }
        let items = inbox.queue().items();
        inbox.set_queue(&Js::array());
        items.map(|item| if item.has("failure") { Err(Failure(item.get("failure")).copy()) } else { Ok(item) })
    }
}

/// Whether a call took `message`.
pub fn route(link: &Link, message: &Js, text: &Js) -> bool {
    let (inboxes, envelope) = (link.inboxes(), classify(message));
    let key = match envelope {
        Envelope::Result | Envelope::Error if message.has("id") => message.get("id").shown(),
        Envelope::Notification if message.get2("params", "progressToken").is_present() => {
            message.get2("params", "progressToken").shown()
        }
        // These name no call. With one call in flight they are taken to be its own.
        Envelope::Error if !link.is_http_sse() => return false,
        Envelope::Request | Envelope::Error if inboxes.number("size", 0.0) == 1.0 => inboxes.first_key(),
        _ => return false,
    };
    let inbox = Inbox(inboxes.call1("get", &key));
    if inbox.is_present() {
        inbox.deliver(&Js::with("message", message).and("text", text));
    }
    if matches!(envelope, Envelope::Result | Envelope::Error) {
        inboxes.call1("delete", &key);
    }
    inbox.is_present()
}

pub fn fail_all(link: &Link, failure: &Failure) {
    link.inboxes().call0("values").items().for_each(|inbox| Inbox(inbox).deliver(&Js::with("failure", failure)));
}

/// The jobs that wait for a response over `link`.
pub fn waiting(link: &Link) -> impl Iterator<Item = Job> {
    link.inboxes().call0("values").items().filter_map(|inbox| Inbox(inbox).ticket().job())
}
