//! Sends a request with the scope's token, and decides when a refusal earns it another try.

use super::{Outgoing, Response, exchange::exchange, refusal, token};
use crate::{error::Result, host::Js, scope::Job};
use core::mem::replace;

/// The response, if its status is 2xx.
pub async fn send(job: &Job, outgoing: &Outgoing) -> Result<Response> {
    let had_run = job.may_have_run();
    let mut grant = token::current(job).await?;
    // Each cause earns one repeat. Clean-up asks for no new token: nobody is there to sign in.
    let may_ask = grant.is_some() && !job.is_farewell.get();
    let (mut may_begin, mut may_refresh, mut may_step_up, mut may_sign_again) = (may_ask, may_ask, may_ask, true);
    loop {
        let token = grant.as_ref().map_or(Js::none(), token::Grant::token);
        let response = exchange(job, outgoing, &token).await?;
        let signs = token.is_present() && job.credentials.auth.has("sign");
        if signs {
            let scope = &job.scope;
            scope.set_nonce(&response.header("dpop-nonce").or(&scope.nonce()));
        }
        if response.status < 300 {
            if grant.is_some() {
                job.history.token.set(token);
            }
            return Ok(response);
        }
        let failure = refusal::read(job, response, &outgoing.id).await;
        let challenge = failure.get("challenge");
        let needs_scope = failure.status() == 403 && challenge.says("error", "insufficient_scope");
        let unauthorized = failure.status() == 401 || needs_scope;
        if unauthorized {
            job.set_may_have_run(had_run);
        }
        let Some(refused) = grant.as_ref().filter(|_| unauthorized) else { return Err(failure) };
        if signs && challenge.says("error", "use_dpop_nonce") {
            if replace(&mut may_sign_again, false) {
                continue;
            }
            return Err(failure);
        }
        let allowance = match (token.is_absent(), needs_scope && !job.credentials.auth.is_function()) {
            (true, _) => &mut may_begin,
            (_, true) => &mut may_step_up,
            _ => &mut may_refresh,
        };
        if !replace(allowance, false) {
            let hint = job.credentials.auth.get("hint");
            if hint.is_present() && !needs_scope {
                failure.set_reason(&Js::fill("%: %", &hint, &failure.reason()));
            }
            return Err(failure);
        }
        let renewed = token::renew(job, refused, if needs_scope { "scope" } else { "refused" }, &failure).await;
        grant = Some(renewed.map_err(|cause| {
            let status = cause.get("status").or(&failure.get("status"));
            cause.with("challenge", &challenge).with("status", &status)
        })?);
    }
}
