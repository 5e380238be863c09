//! The typed API for Workers written in Rust. Like the JS facade, it only starts jobs and converts their values.

mod call;
mod client;
mod closure;
mod error;
mod json;
mod options;
mod session;
mod types;

pub use call::Call;
pub use client::{Client, ClientBuilder};
pub use error::{Details, Error};
pub use options::{Limits, LogLevel, Options};
pub use session::{Session, Subscription};
pub use types::*;
