//! The npm package's executor: js/driver.ts polls each future by itself, in its caller's own context.
//!
//! The host holds every callback, so no Rust closure or waker can outlive a trap or cross between requests.

use super::{Js, Work};
use crate::host::SingleThreaded;
use alloc::boxed::Box;
use core::{
    cell::Cell,
    pin::Pin,
    task::{Context, Poll, Waker},
};
use wasm_bindgen::prelude::*;

// Flags are bytes and numbers are signed, which need no shim.
#[wasm_bindgen(raw_module = "mayfly:driver")]
extern "C" {
    fn drive(future: *mut Work) -> JsValue;
    fn finish(fulfilled: u8, value: &JsValue);
    fn watch(promise: &JsValue) -> i32;
    #[wasm_bindgen(js_name = setTimer)]
    fn host_timer(ms: f64) -> i32;
    fn hold(action: &JsValue) -> i32;
    fn release(place: i32, run: u8);
    /// Tells the driver that the current future will run again within `ms`, if its request is still alive.
    #[wasm_bindgen(js_name = extendLease)]
    pub fn extend_lease(ms: f64);
}

/// Why the current future is being polled.
struct Wake {
    wait: Cell<i32>,
    outcome: Cell<Option<Result<Js, Js>>>,
}

static WAKE: SingleThreaded<Wake> = SingleThreaded(Wake { wait: Cell::new(0), outcome: Cell::new(None) });

/// The outcome of a promise, or a plain value. It wakes the future that made it.
///
/// The outcome is offered for one poll only. So a future must poll this each time that it runs, and never put it aside
/// to wait for something else. In return, a poll that finds nothing costs no call to the host.
pub struct Settled {
    /// The number of a promise within its future, or for a timer the complement of its place.
    wait: i32,
}

impl Settled {
    pub fn new(promise: &Js) -> Self {
        Self { wait: watch(promise) }
    }
}

impl Future for Settled {
    type Output = Result<Js, Js>;

    fn poll(self: Pin<&mut Self>, _: &mut Context) -> Poll<Self::Output> {
        if WAKE.0.wait.get() == self.wait {
            WAKE.0.outcome.take().map_or(Poll::Pending, Poll::Ready)
        } else {
            Poll::Pending
        }
    }
}

/// Where the driver keeps an action, since a trap runs no destructor.
pub struct Held(i32);

impl Held {
    pub fn new(action: Js) -> Self {
        Self(hold(&action))
    }

    pub fn release(&self, run: bool) {
        release(self.0, run.into());
    }
}

/// A timer, and the action that clears it.
pub fn set_timer(ms: f64) -> (Settled, Held) {
    let place = host_timer(ms);
    (Settled { wait: !place }, Held(place))
}

/// Starts `work` on the next microtask, and returns its promise. Nobody has to handle its rejection.
pub fn spawn(work: Work) -> Js {
    Js::of(drive(Box::into_raw(Box::new(work))))
}

/// Polls `future`, because its `wait` has ended with `outcome`.
///
/// # Safety
/// `future` came from `spawn`, is not being polled, and has neither finished nor been discarded.
pub unsafe fn poll(future: *mut Work, wait: i32, outcome: Result<Js, Js>) {
    WAKE.0.wait.set(wait);
    WAKE.0.outcome.set(Some(outcome));
    // SAFETY: as the caller promises.
    let polled = unsafe { &mut *future }.as_mut().poll(&mut Context::from_waker(Waker::noop()));
    WAKE.0.outcome.set(None);
    if let Poll::Ready(outcome) = polled {
        // SAFETY: `finish` tells the driver not to use `future` again.
        unsafe { discard(future) };
        let (Ok(value) | Err(value)) = &outcome;
        finish(outcome.is_ok().into(), value);
    }
}

/// # Safety
/// As for `poll`.
pub unsafe fn discard(future: *mut Work) {
    // SAFETY: as the caller promises.
    drop(unsafe { Box::from_raw(future) });
}
