//! A subscription: one long request on a modern server, the GET stream and `resources/subscribe` on an older one.

use super::{
    changes::{Listener, note_gap},
    request::Request,
    round_trip::round_trip,
    send::{passed_over, send},
    stream,
};
use crate::{
    host::{Js, NONE, Undo},
    scope::{Job, Link, Outcome, jobs_of},
    wire::method::LISTS,
};

/// How long `ready` waits for the headers of the GET stream.
const STREAM_PATIENCE_MS: f64 = 2000.0;
const URIS: &str = "resourceSubscriptions";

pub fn prepare(job: &Job, request: &Request) {
    let listener = Listener(Js::object());
    job.ticket.set_listener(&listener);
    listener.set_changes(&Js::map());
    listener.set_filter(&request.params.parsed().get("notifications"));
}

/// Runs until the server ends the subscription.
pub async fn listen(job: &Job, request: &Request) -> Outcome {
    let listener = Listener::of(job);
    let mut may_renew = true;
    loop {
        let outcome = send(job, request).await;
        let Some(link) = passed_over(job, request).filter(|_| outcome.is_ok()) else {
            if listener.accepted() {
                note_gap(job);
            }
            return outcome;
        };
        let failure = match over_link(job, &listener, &link).await {
            Err(failure) if !listener.accepted() && core::mem::take(&mut may_renew) => failure,
            outcome => return outcome,
        };
        // A GET cannot tell a forgotten session from a missing route. A ping can, and it renews the session.
        if matches!(failure.status(), 400 | 404) {
            let _ = send(job, &Request::of("ping", NONE)).await;
        }
        if job.scope.link().is_some_and(|current| current.same(&link)) {
            return Err(failure);
        }
    }
}

async fn over_link(job: &Job, listener: &Listener, link: &Link) -> Outcome {
    let listeners = link.listeners().or(&Js::set_of(NONE));
    link.set_listeners(&listeners.call1("add", &job.ticket));
    let _leave = Undo::new(&listeners, "delete", &job.ticket);
    let stream = stream::shared(job, link);
    let _sharing = stream.reader().share();
    stream::surely_opened(job, &stream, STREAM_PATIENCE_MS).await?;

    let (capabilities, filter) = (link.capabilities(), listener.filter());
    let granted = Js::with(URIS, &filter.get(URIS));
    for list in LISTS {
        granted.set(list.filter, &granted.get(list.filter).or(&capabilities.get2(list.items, "listChanged")));
    }
    for uri in filter.get(URIS).items() {
        send(job, &Request::of("resources/subscribe", &Js::with("uri", &uri))).await?;
    }
    listener.accept(job, &granted);
    stream.reader().join().await
}

/// Tells an older server which resources no subscription watches any more.
pub fn unsubscribe(job: &Job) {
    let (scope, uris) = (&job.scope, Listener::of(job).filter().get(URIS));
    let link = if uris.len() > 0.0 { scope.link() } else { None };
    let Some(link) = link.filter(|link| !scope.closed() || link.detached()) else {
        return;
    };
    job.farewell("resources/unsubscribe").run(|job| async move {
        for uri in uris.items() {
            let watches = |other: Job| Listener::of(&other).filter().get(URIS).includes(&uri);
            if !jobs_of(&link.listeners()).any(watches) {
                round_trip(&job, Some(&link), &Request::of("resources/unsubscribe", &Js::with("uri", &uri))).await?;
            }
        }
        Ok(Js::none())
    });
}
