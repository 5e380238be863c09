//! The only code that touches the JavaScript host: its values, promises, timers and streams.

#[macro_use]
mod record;

mod body;
mod buffer;
mod executor;
mod imports;
mod js;
mod keys;
mod marker;
mod members;
mod text;
mod time;
mod value;
mod word;

pub use body::{Abort, Body};
pub use buffer::TextBuffer;
pub use executor::{Deferred, Settled, Undo, awaited, extend_lease, spawn};
pub use js::{Js, NONE};
pub use keys::Keys;
pub use marker::RequestMarker;
pub use members::Items;
pub use record::{Rare, Record, Slot};
pub use time::{now, random, sleep, within};
pub use word::{SingleThreaded, word};

#[cfg(feature = "api")]
pub use executor::later;
#[cfg(not(feature = "api"))]
pub use executor::{Work, driven};
