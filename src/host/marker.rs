//! Tells one Workers request from another.
//!
//! The runtime has no name for the current request. But reading a WebSocket's state throws in any request except the one
//! that made it, and making a pair opens no connection.

use super::{Js, imports};

record! {
    pub struct RequestMarker {}
}

impl RequestMarker {
    /// `None` outside Workers.
    pub fn of_current() -> Option<Self> {
        Some(Self(Js::of(imports::request_marker()))).filter(|marker| marker.is_present())
    }

    pub fn is_current(&self) -> bool {
        self.has("readyState")
    }
}
