//! The refusal table: what a failing response proves.

use crate::wire::revision::{Echo, Echo::*, LEGACY, MODERN, Refusal, Refusal::*, is_passing};

#[test]
fn each_refusal_is_read() {
    for (status, code, echo, expected) in [
        (200, -32022, Ours, Answered),
        (200, -32601, Absent, Answered),
        (400, -32022, Ours, Version),
        (400, -32020, Ours, Headers),
        (400, -32021, Ours, Capability),
        (400, -32000, Absent, AtTheDoor),
        (404, 0, Absent, AtTheDoor),
        (405, 0, Absent, AtTheDoor),
        (400, -32602, Ours, Ambiguous),
        (404, 0, Unknown, Ambiguous),
        (307, 0, Absent, Final),
        (401, -32022, Absent, Final),
        (403, 0, Absent, Final),
        (429, -32020, Ours, Final),
        (406, 0, Absent, Inconclusive),
        (500, -32022, Ours, Inconclusive),
        (504, 0, Absent, Inconclusive),
    ] {
        assert_eq!(Refusal::of(status, code, echo), expected, "{status} {code} {echo:?}");
    }
}

/// A wrong "not run" lets a tool run twice.
#[test]
fn only_a_client_error_that_no_handler_wrote_proves_that_nothing_ran() {
    for status in 0..1000 {
        for code in [0, -32000, -32020, -32021, -32022, -32601, -32602, -32603] {
            for echo in [Echo::Absent, Echo::Ours, Echo::Unknown] {
                let is_from_transport = matches!(code, -32020 | -32022) || echo == Absent;
                let may_prove = (400..500).contains(&status) && is_from_transport;
                assert!(may_prove || !Refusal::of(status, code, echo).proves_not_run(), "{status} {code} {echo:?}");
            }
        }
    }
    assert!([Version, Headers, AtTheDoor].into_iter().all(Refusal::proves_not_run));
}

#[test]
fn passing_statuses_are_those_worth_a_retry() {
    assert!([408, 425, 429, 500, 502, 503, 504, 522].into_iter().all(is_passing));
    assert!(![200, 400, 401, 403, 404, 501, 505].into_iter().any(is_passing));
}

#[test]
fn revisions_are_newest_first() {
    assert!(MODERN > LEGACY[0] && LEGACY.is_sorted_by(|newer, older| newer > older));
}
