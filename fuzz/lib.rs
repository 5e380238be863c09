//! The crate's private readers, and the properties that its seeded tests check, for the targets to use.

extern crate alloc;

#[path = "../src/wire/mod.rs"]
pub mod wire;

#[path = "../src/wire/tests/properties.rs"]
pub mod properties;
