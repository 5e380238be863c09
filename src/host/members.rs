//! Reads and writes the members of host objects and collections.

use super::{Js, imports, value::applied, word};
use crate::wire::json::{Json, Text};
use alloc::string::String;

impl Js {
    /// `undefined` if this value has no such member, or no members at all.
    pub fn at(&self, key: &Js) -> Js {
        if self.is_known_absent() { Js::none() } else { Js::of(imports::get(self, key)) }
    }

    pub fn get(&self, key: &'static str) -> Js {
        self.at(word(key))
    }

    /// `self[outer][inner]`.
    pub fn get2(&self, outer: &'static str, inner: &'static str) -> Js {
        self.get(outer).get(inner)
    }

    pub fn has(&self, key: &'static str) -> bool {
        !self.is_known_absent() && imports::has(self, word(key))
    }

    /// `get`, for a member that is mostly absent. Then it, and all that is asked of the answer, costs one call.
    pub fn rare(&self, key: &'static str) -> Js {
        if self.has(key) { self.get(key) } else { Js::none() }
    }

    /// `self[key] === value`.
    pub fn holds(&self, key: &'static str, value: &Js) -> bool {
        !self.is_known_absent() && imports::holds(self, word(key), value)
    }

    /// `self[key] === literal`.
    pub fn says(&self, key: &'static str, literal: &'static str) -> bool {
        self.holds(key, word(literal))
    }

    /// `self[key] === true`.
    pub fn flag(&self, key: &'static str) -> bool {
        self.holds(key, Js::from_bool(true))
    }

    /// Only for objects that we made or parsed.
    pub fn set_number(&self, key: &'static str, value: f64) {
        imports::put_number(self, word(key), value);
    }

    pub fn and_number(self, key: &'static str, value: f64) -> Js {
        self.set_number(key, value);
        self
    }

    pub fn number(&self, key: &'static str, otherwise: f64) -> f64 {
        if self.is_known_absent() { otherwise } else { imports::get_number(self, word(key), otherwise) }
    }

    /// Only for objects that we made or parsed.
    pub fn put(&self, key: &Js, value: &Js) {
        imports::put(self, key, value);
    }

    pub fn set(&self, key: &'static str, value: &Js) {
        self.put(word(key), value);
    }

    /// Adds a member, unless its value is absent.
    pub fn and(self, key: &'static str, value: &Js) -> Js {
        if !value.is_known_absent() {
            imports::extend(&self, word(key), value);
        }
        self
    }

    /// Removes a member, and returns it.
    pub fn take(&self, key: &'static str) -> Js {
        let member = self.get(key);
        Js::global("Reflect").call2("deleteProperty", self, word(key));
        member
    }

    /// An object with those of the three members that this one has.
    pub fn pick(&self, [a, b, c]: [&'static str; 3]) -> Js {
        Js::of(imports::pick(self, word(a), word(b), word(c)))
    }

    /// `{ ...self, ...over }`, of plain data.
    pub fn merged(&self, over: &Js) -> Js {
        if self.is_known_absent() && over.is_known_absent() {
            Js::object()
        } else {
            Js::of(imports::merged(self, over))
        }
    }

    /// `{ ...self }`, of an object whose getters may throw.
    pub fn try_spread(&self) -> Result<Js, Js> {
        applied(imports::spread(self))
    }

    pub fn len(&self) -> f64 {
        self.number("length", 0.0)
    }

    /// The items of an array, or a snapshot of a set or an iterator. Nothing for what is not iterable.
    pub fn items(&self) -> Items {
        let array = Js::of(imports::items(self));
        Items { length: array.len() as i32, array, index: 0 }
    }

    /// Only for an array.
    pub fn item(&self, index: i32) -> Js {
        Js::of(imports::item(self, index))
    }

    pub fn keys(&self) -> Items {
        Js::of(imports::keys(self)).items()
    }

    pub fn push(&self, item: &Js) {
        self.call1("push", item);
    }

    /// The oldest key of a `Map`, if it has any.
    pub fn first_key(&self) -> Js {
        self.call0("keys").call0("next").get("value")
    }

    /// `has` of a `Map` or a `Set`.
    pub fn contains(&self, key: &Js) -> bool {
        self.call1("has", key).is_true()
    }
}

pub struct Items {
    array: Js,
    index: i32,
    length: i32,
}

impl Iterator for Items {
    type Item = Js;

    fn next(&mut self) -> Option<Js> {
        (self.index < self.length).then(|| {
            self.index += 1;
            self.array.item(self.index - 1)
        })
    }
}

impl Text for Js {
    fn is(&self, literal: &'static str) -> bool {
        self.is(literal)
    }
}

impl Json for Js {
    type Key = Js;

    fn member(&self, key: &'static str) -> Option<Js> {
        self.has(key).then(|| self.get(key))
    }

    fn has_member(&self, key: &'static str) -> bool {
        self.has(key)
    }

    fn string(&self) -> Option<String> {
        self.is_string().then(|| self.to_rust())
    }

    fn list(&self) -> Option<impl Iterator<Item = Js>> {
        self.is_array().then(|| self.items())
    }

    fn entries_around(&self, key: &'static str) -> impl Iterator<Item = (Js, Js)> {
        Js::of(imports::keys_around(self, word(key))).items().map(|key| (key.clone(), self.at(&key)))
    }
}
