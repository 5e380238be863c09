//! One HTTP request out and its messages back: redirects, credentials, refusals and bodies.

mod authorize;
mod document;
mod exchange;
mod messages;
mod outgoing;
mod refusal;
mod token;

pub use authorize::send;
pub use exchange::Response;
pub use messages::{Messages, has_id};
pub use outgoing::Outgoing;
pub use token::current_token;
