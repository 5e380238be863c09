//! What the protocol's bytes and fields mean. Pure: nothing here touches the host, so it is tested natively.

#[cfg(any(test, not(feature = "api")))]
pub mod alias;
pub mod challenge;
pub mod envelope;
pub mod header;
pub mod json;
pub mod method;
pub mod mirror;
pub mod revision;
pub mod sse;
pub mod text;

#[cfg(test)]
mod tests;
