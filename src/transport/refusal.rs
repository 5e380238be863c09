//! Turns a response with a failing status into a failure.

use super::{Messages, Response, has_id};
use crate::{
    error::{Failure, Kind},
    host::{Js, NONE, now, within, word},
    scope::Job,
    wire::{
        challenge::{Part, next_part},
        envelope::{Envelope, classify},
        revision::is_passing,
        text::decimal,
    },
};
use core::pin::pin;

/// The status is the news. A body that is slow or endless does not hold it up.
const BODY_WAIT_MS: f64 = 1000.0;
const MAX_BODY_BYTES: f64 = 1024.0 * 1024.0;

pub async fn read(job: &Job, response: Response, id: &Js) -> Failure {
    let status = response.status;
    let mut messages = Messages::new(job, response);
    messages.max_bytes = messages.max_bytes.min(MAX_BODY_BYTES);
    let mut echoed = false;
    let search = async {
        while let Some(message) = messages.next(job).await.ok()? {
            echoed |= has_id(&message, "id", id);
            if classify(&message) == Envelope::Error {
                return Some(message.get("error"));
            }
        }
        Some(Js::none())
    };
    let found = within(BODY_WAIT_MS.min(job.clock.time_left() / 2.0), pin!(search)).await.flatten();
    let excerpt = messages.excerpt();
    let failure = match &found {
        Some(error) if error.is_present() => Failure::rpc(error),
        _ => Kind::Http.about_both(
            if excerpt.matches("^\\s*[^<\\s]") { "HTTP %: %" } else { "HTTP %" },
            &Js::from_number(status.into()),
            &excerpt,
        ),
    };
    failure.set_echoed(echoed);
    failure.set_cut_short((found.is_none() || messages.skipped) && !messages.document.is_prose());
    failure.set_retryable(is_passing(status) && !(status == 500 && echoed));
    let response = &messages.response;
    let failure = response
        .blame(failure)
        .with("body", &excerpt)
        .with("retryAfterMs", &retry_after(&response.header("retry-after")));
    match status {
        401 | 403 => failure.into_kind(Kind::Auth).with("challenge", &challenge(&response.header("www-authenticate"))),
        _ => failure,
    }
}

/// RFC 9110 section 10.2.3.
fn retry_after(header: &Js) -> Js {
    match decimal(header.to_rust().as_bytes()) {
        Some(seconds) => Js::from_number(f64::from(seconds) * 1000.0),
        // `Date.parse` finds a date in almost any text.
        None if header.matches(" GMT$") => {
            let wait = Js::global("Date").call1("parse", header).number_or(f64::NAN) - now();
            if wait.is_nan() { Js::none() } else { Js::from_number(wait.max(0.0)) }
        }
        None => Js::none(),
    }
}

/// The `Challenge` of js/protocol.ts.
fn challenge(header: &Js) -> Js {
    let (header, schemes) = (header.to_rust(), Js::array());
    let mut rest = header.as_bytes();
    let (offered, mut params) = (Js::map(), Js::object());
    while let Some(part) = next_part(&mut rest) {
        match part {
            Part::Scheme(spelled) => {
                let (spelled, own) = (Js::decode(spelled), Js::object());
                let scheme = spelled.call0("toLowerCase");
                if !offered.contains(&scheme) {
                    schemes.push(&scheme);
                    offered.call2("set", &scheme, &Js::with("scheme", &spelled).and("params", &own));
                }
                params = own;
            }
            Part::Param(name, value) => params.put(&Js::decode(name).call0("toLowerCase"), &Js::decode(&value)),
        }
    }
    let dpop = offered.call1("get", word("dpop"));
    let chosen = offered.call1("get", word("bearer")).or(&dpop).or(&offered.call1("get", &schemes.get("0")));
    if chosen.is_absent() {
        return NONE.clone();
    }
    let params = dpop.get("params").merged(&chosen.get("params"));
    let named = [
        ("error", "error"),
        ("errorDescription", "error_description"),
        ("scope", "scope"),
        ("resourceMetadata", "resource_metadata"),
    ];
    let chosen = named.into_iter().fold(chosen, |challenge, (field, param)| challenge.and(field, &params.get(param)));
    chosen.and("params", &params).and("schemes", &schemes)
}
