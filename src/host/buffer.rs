//! Gathers one message as host text, under a budget that all messages of the isolate share.
//!
//! Within the budget every message grows freely. Past it, one large message at a time holds the overdraft and the
//! others stop reading. They wait on timers of their own, since one request must never wake another.

use super::{Js, SingleThreaded, sleep, word};
use crate::wire::text::whole_characters;
use alloc::{rc::Rc, vec::Vec};
use core::{cell::Cell, mem::replace};

/// More bytes than this do not wait in wasm memory for the next chunk.
const SPILL_BYTES: usize = 4096;
/// A message smaller than this never waits, so that large ones cannot hold up ordinary calls.
const SMALL_BYTES: f64 = 128.0 * 1024.0;
const RECHECK_MS: f64 = 10.0;
/// A holder of the overdraft that gains nothing in this many rechecks loses its text. They are counted, not timed,
/// because a busy isolate stalls everyone alike.
const STALLED_RECHECKS: u32 = 100;

struct Isolate {
    buffered: Cell<f64>,
    overdraft: Cell<Option<Rc<Spilled>>>,
}

static ISOLATE: SingleThreaded<Isolate> =
    SingleThreaded(Isolate { buffered: Cell::new(0.0), overdraft: Cell::new(None) });

/// The part of a message that is already host text.
#[derive(Default)]
struct Spilled {
    text: Cell<Option<Js>>,
    bytes: Cell<f64>,
    evicted: Cell<bool>,
}

impl Spilled {
    /// Returns the bytes at the end that are not yet a whole character.
    fn append<'a>(&self, bytes: &'a [u8]) -> &'a [u8] {
        let Some((whole, rest)) = bytes.split_at_checked(whole_characters(bytes)) else { return bytes };
        self.text.set(Some(self.text.take().unwrap_or(word("").clone()).plus(&Js::decode(whole))));
        self.bytes.update(|held| held + whole.len() as f64);
        ISOLATE.0.buffered.update(|all| all + whole.len() as f64);
        rest
    }

    fn take(&self) -> Option<Js> {
        ISOLATE.0.buffered.update(|all| all - self.bytes.take());
        let holder = ISOLATE.0.overdraft.take();
        ISOLATE.0.overdraft.set(holder.filter(|holder| !core::ptr::eq(&**holder, self)));
        self.text.take()
    }
}

#[derive(Default)]
pub struct TextBuffer {
    spilled: Rc<Spilled>,
    tail: Vec<u8>,
}

impl TextBuffer {
    pub fn len(&self) -> f64 {
        self.spilled.bytes.get() + self.tail.len() as f64
    }

    pub fn push(&mut self, bytes: &[u8]) {
        let is_spilled_as_it_lies = self.tail.is_empty() && bytes.len() >= SPILL_BYTES;
        self.tail.extend_from_slice(if is_spilled_as_it_lies { self.spilled.append(bytes) } else { bytes });
    }

    /// Empties the buffer. An evicted message comes out empty.
    pub fn take(&mut self) -> Js {
        let tail = Js::decode(&self.tail);
        self.tail.clear();
        match self.spilled.take() {
            _ if self.spilled.evicted.get() => word("").clone(),
            Some(text) => text.plus(&tail),
            None => tail,
        }
    }

    /// Whether the text was dropped to let other messages through.
    pub fn is_evicted(&self) -> bool {
        self.spilled.evicted.get()
    }

    /// The text so far.
    pub fn peek(&self) -> Js {
        let head = self.spilled.text.take();
        self.spilled.text.set(head.clone());
        head.unwrap_or(word("").clone()).plus(&Js::decode(&self.tail))
    }

    /// Waits until `budget` lets this message grow. Call it before each read.
    pub async fn reserve(&mut self, budget: impl Fn() -> f64) {
        self.spill();
        let (isolate, mut held, mut rechecks) = (&ISOLATE.0, 0.0, 0);
        while self.len() >= SMALL_BYTES && isolate.buffered.get() > budget() {
            let holder = isolate.overdraft.take().unwrap_or_else(|| self.spilled.clone());
            isolate.overdraft.set(Some(holder.clone()));
            if Rc::ptr_eq(&holder, &self.spilled) {
                return;
            }
            rechecks = if replace(&mut held, holder.bytes.get()) == holder.bytes.get() { rechecks + 1 } else { 0 };
            if rechecks == STALLED_RECHECKS {
                holder.evicted.set(true);
                holder.take();
                rechecks = 0;
            } else {
                sleep(RECHECK_MS).await;
            }
        }
    }

    fn spill(&mut self) {
        if self.tail.len() < SPILL_BYTES {
            self.tail.shrink_to(SPILL_BYTES);
            return;
        }
        self.tail = self.spilled.append(&self.tail).to_vec();
    }
}

impl Drop for TextBuffer {
    fn drop(&mut self) {
        self.spilled.take();
    }
}
