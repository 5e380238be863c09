//! The Rust API's executor: wasm-bindgen-futures, which the Worker around it already runs on.

use super::{Js, Work};
use crate::host::NONE;
use core::{
    pin::Pin,
    task::{Context, Poll},
};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

/// The outcome of a promise, or a plain value.
pub struct Settled(JsFuture);

impl Settled {
    pub fn new(promise: &Js) -> Self {
        Self(js_sys::Promise::resolve(&promise.0).into())
    }
}

impl Future for Settled {
    type Output = Result<Js, Js>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<Self::Output> {
        Pin::new(&mut self.0).poll(context).map(|outcome| outcome.map(Js).map_err(Js))
    }
}

/// Starts `work` on the next microtask, and returns its promise.
pub fn spawn(work: Work) -> Js {
    Js(future_to_promise(async { work.await.map(|value| value.0).map_err(|failure| failure.0) }).into())
}

// The instance belongs to the Worker, so there is no recovery from a trap and no reclaiming to prepare for.
pub(super) fn hold(_action: &JsValue) {}
pub fn extend_lease(_ms: f64) {}

pub(super) fn release(action: &JsValue, run: u8) {
    if run != 0 {
        let _ = Js(action.clone()).try_apply(NONE, NONE);
    }
}
