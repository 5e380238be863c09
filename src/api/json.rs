//! JSON between serde and the host, whose numbers are doubles and whose strings need not be Unicode.

use crate::{
    error::{Kind, Result},
    host::{Js, word},
};
use serde::{Serialize, de::DeserializeOwned};
use std::borrow::Cow;

const MAX_EXACT_INTEGER: u64 = (1 << 53) - 1;

/// Fails sooner than send an integer that the host would round.
pub fn to_js(value: &(impl Serialize + ?Sized)) -> Result<Js> {
    let text = serde_json::to_string(value)
        .map_err(|error| Kind::Usage.about("the value is not JSON: %", &Js::text(&error.to_string())))?;
    match inexact_integer_end(&text) {
        Some(_) => Err(Kind::Usage.because("an integer beyond 2^53 - 1 would be rounded; send it as a string")),
        None => Ok(Js::text(&text).parsed()),
    }
}

/// An object, or nothing for a value such as `()`. `what` names it in the error.
pub fn to_object(what: &'static str, value: &(impl Serialize + ?Sized)) -> Result<Js> {
    match to_js(value)? {
        object if object.is_object() => Ok(object),
        null if null.is_absent() => Ok(Js::none()),
        _ => Err(Kind::Usage.about("% must be a struct, a map or ()", word(what))),
    }
}

pub fn from_js<T: DeserializeOwned>(value: &Js) -> serde_json::Result<T> {
    let text = value.json().or(word("null")).to_rust();
    serde_json::from_str(&rounded_as_floats(&without_lone_surrogates(&text)))
}

/// A server that cuts its text in the middle of an emoji must not fail the call.
fn without_lone_surrogates(json: &str) -> Cow<'_, str> {
    // `JSON.stringify` escapes a surrogate only when it is alone, and nothing else of its begins like this.
    const SURROGATE: &str = r"\ud";
    const BACKSLASH: &str = r"\\";
    if !json.contains(SURROGATE) {
        return json.into();
    }
    let mend = |part: &str| {
        let mut pieces = part.split(SURROGATE);
        let first = pieces.next();
        first.into_iter().chain(pieces.filter_map(|piece| piece.get(3..))).collect::<Vec<_>>().join("\u{fffd}")
    };
    json.split(BACKSLASH).map(mend).collect::<Vec<_>>().join(BACKSLASH).into()
}

/// The host may have rounded such an integer. As a float it no longer fits a `u64`, which would be silently wrong.
fn rounded_as_floats(mut json: &str) -> Cow<'_, str> {
    let mut marked = String::new();
    while let Some(end) = inexact_integer_end(json) {
        let (head, tail) = json.split_at(end);
        marked.extend([head, ".0"]);
        json = tail;
    }
    if marked.is_empty() { json.into() } else { (marked + json).into() }
}

/// Where the first integer that a double may not hold ends. `json` does not begin inside a string.
fn inexact_integer_end(json: &str) -> Option<usize> {
    let (bytes, mut at) = (json.as_bytes(), 0);
    loop {
        let start = at;
        at += 1;
        match bytes.get(start)? {
            b'"' => loop {
                at += memchr::memchr2(b'"', b'\\', bytes.get(at..)?)? + 1;
                if bytes.get(at - 1) == Some(&b'"') {
                    break;
                }
                at += 1;
            },
            b'0'..=b'9' => {
                while matches!(bytes.get(at), Some(b'0'..=b'9' | b'.' | b'e' | b'+' | b'-')) {
                    at += 1;
                }
                let number = json.get(start..at)?;
                let is_long_integer = number.len() >= 16 && number.bytes().all(|byte| byte.is_ascii_digit());
                if is_long_integer && !number.parse().is_ok_and(|integer: u64| integer <= MAX_EXACT_INTEGER) {
                    return Some(at);
                }
            }
            _ => {}
        }
    }
}
