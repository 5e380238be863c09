//! Reads a body that is not an event stream, and stops when it has nothing more to give, whether or not it ends.

use super::Response;
use crate::host::{Js, TextBuffer, within};
use alloc::vec::Vec;
use core::pin::pin;

/// Far more than an error shows, so that secrets are removed before the real cut.
pub const MAX_SAMPLE_LENGTH: i32 = 16 * 1024;
const END_WAIT_MS: f64 = 100.0;
/// How often a stalled body is parsed to see whether it is whole.
const MAX_PEEKS: u8 = 8;

/// White space, or a byte of a byte order mark.
fn is_blank(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\r' | b'\n' | 0xEF | 0xBB | 0xBF)
}

#[derive(Default)]
pub struct Document {
    /// The first and the latest byte that are not blank.
    first: Option<u8>,
    last: Option<u8>,
    peeks: u8,
}

impl Document {
    /// Whether it is known to be something other than JSON-RPC, such as a page.
    pub fn is_prose(&self) -> bool {
        self.first.is_some_and(|byte| !matches!(byte, b'{' | b'['))
    }

    /// The next bytes after `so_far`. None once that is a whole JSON value, or an excerpt of something else.
    pub async fn read(&mut self, response: &mut Response, so_far: &TextBuffer) -> Result<Vec<u8>, Js> {
        if self.is_prose() && so_far.len() >= MAX_SAMPLE_LENGTH.into() {
            return Ok(Vec::new());
        }
        let is_expendable = self.is_prose() || response.status == 202;
        // A body with a length ends by itself.
        let may_be_whole = matches!(self.last, Some(b'}' | b']'))
            && self.peeks < MAX_PEEKS
            && response.header("content-length").is_absent();
        let mut read = pin!(response.body.read());
        let early = if is_expendable || may_be_whole { within(END_WAIT_MS, read.as_mut()).await } else { None };
        let bytes = match early {
            Some(read) => read?,
            None if is_expendable || (may_be_whole && Self::text(so_far.peek()).parsed().is_present()) => Vec::new(),
            None => {
                self.peeks += u8::from(may_be_whole);
                read.await?
            }
        };
        let mut visible = bytes.iter().copied().filter(|byte| !is_blank(*byte));
        self.first = self.first.or_else(|| visible.clone().next());
        self.last = visible.next_back().or(self.last);
        Ok(bytes)
    }

    /// Without a byte order mark, which JavaScript counts as white space.
    pub fn text(raw: Js) -> Js {
        raw.call0("trimStart")
    }
}
