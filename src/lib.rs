//! A Model Context Protocol client for edge and serverless code, on `wasm32-unknown-unknown`.
//!
//! A [`Client`] holds settings and does no I/O. A [`Session`] lives for one request, finds the server's revision by
//! itself, and leaves nothing running when it ends. Every failure is an [`Error`] with a [`Kind`].
//!
//! ```no_run
//! use mayfly_mcp::{Client, Error, Options};
//! use serde_json::json;
//!
//! async fn forecast(token: &str) -> Result<String, Error> {
//!     let weather = Client::builder("https://weather.example/mcp").build()?;
//!     weather
//!         .session(Options::new().bearer(token), async |mcp| {
//!             let result = mcp.call_tool("forecast", &json!({ "city": "Oslo" })).await?;
//!             Ok(result.text())
//!         })
//!         .await
//! }
//! ```

// Without std the npm package carries no panic or formatting machinery.
#![cfg_attr(not(feature = "api"), no_std)]
#![cfg_attr(not(test), deny(clippy::unwrap_used, clippy::expect_used, clippy::panic, clippy::indexing_slicing))]
#![deny(missing_docs)]

#[cfg(not(any(feature = "api", feature = "bindings")))]
compile_error!("mayfly-mcp needs its default feature, `api`");
#[cfg(target_feature = "atomics")]
compile_error!("mayfly-mcp runs on single-threaded WebAssembly only");

extern crate alloc;

// Each module uses only those above it.
mod wire;

#[macro_use]
mod host;

mod error;

mod scope;

mod transport;

mod session;

#[cfg(not(feature = "api"))]
mod hub;

#[cfg(not(feature = "api"))]
mod bindings;

#[cfg(feature = "api")]
mod api;

#[cfg(feature = "api")]
pub use {api::*, error::Kind};
