//! The readers of envelopes and of input schemas.

#![no_main]

use mayfly_fuzz::properties::*;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(value) = serde_json::from_slice(text) {
        only_a_reply_is_taken_for_one(&value);
        mirrors_lead_to_their_annotations(&value);
    }
});
