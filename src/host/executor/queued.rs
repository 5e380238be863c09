//! The Rust API's executor: wasm-bindgen-futures, which the Worker around it already runs on.

use super::{Deferred, Js, Work, later};
use crate::host::NONE;
use core::{
    pin::Pin,
    task::{Context, Poll},
};
use wasm_bindgen_futures::{JsFuture, future_to_promise};

/// The outcome of a promise, or a plain value.
pub struct Settled(JsFuture);

impl Settled {
    pub fn new(promise: &Js) -> Self {
        Self(js_sys::Promise::resolve(&**promise).into())
    }
}

impl Future for Settled {
    type Output = Result<Js, Js>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(context).map(|outcome| outcome.map(Js::of).map_err(Js::of))
    }
}

/// The instance belongs to the Worker, so there is no recovery from a trap to prepare for.
pub struct Held(Js);

impl Held {
    pub fn new(action: Js) -> Self {
        Self(action)
    }

    pub fn release(&self, run: bool) {
        if run {
            let _ = self.0.try_apply(NONE, NONE);
        }
    }
}

/// A timer, and the action that clears it.
pub fn set_timer(ms: f64) -> (Settled, Held) {
    let (global, fired) = (Js::global("globalThis"), Deferred::new());
    let timer = global.call2("setTimeout", &fired.get("resolve"), &Js::from_number(ms));
    (fired.settled(), Held(later(&global, "clearTimeout", &timer)))
}

/// Starts `work` on the next microtask, and returns its promise. Nobody has to handle its rejection.
pub fn spawn(work: Work) -> Js {
    let promise = Js::of(future_to_promise(async { work.await.map(Js::into_value).map_err(Js::into_value) }).into());
    promise.call1("catch", &Js::global("Boolean"));
    promise
}

/// Nothing here reclaims the futures of a dropped request.
pub fn extend_lease(_ms: f64) {}
