//! A hub's tool names.

#![no_main]

use mayfly_fuzz::properties::*;

libfuzzer_sys::fuzz_target!(|pairs: [(&str, &str); 2]| {
    let [first, second] = pairs.map(|(server, tool)| alias_is_valid_and_routes_home(server, tool));
    assert_eq!(first == second, pairs[0] == pairs[1]);
});
