//! One `fetch`, and the redirects that keep the request whole and on its origin.

use super::{Outgoing, token};
use crate::{
    error::{Failure, Kind, Result, root_cause},
    host::{Abort, Body, Js, NONE, awaited, now, word},
    scope::{Job, Key, limits::REDIRECTS},
};

/// Error codes of Node and Bun that are raised before a byte of the request is written.
const NOT_CONNECTED: &str =
    "^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|UND_ERR_CONNECT_TIMEOUT|ConnectionRefused|FailedToOpenSocket)$|CERT";
/// Deno has no code, but names the phase.
const NOT_CONNECTED_IN_DENO: &str = "^error sending request .*: client error \\(Connect\\)";

pub struct Response {
    headers: Js,
    pub status: u16,
    /// After redirects.
    pub url: Js,
    pub body: Body,
}

impl Response {
    /// `null` if there is none.
    pub fn header(&self, name: &'static str) -> Js {
        self.headers.call1("get", word(name))
    }

    pub fn is_event_stream(&self) -> bool {
        self.header("content-type").matches("^\\s*text/event-stream\\s*(;|,|$)")
    }

    /// Adds this response's status.
    pub fn blame(&self, failure: Failure) -> Failure {
        failure.with("status", &Js::from_number(self.status.into()))
    }
}

pub async fn exchange(job: &Job, outgoing: &Outgoing, token: &Js) -> Result<Response> {
    let mut url = outgoing.url.clone();
    let mut hops = 0.0;
    loop {
        let credentials = token::headers(job, token, outgoing.verb, &url).await?;
        let (had_run, began, abort) = (job.may_have_run(), job.diagnostic_time(), Abort::new());
        job.diagnose("request", || Js::with("httpMethod", word(outgoing.verb)));
        job.check()?;
        job.set_may_have_run(had_run || outgoing.is_the_call);
        let raw = awaited(fetch(job, outgoing, &url, &credentials, &abort.signal)).await;
        let raw = raw.map_err(|thrown| {
            if never_connected(&thrown) {
                job.set_may_have_run(had_run);
            }
            Kind::Network.caused("%", &thrown)
        })?;
        let response = accept(raw, url, abort)?;
        job.diagnose("response", || {
            let details = Js::with("httpMethod", word(outgoing.verb)).and_number("status", response.status.into());
            details.and_number("durationMs", now() - began)
        });
        if !matches!(response.status, 300..=399) {
            return Ok(response);
        }
        url = redirect_target(&response).map_err(|failure| response.blame(failure))?;
        hops += 1.0;
        if hops > REDIRECTS.of(job) {
            return Err(response.blame(REDIRECTS.passed(job, "too many redirects")));
        }
    }
}

fn fetch(job: &Job, outgoing: &Outgoing, url: &Js, credentials: &Js, signal: &Js) -> core::result::Result<Js, Js> {
    let init = Js::request_init(outgoing.verb, &outgoing.headers_over(credentials), &outgoing.body, signal);
    let mut fetch = job.settings.get(Key::Fetch);
    if fetch.is_known_absent() {
        fetch = Js::global("fetch");
        // When a reused connection breaks, Deno sends a string body again, though the tool may have run.
        if outgoing.body.is_present() && Js::global("Deno").is_present() {
            init.set("body", &Js::construct("Blob", &Js::global("Array").call1("of", &outgoing.body)));
        }
    }
    // A service binding needs its receiver, and the global function must have none.
    if fetch.is_function() { fetch.try_apply(url, &init) } else { fetch.try_call("fetch", url, &init) }
}

fn never_connected(thrown: &Js) -> bool {
    let root = root_cause(thrown);
    // A server that runs inside a supplied `fetch` may fail with a refused connection of its own.
    if !thrown.says("name", "TypeError") && !root.same(thrown) {
        return false;
    }
    root.says("syscall", "connect")
        || root.get("code").matches(NOT_CONNECTED)
        || root.get("message").matches(NOT_CONNECTED_IN_DENO)
}

fn accept(raw: Js, url: Js, abort: Abort) -> Result<Response> {
    match raw.number("status", 0.0) as u16 {
        0 if raw.says("type", "opaqueredirect") => {
            Err(Kind::Http.because("a browser hides where the server redirects; use the final URL"))
        }
        0 => Err(Kind::Callback.because("fetch did not return a Response")),
        status => {
            let body = Body::of(&raw, abort)
                .map_err(|thrown| Kind::Callback.caused("fetch gave an unreadable body: %", &thrown))?;
            Ok(Response { headers: raw.get("headers"), status, url, body })
        }
    }
}

fn redirect_target(response: &Response) -> Result<Js> {
    let location = response.header("location");
    let target = if location.is_present() { location.url(&response.url) } else { Js::none() };
    let objection = if target.is_absent() {
        return Err(Kind::Http.because("a redirect has no valid location"));
    } else if !target.has_origin_of(&response.url.url(NONE)) {
        "it leaves the server's origin"
    } else if !matches!(response.status, 307 | 308) {
        "only 307 and 308 keep the request"
    } else {
        return Ok(target.get("href"));
    };
    // Without the query, which may hold a secret that we cannot know.
    let shown = target.get("origin").plus(&target.get("pathname"));
    Err(Kind::Http.about_both("refused a redirect to %: %", &shown, word(objection)))
}
