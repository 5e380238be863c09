//! Gets tokens from the caller's source or provider, once for all the calls of a scope that need one.

use crate::{
    error::{Failure, Kind, Result},
    host::{Abort, Js, NONE, awaited, word},
    scope::{Job, Outcome, bearer, check_header_value},
    wire::header::AUTHORIZATION,
};

record! {
    /// The fields that a job has when it asks for a token.
    pub struct Grant {
        granted / set_granted: bool,
        /// The source's promise, while it is pending.
        unanswered / set_unanswered: Js,
        /// Absent if a provider chose to go without.
        token / set_token: Js,
        /// The request made when this token was refused. Late refusals share it, and its failure too.
        renewal / set_renewal: Option<Job>,
    }
}

impl Grant {
    fn job(&self) -> Job {
        Job(self.0.clone())
    }
}

fn is_usable(asking: &Job) -> bool {
    Grant(asking.0.clone()).granted() || asking.is_joinable()
}

async fn granted(asking: Job) -> Result<Grant> {
    let grant = Grant(asking.0);
    if !grant.granted() {
        grant.job().join().await?;
    }
    Ok(grant)
}

/// The scope's token, if its credentials come from a source.
pub async fn current(job: &Job) -> Result<Option<Grant>> {
    if job.auth().is_absent() {
        return Ok(None);
    }
    let asking = job.scope().grant().filter(is_usable).unwrap_or_else(|| ask(job, Js::with("reason", word("start"))));
    granted(asking).await.map(Some)
}

pub async fn current_token(job: &Job) -> Outcome {
    Ok(current(job).await?.map_or(Js::none(), |grant| grant.token()))
}

/// A token in place of `refused`.
pub async fn renew(job: &Job, refused: &Grant, reason: &'static str, refusal: &Failure) -> Result<Grant> {
    let newer = job.scope().grant().filter(|latest| !latest.same(refused) && is_usable(latest));
    // A renewal that every call walked away from has no answer to share.
    let shared = || refused.renewal().filter(|renewal| renewal.failure().is_none());
    let asking = newer.or_else(shared).unwrap_or_else(|| {
        job.remark("refresh", &refusal.reason());
        let why = Js::with("reason", word(reason))
            .and("rejected", &refused.token())
            .and("challenge", &refusal.get("challenge"));
        let asking = ask(job, why);
        refused.set_renewal(Some(&asking));
        asking
    });
    granted(asking).await
}

fn ask(job: &Job, why: Js) -> Job {
    let asking = job.helper("token");
    asking.run_then(|asking| obtain(asking, why), keep_alive);
    job.scope().set_grant(Some(&asking));
    asking
}

async fn obtain(asking: Job, why: Js) -> Outcome {
    let (auth, grant, mut abort) = (asking.auth(), Grant(asking.0.clone()), Abort::new());
    why.set("signal", &abort.signal);
    let asked = if auth.is_function() {
        why.remove("reason");
        auth.try_apply(&why, NONE)
    } else {
        auth.try_call("token", &why.and("url", &asking.client().href()), NONE)
    };
    grant.set_unanswered(asked.as_ref().unwrap_or(NONE));
    let token = settle(&auth, asked).await;
    grant.set_unanswered(NONE);
    abort.disarm();
    let token = token?;
    if token.is_present() || auth.is_function() {
        bearer(&token).map_err(|failure| failure.into_kind(Kind::Callback))?;
        asking.scope().keep_secret(&token);
    }
    grant.set_token(&token);
    grant.set_granted(true);
    Ok(Js::none())
}

/// A refresh that no call waits for must still get to store the token that it has rotated.
fn keep_alive(asking: &Job, outcome: Outcome) -> Outcome {
    let promise = Grant(asking.0.clone()).unanswered();
    if promise.is_present() {
        let promises = Js::global("Array").call1("of", &promise);
        asking.option("ctx").call1("waitUntil", &Js::global("Promise").call1("allSettled", &promises));
    }
    outcome
}

/// The job's headers, with those that present `token` on one request.
pub async fn headers(job: &Job, token: &Js, verb: &'static str, url: &Js) -> Outcome {
    if token.is_absent() {
        return Ok(job.headers());
    }
    let auth = job.auth();
    if !auth.has("sign") {
        return Ok(job.headers().merged(&Js::with(AUTHORIZATION, &bearer(token)?)));
    }
    let request = Js::with("token", token).and("method", word(verb)).and("url", url).and("nonce", &job.scope().nonce());
    let signed = settle(&auth, auth.try_call("sign", &request, NONE)).await?;
    job.set_signed(&signed);
    job.scope().set_signed(&signed);
    let headers = job.headers().merged(NONE);
    for name in signed.keys() {
        let value = signed.at(&name);
        check_header_value(&name, &value).map_err(|failure| failure.into_kind(Kind::Callback))?;
        headers.put(&name.call0("toLowerCase"), &value);
    }
    Ok(headers)
}

async fn settle(auth: &Js, asked: core::result::Result<Js, Js>) -> Outcome {
    awaited(asked).await.map_err(|thrown| {
        if !auth.is_function() && thrown.says("name", "McpError") {
            Failure::of_error(&thrown)
        } else {
            Kind::Callback.caused("the token source threw: %", &thrown)
        }
    })
}
