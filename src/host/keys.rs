//! Asks which of many keys an object has, in one call to the host.

use super::{Js, SingleThreaded, imports};
use core::cell::OnceCell;

/// Up to 31 keys.
pub struct Keys {
    names: &'static [&'static str],
    /// Maps each name to its bit.
    bits: SingleThreaded<OnceCell<Js>>,
}

impl Keys {
    pub const fn new(names: &'static [&'static str]) -> Self {
        assert!(names.len() < 32);
        Self { names, bits: SingleThreaded(OnceCell::new()) }
    }

    /// Bit `n` is set if the plain `object` has the `n`th key, with a value that is not absent.
    pub fn present_in(&self, object: &Js) -> i32 {
        if object.is_known_absent() {
            return 0;
        }
        let bits = self.bits.0.get_or_init(|| {
            let numbered = self.names.iter().zip(0..);
            numbered.fold(Js::object(), |bits, (name, place)| bits.and_number(name, f64::from(1 << place)))
        });
        imports::present(object, bits)
    }
}
