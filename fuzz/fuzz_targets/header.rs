//! Header values, and the operations on text.

#![no_main]

use mayfly_fuzz::properties::*;

libfuzzer_sys::fuzz_target!(|value: &[u8]| {
    header_value_survives(value);
    text_agrees_with_std(value);
});
