//! The npm package's executor: js/driver.ts polls each future by itself, in its caller's own context.
//!
//! The host holds every callback, so no Rust closure or waker can outlive a trap or cross between requests.

use super::{Js, Work};
use alloc::boxed::Box;
use core::{
    pin::Pin,
    task::{Context, Poll, Waker},
};
use wasm_bindgen::prelude::*;

// Flags are bytes, which need no shim.
#[wasm_bindgen(raw_module = "mayfly:driver")]
extern "C" {
    fn drive(task: *mut Work) -> JsValue;
    fn finish(fulfilled: u8, value: &JsValue);
    fn watch(promise: &JsValue) -> JsValue;
    fn progress(watched: &JsValue) -> u8;
    pub(super) fn hold(action: &JsValue);
    pub(super) fn release(action: &JsValue, run: u8);
    /// Tells the driver that the current task will run again within `ms`, if its request is still alive.
    #[wasm_bindgen(js_name = extendLease)]
    pub fn extend_lease(ms: f64);
}

/// The outcome of a promise, or a plain value. It wakes the task that made it.
pub struct Settled(Js);

impl Settled {
    pub fn new(promise: &Js) -> Self {
        Self(Js(watch(&promise.0)))
    }
}

impl Future for Settled {
    type Output = Result<Js, Js>;

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<Self::Output> {
        match progress(&self.0.0) {
            0 => Poll::Pending,
            1 => Poll::Ready(Ok(self.0.get("value"))),
            _ => Poll::Ready(Err(self.0.get("value"))),
        }
    }
}

/// Starts `work` on the next microtask, and returns its promise.
pub fn spawn(work: Work) -> Js {
    Js(drive(Box::into_raw(Box::new(work))))
}

/// # Safety
/// `task` came from `spawn`, is not being polled, and has neither finished nor been discarded.
pub unsafe fn poll(task: *mut Work) {
    // SAFETY: as the caller promises.
    let work = unsafe { &mut *task };
    if let Poll::Ready(outcome) = work.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
        // SAFETY: `finish` tells the driver not to use `task` again.
        unsafe { discard(task) };
        let (Ok(value) | Err(value)) = &outcome;
        finish(outcome.is_ok().into(), &value.0);
    }
}

/// # Safety
/// As for `poll`.
pub unsafe fn discard(task: *mut Work) {
    // SAFETY: as the caller promises.
    drop(unsafe { Box::from_raw(task) });
}
