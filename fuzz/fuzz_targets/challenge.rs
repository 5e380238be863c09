//! The reader of `WWW-Authenticate`.

#![no_main]

use mayfly_fuzz::properties::*;

libfuzzer_sys::fuzz_target!(|header: &[u8]| challenge_parts_are_tokens(header));
