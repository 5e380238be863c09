//! Hands messages from an older server's shared stream to the call that they belong to.
//!
//! The call acts on them in its own task, so that its callbacks run in its caller's async context.

use super::inbound;
use crate::{
    error::Failure,
    host::{Deferred, Js, NONE, Undo},
    scope::{Job, Link, Outcome},
    wire::envelope::{Envelope, classify},
};

record! {
    struct Mailbox {
        job: Job,
        /// `{ message, text }` or `{ failure }`.
        queue / set_queue: Js,
        bell / set_bell: Deferred,
    }
}

impl Mailbox {
    fn deliver(&self, item: &Js) {
        self.queue().push(item);
        self.bell().resolve(NONE);
    }
}

pub struct Inbox {
    mailbox: Mailbox,
    _unregister: Undo,
}

impl Inbox {
    /// `None` if the link has no shared stream.
    pub fn open(job: &Job, link: &Link, id: &Js) -> Option<Self> {
        link.stream()?;
        let (mailbox, inboxes, key) =
            (Mailbox(Js::with("job", job).and("queue", &Js::array())), link.inboxes(), id.shown());
        inboxes.call2("set", &key, &mailbox);
        Some(Self { mailbox, _unregister: Undo::new(&inboxes, "delete", &key) })
    }

    /// With no inbox this never resolves.
    pub async fn response(inbox: Option<&Self>, job: &Job, link: Option<&Link>) -> Outcome {
        let Some(Self { mailbox, .. }) = inbox else { return core::future::pending().await };
        loop {
            let items = mailbox.queue().items();
            mailbox.set_queue(&Js::array());
            for item in items {
                if item.has("failure") {
                    return Err(Failure(item.get("failure")).copy());
                }
                job.set_reply_text(&item.get("text"));
                if let Some(outcome) = inbound::receive(job, link, &item.get("message"), false) {
                    return outcome;
                }
            }
            let bell = Deferred::new();
            mailbox.set_bell(&bell);
            let _ = bell.settled().await;
        }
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
    let mailbox = Mailbox(inboxes.call1("get", &key));
    if mailbox.is_present() {
        mailbox.deliver(&Js::with("message", message).and("text", text));
    }
    if matches!(envelope, Envelope::Result | Envelope::Error) {
        inboxes.call1("delete", &key);
    }
    mailbox.is_present()
}

pub fn fail_all(link: &Link, failure: &Failure) {
    link.inboxes().call0("values").items().for_each(|mailbox| Mailbox(mailbox).deliver(&Js::with("failure", failure)));
}

/// The jobs that wait for a response over `link`.
pub fn waiting(link: &Link) -> impl Iterator<Item = Job> {
    link.inboxes().call0("values").items().map(|mailbox| Mailbox(mailbox).job())
}
