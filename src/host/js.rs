//! `Js`: a `JsValue` that the compiler knows is never zero.
//!
//! That lets `Option<Js>` and `Result<(), Failure>` travel in a register, which takes 2% off the wasm.

use core::{mem::transmute, num::NonZeroU32, ops::Deref};
use wasm_bindgen::JsValue;

/// Any host value.
// SAFETY, of every conversion here: a `JsValue` is one `u32`, as `transmute` checks by their sizes. It is an index into
// wasm-bindgen's table, whose first places are kept for borrowed values and never owned.
#[repr(transparent)]
pub struct Js(NonZeroU32);

/// `undefined`.
pub const NONE: &Js = &Js::of(JsValue::UNDEFINED);

impl Js {
    pub const fn of(value: JsValue) -> Self {
        unsafe { transmute(value) }
    }

    pub fn into_value(self) -> JsValue {
        unsafe { transmute(self) }
    }

    /// Whether this is the `undefined` that Rust itself made, which takes no call to the host to see.
    pub fn is_known_absent(&self) -> bool {
        self.0 == NONE.0
    }
}

impl Deref for Js {
    type Target = JsValue;

    fn deref(&self) -> &JsValue {
        unsafe { &*core::ptr::from_ref(self).cast() }
    }
}

impl Drop for Js {
    fn drop(&mut self) {
        drop(Self(self.0).into_value());
    }
}

impl Clone for Js {
    fn clone(&self) -> Self {
        if self.is_known_absent() { Self::default() } else { Self::of(JsValue::clone(self)) }
    }
}

impl Default for Js {
    fn default() -> Self {
        Self::of(JsValue::UNDEFINED)
    }
}
