//! Literals as host strings.

use super::{Js, NONE};
use alloc::boxed::Box;
use core::cell::Cell;

/// Shared state that is sound because the crate refuses to build with threads.
pub struct SingleThreaded<T>(pub T);
// SAFETY: there is one thread on wasm32 without atomics, and on other targets every host call panics.
unsafe impl<T> Sync for SingleThreaded<T> {}

/// Several times the number of literals in the crate.
const WORD_SLOTS: usize = 2048;
type Word = (&'static str, Js);
static WORDS: SingleThreaded<[Cell<Option<&'static Word>>; WORD_SLOTS]> =
    SingleThreaded([const { Cell::new(None) }; WORD_SLOTS]);

/// A literal as a host string. Each is decoded once and then found by its address.
pub fn word(literal: &'static str) -> &'static Js {
    let mut place = literal.as_ptr() as usize;
    while let Some(slot) = WORDS.0.get(place % WORD_SLOTS) {
        match slot.get() {
            Some((known, value)) if core::ptr::eq(*known, literal) => return value,
            Some(_) => place += 1,
            None => slot.set(Some(Box::leak(Box::new((literal, Js::text(literal)))))),
        }
    }
    NONE
}
