//! The only code that touches the JavaScript host: its values, promises, timers and streams.

#[macro_use]
mod record;

mod body;
mod buffer;
mod imports;
mod js;
mod keys;
mod marker;
mod members;
mod task;
mod text;
mod time;
mod value;
mod word;

pub use body::{Abort, Body};
pub use buffer::TextBuffer;
pub use js::{Js, NONE};
pub use keys::Keys;
pub use marker::RequestMarker;
pub use members::Items;
pub use record::{Rare, Record, Slot};
pub use task::{Deferred, Settled, Undo, awaited, extend_lease, spawn};
pub use time::{now, random, sleep, within};
pub use word::{SingleThreaded, word};

#[cfg(feature = "api")]
pub use task::later;
#[cfg(not(feature = "api"))]
pub use task::{Work, driven};
