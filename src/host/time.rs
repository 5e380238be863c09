//! The clock, timers and jitter.

use super::{NONE, Settled, Undo, executor::set_timer};
use core::{
    future::poll_fn,
    pin::Pin,
    task::{Context, Poll, ready},
};

/// The longest delay that `setTimeout` takes; a longer one fires at once.
const MAX_DELAY_MS: f64 = i32::MAX as f64;

pub fn now() -> f64 {
    js_sys::Date::now()
}

/// In `0.0..1.0`.
pub fn random() -> f64 {
    js_sys::Math::random()
}

/// A timer, cleared on drop.
pub struct Sleep {
    fired: Settled,
    _clear: Undo,
}

pub fn sleep(ms: f64) -> Sleep {
    let (fired, _clear) = set_timer(ms.min(MAX_DELAY_MS));
    Sleep { fired, _clear }
}

impl Future for Sleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context) -> Poll<()> {
        Pin::new(&mut self.fired).poll(context).map(drop)
    }
}

/// The output of `work`, or `None` if it takes longer than `ms`.
pub fn within<F: Future + Unpin>(ms: f64, mut work: F) -> impl Future<Output = Option<F::Output>> {
    let mut timer = Timer::Unset(ms);
    poll_fn(move |context| match Pin::new(&mut work).poll(context) {
        Poll::Ready(output) => Poll::Ready(Some(output)),
        Poll::Pending => timer.poll(context).map(|()| None),
    })
}

/// A timer that is set one microtask late. Most work is done by then, such as reading the end of a body.
enum Timer {
    Unset(f64),
    Due(f64, Settled),
    Set(Sleep),
}

impl Timer {
    fn poll(&mut self, context: &mut Context) -> Poll<()> {
        loop {
            *self = match self {
                Self::Unset(ms) => Self::Due(*ms, Settled::new(NONE)),
                Self::Due(ms, tick) => {
                    let _ = ready!(Pin::new(tick).poll(context));
                    Self::Set(sleep(*ms))
                }
                Self::Set(timer) => return Pin::new(timer).poll(context),
            }
        }
    }
}
