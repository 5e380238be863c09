//! Ends a scope: stops its work, lets clean-up finish for a moment, and ends the server's session.

use super::{handshake::end_session, linger::LINGER};
use crate::{
    error::Kind,
    host::{Js, NONE, Settled, within, word},
    scope::{Credentials, Job, Key, Options, Scope},
};
use core::pin::pin;

/// All of the clean-up, when the caller waits for it.
const BLOCKING_MS: f64 = 900.0;
/// Cancellations get this long before DELETE makes them pointless.
const BEFORE_DELETE_MS: f64 = 400.0;

/// The promise of the clean-up, which never rejects. Absent if there is none to wait for.
pub fn close(scope: &Scope) -> Js {
    // Another request can neither wait for this one's work nor stop it.
    if scope.is_foreign() {
        return Js::none();
    }
    if scope.closed() {
        return scope.closing();
    }
    scope.set_closed(true);
    let link = scope.link().filter(|link| link.session_id().is_present());
    if link.is_none() && scope.jobs().next().is_none() {
        return Js::none();
    }
    stop_jobs(scope, false);
    let has_more_to_say = scope.jobs().any(|job| !job.method.is(LINGER));
    let credentials = Credentials::of(link.as_ref().map_or(scope, |link| link));
    let job = Job::new(scope, word("DELETE").clone(), Options::default(), credentials).into_farewell();
    let context = job.settings.get(Key::Ctx);
    if context.is_absent() {
        job.clock.limit_to(BLOCKING_MS);
    }
    job.run_then(
        |job| async move {
            if let Some(link) = link {
                if has_more_to_say {
                    within(BEFORE_DELETE_MS, pin!(others_done(&job))).await;
                }
                let _ = end_session(&job, &link).await;
            }
            others_done(&job).await;
            Ok(Js::none())
        },
        |job, outcome| {
            if outcome.is_err() {
                stop_jobs(&job.scope, true);
            }
            Ok(Js::none())
        },
    );
    // If the runtime no longer takes work, the caller waits for it after all.
    if context.is_absent() || context.try_call("waitUntil", &job.ticket.outcome(), NONE).is_err() {
        scope.set_closing(&job.ticket.outcome());
    }
    scope.closing()
}

fn stop_jobs(scope: &Scope, farewells_too: bool) {
    for job in scope.jobs().filter(|job| farewells_too || !job.is_farewell.get()) {
        job.stop(&Kind::Closed.because("the session ended before the call did"));
    }
}

/// A job that ends may start another, to say goodbye.
async fn others_done(job: &Job) {
    // One at a time, newest first, so that each search is short.
    while let Some(other) = job.scope.jobs().find(|other| !other.ticket.same(&job.ticket)) {
        let _ = Settled::new(&other.ticket.outcome()).await;
    }
}
