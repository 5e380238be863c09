//! Gets tokens from the caller's source or provider, once for all the calls of a scope that need one.

use crate::{
    error::{Failure, Kind, Result},
    host::{Abort, Js, NONE, Undo, awaited, word},
    scope::{Job, Key, Outcome, Ticket, bearer, check_header_value},
    wire::header::AUTHORIZATION,
};

record! {
    /// One request for a token.
    pub struct Grant {
        /// The job that asks.
        asking / set_asking: Ticket,
        granted / set_granted: bool,
        /// Absent if a provider chose to go without.
        token / set_token: Js,
        /// The request made when this token was refused. Late refusals share it, and its failure too.
        renewal / set_renewal: Option<Grant>,
    }
}

impl Grant {
    /// The scope's latest, unless it has failed.
    fn latest(job: &Job) -> Option<Self> {
        Some(Self(job.scope.grant())).filter(|grant| grant.granted() || grant.asking().is_joinable())
    }

    async fn answered(self) -> Result<Self> {
        if !self.granted() {
            self.asking().join().await?;
        }
        Ok(self)
    }
}

/// The scope's token, if its credentials come from a source.
pub async fn current(job: &Job) -> Result<Option<Grant>> {
    if job.credentials.auth.is_absent() {
        return Ok(None);
    }
    Grant::latest(job).unwrap_or_else(|| ask(job, Js::with("reason", word("start")))).answered().await.map(Some)
}

pub async fn current_token(job: &Job) -> Outcome {
    Ok(current(job).await?.map_or(Js::none(), |grant| grant.token()))
}

/// A token in place of `refused`.
pub async fn renew(job: &Job, refused: &Grant, reason: &'static str, refusal: &Failure) -> Result<Grant> {
    let newer = Grant::latest(job).filter(|latest| !latest.same(refused));
    // A renewal that every call walked away from has no answer to share.
    let shared = || refused.renewal().filter(|renewal| renewal.asking().failure().is_none());
    let grant = newer.or_else(shared).unwrap_or_else(|| {
        job.remark("refresh", &refusal.reason());
        let why = Js::with("reason", word(reason))
            .and("rejected", &refused.token())
            .and("challenge", &refusal.get("challenge"));
        let renewal = ask(job, why);
        refused.set_renewal(Some(&renewal));
        renewal
    });
    grant.answered().await
}

fn ask(job: &Job, why: Js) -> Grant {
    let (asking, grant) = (job.helper("token"), Grant(Js::object()));
    grant.set_asking(&asking.ticket);
    job.scope.set_grant(&grant);
    asking.run(|asking| obtain(asking, grant.clone(), why));
    grant
}

async fn obtain(asking: Job, grant: Grant, why: Js) -> Outcome {
    let (auth, mut abort) = (&asking.credentials.auth, Abort::new());
    why.set("signal", &abort.signal);
    let asked = if auth.is_function() {
        why.take("reason");
        auth.try_apply(&why, NONE)
    } else {
        auth.try_call("token", &why.and("url", &asking.client.href()), NONE)
    };
    let mut outlive = asked.as_ref().ok().and_then(|promise| keep_alive(&asking, promise));
    let token = settle(auth, asked).await;
    outlive.as_mut().map(Undo::disarm);
    abort.disarm();
    let token = token?;
    if token.is_present() || auth.is_function() {
        bearer(&token).map_err(|failure| failure.into_kind(Kind::Callback))?;
        asking.scope.keep_secret(&token);
    }
    grant.set_token(&token);
    grant.set_granted(true);
    Ok(Js::none())
}

/// A refresh that no call waits for must still get to store the token that it has rotated.
fn keep_alive(asking: &Job, promise: &Js) -> Option<Undo> {
    asking.settings.has(Key::Ctx).then(|| {
        let settled = Js::global("Promise").call1("allSettled", &Js::global("Array").call1("of", promise));
        Undo::new(&asking.settings.get(Key::Ctx), "waitUntil", &settled)
    })
}

/// The job's headers, with those that present `token` on one request.
pub async fn headers(job: &Job, token: &Js, verb: &'static str, url: &Js) -> Outcome {
    if token.is_absent() {
        return Ok(job.credentials.headers.clone());
    }
    let auth = &job.credentials.auth;
    if !auth.has("sign") {
        return Ok(job.credentials.headers.merged(&Js::with(AUTHORIZATION, &bearer(token)?)));
    }
    let request = Js::with("token", token).and("method", word(verb)).and("url", url).and("nonce", &job.scope.nonce());
    let signed = settle(auth, auth.try_call("sign", &request, NONE)).await?;
    job.history.signed.set(signed.clone());
    job.scope.set_signed(&signed);
    let headers = job.credentials.headers.merged(NONE);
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
