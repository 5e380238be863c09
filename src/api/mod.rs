//! The typed API for Workers written in Rust. Like the JS facade, it only starts jobs and converts their values.

mod call;
mod client;
mod convert;
mod error;
mod options;
mod session;
mod types;

pub use call::Call;
pub use client::{Client, ClientBuilder};
pub use error::{Details, Error};
pub use options::{Limits, Options};
pub use session::{Session, Subscription};
pub use types::{CallToolResult, Change, Content, Discovery, DroppedTool, Progress, Tool, ToolList};
