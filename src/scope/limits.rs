//! The limits that the `limits` option sets, with their defaults.

use super::{Job, Key};
use crate::{
    error::{Failure, Kind},
    host::{Js, word},
};

const MIB: u32 = 1024 * 1024;

pub struct Limit {
    option: &'static str,
    default: u32,
}

pub static MESSAGE_BYTES: Limit = Limit { option: "messageBytes", default: 16 * MIB };
pub static BUFFERED_BYTES: Limit = Limit { option: "bufferedBytes", default: 16 * MIB };
pub static PAGES: Limit = Limit { option: "pages", default: 1000 };
pub static LIST_BYTES: Limit = Limit { option: "listBytes", default: 16 * MIB };
pub static REDIRECTS: Limit = Limit { option: "redirects", default: 5 };
pub static INPUT_ROUNDS: Limit = Limit { option: "inputRounds", default: 32 };
pub static QUEUED_CHANGES: Limit = Limit { option: "queuedChanges", default: 1000 };
pub static CACHE_BYTES: Limit = Limit { option: "cacheBytes", default: 4 * MIB };

impl Limit {
    pub fn of(&self, job: &Job) -> f64 {
        job.settings.get(Key::Limits).number(self.option, self.default.into())
    }

    /// `what` says what there was too much of.
    pub fn passed(&self, job: &Job, what: &'static str) -> Failure {
        let option = Js::fill("limits.% (%)", word(self.option), &Js::from_number(self.of(job)));
        Kind::Limit.about_both("%; raise %", word(what), &option)
    }
}
