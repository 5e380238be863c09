//! Ends a scope: stops its work, lets clean-up finish for a moment, and ends the server's session.

use super::handshake::end_session;
use crate::{
    error::Kind,
    host::{Js, NONE, Settled, within, word},
    scope::{Job, Scope},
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
    if scope.job_count() > 0.0 {
        stop_jobs(scope, false);
    } else if link.is_none() {
        return Js::none();
    }
    let job = Job::new(scope, word("DELETE"), NONE).acting_as(link.as_ref().map_or(scope, |link| link)).into_farewell();
    let context = scope.option("ctx");
    if context.is_absent() {
        job.set_total(BLOCKING_MS);
    }
    job.run_then(
        |job| async move {
            if let Some(link) = link {
                let has_more_to_say = |other: Js| !other.says("method", "release") && !other.same(&job);
                if job.scope().job_count() > 1.0 && job.scope().jobs().items().any(has_more_to_say) {
                    within(BEFORE_DELETE_MS, pin!(others_done(&job))).await;
                }
                let _ = end_session(&job, &link).await;
            }
            others_done(&job).await;
            Ok(Js::none())
        },
        |job, outcome| {
            if outcome.is_err() {
                stop_jobs(&job.scope(), true);
            }
            Ok(Js::none())
        },
    );
    // If the runtime no longer takes work, the caller waits for it after all.
    if context.is_absent() || context.try_call("waitUntil", &job.promise(), NONE).is_err() {
        scope.set_closing(&job.promise());
    }
    scope.closing()
}

fn stop_jobs(scope: &Scope, farewells_too: bool) {
    for job in scope.jobs().items().map(Job).filter(|job| farewells_too || !job.farewell()) {
        job.stop(&Kind::Closed.because("the session ended before the call did"));
    }
}

/// A job that ends may start another, to say goodbye.
async fn others_done(job: &Job) {
    while job.scope().job_count() > 1.0 {
        let promises = Js::array();
        job.scope()
            .jobs()
            .items()
            .filter(|other| !other.same(job))
            .for_each(|other| promises.push(&Job(other).promise()));
        let _ = Settled::new(&Js::global("Promise").call1("allSettled", &promises)).await;
    }
}
