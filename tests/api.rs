//! The Rust API against real servers, in one binary. Run it with `npm test -- wasm`, which starts them.

#![cfg(target_arch = "wasm32")]

mod rust {
    mod calls;
    mod docs;
    mod errors;
    mod handlers;
    mod listen;
    mod options;
    mod scopes;
    mod tasks;
    mod values;
    mod watch;
}
