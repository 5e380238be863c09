//! Reads and writes the members of host objects and collections.

use super::{Js, imports, word};
use crate::wire::envelope::Json;
use alloc::{string::String, vec::Vec};

impl Js {
    /// `undefined` if this value has no such member, or no members at all.
    pub fn at(&self, key: &Js) -> Js {
        if self.is_known_absent() { Js::none() } else { Js(imports::get(&self.0, &key.0)) }
    }

    pub fn get(&self, key: &'static str) -> Js {
        self.at(word(key))
    }

    /// `self[outer][inner]`.
    pub fn get2(&self, outer: &'static str, inner: &'static str) -> Js {
        Js(imports::get_inner(&self.0, &word(outer).0, &word(inner).0))
    }

    pub fn has(&self, key: &'static str) -> bool {
        !self.is_known_absent() && imports::has(&self.0, &word(key).0)
    }

    /// `get`, for a member that is mostly absent. Then it, and all that is asked of the answer, costs one call.
    pub fn rare(&self, key: &'static str) -> Js {
        if self.has(key) { self.get(key) } else { Js::none() }
    }

    /// `rare`, of `self[outer][inner]`.
    pub fn rare2(&self, outer: &'static str, inner: &'static str) -> Js {
        if imports::has_inner(&self.0, &word(outer).0, &word(inner).0) { self.get2(outer, inner) } else { Js::none() }
    }

    /// `self[key] === value`.
    pub fn holds(&self, key: &'static str, value: &Js) -> bool {
        !self.is_known_absent() && imports::holds(&self.0, &word(key).0, &value.0)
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
        imports::put_number(&self.0, &word(key).0, value);
    }

    pub fn and_number(self, key: &'static str, value: f64) -> Js {
        self.set_number(key, value);
        self
    }

    pub fn number(&self, key: &'static str, otherwise: f64) -> f64 {
        if self.is_known_absent() { otherwise } else { imports::get_number(&self.0, &word(key).0, otherwise) }
    }

    /// Only for objects that we made or parsed.
    pub fn put(&self, key: &Js, value: &Js) {
        imports::put(&self.0, &key.0, &value.0);
    }

    pub fn set(&self, key: &'static str, value: &Js) {
        self.put(word(key), value);
    }

    /// Adds a member, unless its value is absent.
    pub fn and(self, key: &'static str, value: &Js) -> Js {
        if !value.is_known_absent() {
            imports::extend(&self.0, &word(key).0, &value.0);
        }
        self
    }

    pub fn remove(&self, key: &'static str) {
        Js::global("Reflect").call2("deleteProperty", self, word(key));
    }

    /// An object with those of the three members that this one has.
    pub fn pick(&self, [a, b, c]: [&'static str; 3]) -> Js {
        Js(imports::pick(&self.0, &word(a).0, &word(b).0, &word(c).0))
    }

    /// `{ ...self, ...over }`, of plain data.
    pub fn merged(&self, over: &Js) -> Js {
        Js(imports::merged(&self.0, &over.0))
    }

    pub fn len(&self) -> f64 {
        self.number("length", 0.0)
    }

    /// The items of an array, or a snapshot of a set or an iterator. Nothing for what is not iterable.
    pub fn items(&self) -> Items {
        let array = Js(imports::items(&self.0));
        Items { length: array.len() as u32, array, index: 0 }
    }

    pub fn keys(&self) -> Items {
        Js(imports::keys(&self.0)).items()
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
    index: u32,
    length: u32,
}

impl Iterator for Items {
    type Item = Js;

    fn next(&mut self) -> Option<Js> {
        (self.index < self.length).then(|| {
            self.index += 1;
            self.array.at(&Js::from_number((self.index - 1).into()))
        })
    }
}

impl Json for Js {
    fn member(&self, key: &'static str) -> Option<Js> {
        self.has(key).then(|| self.get(key))
    }

    fn has_member(&self, key: &'static str) -> bool {
        self.has(key)
    }

    fn string(&self) -> Option<String> {
        self.is_string().then(|| self.to_rust())
    }

    fn entries(&self) -> Vec<(String, Js)> {
        self.entries_of(self.keys())
    }

    fn entries_around(&self, key: &'static str) -> Vec<(String, Js)> {
        self.entries_of(Js(imports::keys_around(&self.0, &word(key).0)).items())
    }
}

impl Js {
    fn entries_of(&self, keys: Items) -> Vec<(String, Js)> {
        let mut entries = Vec::new();
        keys.for_each(|key| entries.push((key.to_rust(), self.at(&key))));
        entries
    }
}
