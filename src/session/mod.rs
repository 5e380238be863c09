//! The protocol: what a call sends, in which revision, and what it makes of the answers.

mod answer;
mod backoff;
mod cache;
mod call;
mod changes;
mod close;
mod converse;
mod encode;
mod handle;
mod handlers;
mod handshake;
mod inbound;
mod inbox;
mod input;
mod introduction;
mod linger;
mod listen;
mod lists;
mod negotiate;
mod reads;
mod request;
mod round_trip;
mod send;
mod store;
mod stream;
mod tasks;
mod tell;
mod tool_notes;
mod tools;
mod verdict;

pub use call::start;
pub use changes::Listener;
pub use close::close;
pub use handle::{detach, open};
