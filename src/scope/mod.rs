//! Who owns what: a client holds settings and plain data, a scope holds one request's state, and a job is one piece
//! of a scope's work. Nothing here sends or reads a message.
//!
//! A job is a Rust value, and lives while it runs. The others outlive any call, so they are records on the host.

mod client;
mod clock;
mod credentials;
mod history;
mod job;
pub mod limits;
mod link;
mod options;
mod report;
mod roster;
mod running;
mod sharing;
mod state;
mod ticket;
mod var;

pub use client::{Client, Era};
pub use credentials::{Credentials, bearer, check_header_value, url_secrets};
pub use job::{Job, Outcome};
pub use link::{Link, Stream};
pub use options::{Key, Options};
pub use roster::jobs_of;
pub use state::Scope;
pub use ticket::Ticket;
