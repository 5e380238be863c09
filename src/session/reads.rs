//! The results that are cached whole: what a server says of itself, and a resource's contents.

use super::{
    cache::{self, Freshness},
    converse::converse,
    input::Resumption,
    request::Request,
    send::{complete, passed_over},
};
use crate::{
    host::{Js, word},
    scope::{Job, Outcome},
    wire::revision::MODERN,
};

/// `items` is the member that a sound result has an array in.
pub async fn read(job: &Job, request: &Request, items: &'static str, resumption: Option<&Resumption>) -> Outcome {
    // A result that depends on input is never cached (2026-07-28, Caching, "Cache Key").
    let is_plain = resumption.is_none() && !request.params.matches(r#""(inputResponses|requestState)":"#);
    if is_plain && let Some(result) = cache::find(job, request, items).await? {
        return Ok(result);
    }
    let mut freshness = Freshness::new(job);
    let result = converse(job, request, resumption).await?;
    if passed_over(job, request).is_some() {
        return Ok(result);
    }
    let result = complete(result)?;
    if is_plain && job.history.input_rounds.get() == 0 {
        freshness.include(job, &result);
        cache::keep(job, request, &result, &freshness);
    }
    Ok(result)
}

/// The same shape on every revision.
pub async fn discover(job: &Job, request: &Request) -> Outcome {
    let result = read(job, request, "supportedVersions", None).await?;
    let (revision, result) = match passed_over(job, request) {
        Some(link) => (link.revision(), link.greeting().json().parsed()),
        None => (word(MODERN).clone(), result),
    };
    let described =
        Js::with("protocolVersion", &revision).and("capabilities", &result.get("capabilities").or(&Js::object()));
    let server_info = result.get2("_meta", "io.modelcontextprotocol/serverInfo").or(&result.get("serverInfo"));
    Ok(described.and("serverInfo", &server_info).and("instructions", &result.get("instructions")))
}
