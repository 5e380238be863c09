//! Who owns what: a client holds settings and plain data, a scope holds one request's state, and a job is one piece
//! of a scope's work. Nothing here speaks the protocol.

mod client;
mod clock;
mod credentials;
mod job;
pub mod limits;
mod link;
mod report;
mod state;

pub use client::{Client, Era};
pub use credentials::{bearer, check_header_value, url_secrets};
pub use job::{Job, Outcome};
pub use link::Link;
pub use state::Scope;
