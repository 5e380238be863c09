//! A response's body, read in bounded slices and released on drop.

use super::{Js, NONE, Settled, Undo, imports, word};
use alloc::{vec, vec::Vec};

/// The most of a chunk that is in wasm memory at once.
const SLICE_BYTES: u32 = 64 * 1024;

/// An `AbortController` that fires on drop.
pub struct Abort {
    pub signal: Js,
    undo: Undo,
}

impl Abort {
    pub fn new() -> Self {
        let controller = web_sys::AbortController::new().map_or(Js::none(), |made| Js::of(made.into()));
        Self { signal: controller.get("signal"), undo: Undo::new(&controller, "abort", NONE) }
    }

    pub fn disarm(&mut self) {
        self.undo.disarm();
    }
}

pub struct Body {
    /// Absent once the body has ended.
    reader: Js,
    chunk: Js,
    offset: u32,
    length: u32,
    // Both are needed: a supplied `fetch` may ignore the signal, and cancelling does not close every runtime's socket.
    cancel: Undo,
    abort: Abort,
}

impl Body {
    /// `abort` is that of the request. The error is what was thrown.
    pub fn of(response: &Js, abort: Abort) -> Result<Self, Js> {
        let stream = response.get("body");
        let reader = if stream.is_absent() { Js::none() } else { stream.try_call("getReader", NONE, NONE)? };
        let cancel = Undo::new(&reader, "cancel", NONE);
        let mut body = Self { reader, chunk: Js::none(), offset: 0, length: 0, cancel, abort };
        if body.has_ended() {
            body.end();
        }
        Ok(body)
    }

    pub fn has_ended(&self) -> bool {
        self.reader.is_known_absent()
    }

    fn end(&mut self) {
        self.reader = Js::none();
        self.cancel.disarm();
        self.abort.disarm();
    }

    /// The next bytes; none at the end. The error is what was thrown.
    pub async fn read(&mut self) -> Result<Vec<u8>, Js> {
        while self.offset == self.length {
            if self.has_ended() {
                return Ok(Vec::new());
            }
            self.chunk = Js::none();
            let step = Settled::new(&self.reader.try_call("read", NONE, NONE)?).await?;
            self.take(&step)?;
        }
        let start = self.offset;
        self.offset = self.length.min(start.saturating_add(SLICE_BYTES));
        let mut bytes = vec![0; (self.offset - start) as usize];
        imports::copy(&self.chunk, start, &mut bytes);
        Ok(bytes)
    }

    fn take(&mut self, step: &Js) -> Result<(), Js> {
        if step.flag("done") {
            self.end();
            return Ok(());
        }
        self.chunk = step.get("value");
        if self.chunk.number("BYTES_PER_ELEMENT", 0.0) != 1.0 {
            return Err(word("the response's body is not a stream of bytes").clone());
        }
        (self.offset, self.length) = (0, self.chunk.len() as u32);
        Ok(())
    }
}
