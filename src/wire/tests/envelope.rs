//! Telling JSON-RPC messages apart.

use super::{any_json, for_seeds, properties::only_a_reply_is_taken_for_one};
use crate::wire::envelope::{Envelope, classify};
use serde_json::json;

#[test]
fn classifies_messages_and_their_lookalikes() {
    let error = json!({ "code": -32601, "message": "no" });
    for (message, expected) in [
        (json!({ "jsonrpc": "2.0", "id": 0, "method": "ping" }), Envelope::Request),
        (json!({ "id": 1, "method": "ping", "result": {} }), Envelope::Request),
        (json!({ "jsonrpc": "2.0", "id": null, "method": "notifications/progress" }), Envelope::Notification),
        (json!({ "id": "", "result": {}, "error": null }), Envelope::Result),
        (json!({ "jsonrpc": "2.0", "id": 1, "result": null }), Envelope::Result),
        (json!({ "jsonrpc": "2.0", "id": null, "error": error }), Envelope::Error),
        (json!({ "id": 1, "error": error, "result": {} }), Envelope::Error),
        (json!({ "error": "invalid_token" }), Envelope::Other),
        (json!({ "error": error }), Envelope::Other),
        (json!({ "id": "gateway-7", "error": "overloaded" }), Envelope::Other),
        (json!({ "id": 1 }), Envelope::Other),
        (json!({ "jsonrpc": "2.0", "result": {} }), Envelope::Other),
        (json!([{ "id": 1, "result": {} }]), Envelope::Other),
        (json!("method"), Envelope::Other),
    ] {
        assert_eq!(classify(&&message), expected, "{message}");
    }
}

#[test]
fn any_json_is_classified_soundly() {
    for_seeds(5000, |rng| {
        only_a_reply_is_taken_for_one(&any_json(rng, &["jsonrpc", "id", "method", "result", "error", "code"], 2));
    });
}
