//! A `Cell` for what is not `Copy`. It hands out clones, so there is no borrow for a callback to run into.

use core::cell::Cell;

#[derive(Default)]
pub struct Var<T>(Cell<T>);

impl<T: Clone + Default> Var<T> {
    pub fn get(&self) -> T {
        let value = self.0.take();
        self.0.set(value.clone());
        value
    }

    pub fn set(&self, value: T) {
        self.0.set(value);
    }
}
