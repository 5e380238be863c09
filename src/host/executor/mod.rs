//! Where futures meet promises. The npm package and the Rust API differ here and nowhere else.

use super::{Js, imports, word};
use alloc::boxed::Box;
use core::pin::Pin;

#[cfg(not(feature = "api"))]
pub mod driven;
#[cfg(not(feature = "api"))]
use driven as chosen;

#[cfg(feature = "api")]
mod queued;
#[cfg(feature = "api")]
use queued as chosen;

pub use chosen::{Settled, extend_lease, spawn};

/// What `spawn` runs: it resolves or rejects a promise.
pub type Work = Pin<Box<dyn Future<Output = Result<Js, Js>>>>;

record! {
    /// A promise with its `resolve` and `reject` methods.
    pub struct Deferred {
        promise: Js,
    }
}

impl Deferred {
    pub fn new() -> Self {
        Self(Js::of(imports::deferred()))
    }

    pub fn resolve(&self, value: &Js) {
        self.call1("resolve", value);
    }

    pub fn settled(&self) -> Settled {
        Settled::new(&self.promise())
    }
}

/// The outcome of a call that may throw, or return a promise or a plain value.
pub async fn awaited(called: Result<Js, Js>) -> Result<Js, Js> {
    Settled::new(&called?).await
}

/// A host function that calls `receiver[method](argument)` and ignores the outcome.
pub fn later(receiver: &Js, method: &'static str, argument: &Js) -> Js {
    Js::of(imports::later(receiver, word(method), argument))
}

/// A host call that is made when this guard drops.
pub struct Undo {
    action: chosen::Held,
    armed: bool,
}

impl Undo {
    pub fn new(receiver: &Js, method: &'static str, argument: &Js) -> Self {
        Self { action: chosen::Held::new(later(receiver, method, argument)), armed: true }
    }

    pub fn disarm(&mut self) {
        self.armed = false;
    }
}

impl Drop for Undo {
    fn drop(&mut self) {
        self.action.release(self.armed);
    }
}

/// What a timer settles, and the guard that clears it.
pub(super) fn set_timer(ms: f64) -> (Settled, Undo) {
    let (fired, action) = chosen::set_timer(ms);
    (fired, Undo { action, armed: true })
}
