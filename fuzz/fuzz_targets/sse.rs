//! The event stream parser. The input's first bytes are the sizes of the chunks.

#![no_main]

use mayfly_fuzz::properties::*;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((sizes, stream)) = input.split_at_checked(3) {
        sse_ignores_splits(stream, sizes);
        sse_agrees_with_sse_core(&stream[..stream.len().min(4096)]);
    }
});
