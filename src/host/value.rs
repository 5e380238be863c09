//! A handle to any host value, with operations that never throw through wasm.
//!
//! Payloads and text stay on the host's side: copying them in would cost time, wasm memory and lone surrogates.

use crate::wire::envelope::Json;
use alloc::{boxed::Box, string::String, vec::Vec};
use core::cell::Cell;
use wasm_bindgen::prelude::*;

pub(super) mod imports {
    use super::*;

    #[wasm_bindgen(module = "/src/host/host.js")]
    extern "C" {
        pub fn get(object: &JsValue, key: &JsValue) -> JsValue;
        pub fn put(object: &JsValue, key: &JsValue, value: &JsValue);
        #[wasm_bindgen(catch)]
        pub fn apply(callee: &JsValue, receiver: &JsValue, a: &JsValue, b: &JsValue) -> Result<JsValue, JsValue>;
        #[wasm_bindgen(catch)]
        pub fn invoke(receiver: &JsValue, name: &JsValue, a: &JsValue, b: &JsValue) -> Result<JsValue, JsValue>;
        pub fn attempt(receiver: &JsValue, name: &JsValue, a: &JsValue, b: &JsValue) -> JsValue;
        pub fn later(receiver: &JsValue, name: &JsValue, a: &JsValue) -> JsValue;
        pub fn root() -> JsValue;
        pub fn construct(name: &JsValue, a: &JsValue) -> JsValue;
        pub fn object() -> JsValue;
        pub fn merged(a: &JsValue, b: &JsValue) -> JsValue;
        #[wasm_bindgen(js_name = "type")]
        pub fn type_of(value: &JsValue) -> u8;
        pub fn number(value: &JsValue, otherwise: f64) -> f64;
        pub fn concat(a: &JsValue, b: &JsValue) -> JsValue;
        pub fn fill(template: &JsValue, a: &JsValue, b: &JsValue) -> JsValue;
        pub fn matches(text: &JsValue, source: &JsValue) -> bool;
        pub fn decode(bytes: &[u8]) -> JsValue;
        pub fn deferred() -> JsValue;
        pub fn redact(value: &JsValue, secrets: &JsValue) -> JsValue;
    }
}

#[derive(Clone)]
#[repr(transparent)]
pub struct Js(pub JsValue);

/// `undefined`.
pub const NONE: &Js = &Js(JsValue::UNDEFINED);

/// What `type` in host.js returns.
enum Type {
    Absent,
    Object,
    Array,
    String,
    Number,
    Function,
}

/// Shared state that is sound because the crate refuses to build with threads.
pub(super) struct SingleThreaded<T>(pub T);
// SAFETY: there is one thread on wasm32 without atomics, and on other targets every host call panics.
unsafe impl<T> Sync for SingleThreaded<T> {}

/// Several times the number of literals in the crate.
const WORD_SLOTS: usize = 2048;
type Word = (&'static str, Js);
static WORDS: SingleThreaded<[Cell<Option<&'static Word>>; WORD_SLOTS]> =
    SingleThreaded([const { Cell::new(None) }; WORD_SLOTS]);

/// A literal as a host string. Each is decoded once and then found by its address.
#[inline(never)]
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

fn lift(outcome: Result<JsValue, JsValue>) -> Result<Js, Js> {
    outcome.map(Js).map_err(Js)
}

/// Making values.
impl Js {
    pub fn none() -> Js {
        Js(JsValue::UNDEFINED)
    }

    pub fn text(text: &str) -> Js {
        Js(JsValue::from_str(text))
    }

    /// Bytes as text, with U+FFFD for what is not UTF-8.
    pub fn decode(bytes: &[u8]) -> Js {
        Js(imports::decode(bytes))
    }

    pub fn from_number(number: f64) -> Js {
        Js(JsValue::from_f64(number))
    }

    pub fn from_bool(flag: bool) -> &'static Js {
        if flag { const { &Js(JsValue::TRUE) } } else { const { &Js(JsValue::FALSE) } }
    }

    pub fn object() -> Js {
        Js(imports::object())
    }

    /// An object with one member.
    #[inline(never)]
    pub fn with(key: &'static str, value: &Js) -> Js {
        Js::object().and(key, value)
    }

    /// An object that takes any key as data, `__proto__` too.
    pub fn dictionary() -> Js {
        Js::global("Object").call1("create", &Js(JsValue::NULL))
    }

    #[inline(never)]
    pub fn array() -> Js {
        Js::construct("Array", NONE)
    }

    #[inline(never)]
    pub fn map() -> Js {
        Js::construct("Map", NONE)
    }

    #[inline(never)]
    pub fn set_of(items: &Js) -> Js {
        Js::construct("Set", items)
    }

    /// Only for constructors that cannot throw on `argument`.
    pub fn construct(class: &'static str, argument: &Js) -> Js {
        Js(imports::construct(&word(class).0, &argument.0))
    }

    pub fn root() -> Js {
        Js(imports::root())
    }

    #[inline(never)]
    pub fn global(name: &'static str) -> Js {
        Js::root().get(name)
    }

    /// The template with its first two `%` replaced.
    #[inline(never)]
    pub fn fill(template: &'static str, a: &Js, b: &Js) -> Js {
        Js(imports::fill(&word(template).0, &a.0, &b.0))
    }
}

/// Asking what a value is.
impl Js {
    #[inline(never)]
    fn is_a(&self, wanted: Type) -> bool {
        imports::type_of(&self.0) == wanted as u8
    }

    /// `undefined` or `null`.
    pub fn is_absent(&self) -> bool {
        self.is_a(Type::Absent)
    }

    pub fn is_present(&self) -> bool {
        !self.is_absent()
    }

    /// An object that is not an array.
    pub fn is_object(&self) -> bool {
        self.is_a(Type::Object)
    }

    pub fn is_array(&self) -> bool {
        self.is_a(Type::Array)
    }

    pub fn is_string(&self) -> bool {
        self.is_a(Type::String)
    }

    pub fn is_number(&self) -> bool {
        self.is_a(Type::Number)
    }

    pub fn is_function(&self) -> bool {
        self.is_a(Type::Function)
    }

    pub fn is_true(&self) -> bool {
        self.same(Js::from_bool(true))
    }

    /// `===`.
    pub fn same(&self, other: &Js) -> bool {
        self.0 == other.0
    }

    #[inline(never)]
    pub fn is(&self, literal: &'static str) -> bool {
        self.same(word(literal))
    }

    /// Whether this is a string in which the regular expression finds a match, ignoring case.
    #[inline(never)]
    pub fn matches(&self, pattern: &'static str) -> bool {
        imports::matches(&self.0, &word(pattern).0)
    }

    pub fn number_or(&self, otherwise: f64) -> f64 {
        imports::number(&self.0, otherwise)
    }

    /// A copy in wasm memory; empty for anything but a string.
    #[inline(never)]
    pub fn to_rust(&self) -> String {
        self.0.as_string().unwrap_or_default()
    }

    #[inline(never)]
    pub fn or(self, otherwise: &Js) -> Js {
        if self.is_absent() { otherwise.clone() } else { self }
    }
}

/// Members.
impl Js {
    /// `undefined` if this value has no such member, or no members at all.
    pub fn at(&self, key: &Js) -> Js {
        Js(imports::get(&self.0, &key.0))
    }

    #[inline(never)]
    pub fn get(&self, key: &'static str) -> Js {
        self.at(word(key))
    }

    /// `self[outer][inner]`.
    #[inline(never)]
    pub fn get2(&self, outer: &'static str, inner: &'static str) -> Js {
        self.get(outer).get(inner)
    }

    #[inline(never)]
    pub fn has(&self, key: &'static str) -> bool {
        self.get(key).is_present()
    }

    #[inline(never)]
    pub fn number(&self, key: &'static str, otherwise: f64) -> f64 {
        self.get(key).number_or(otherwise)
    }

    /// Only for objects that we made or parsed.
    pub fn put(&self, key: &Js, value: &Js) {
        imports::put(&self.0, &key.0, &value.0);
    }

    #[inline(never)]
    pub fn set(&self, key: &'static str, value: &Js) {
        self.put(word(key), value);
    }

    /// Adds a member, unless its value is absent.
    #[inline(never)]
    pub fn and(self, key: &'static str, value: &Js) -> Js {
        if value.is_present() {
            self.set(key, value);
        }
        self
    }

    #[inline(never)]
    pub fn remove(&self, key: &'static str) {
        Js::global("Reflect").call2("deleteProperty", self, word(key));
    }

    /// `{ ...self, ...over }`, of plain data.
    pub fn merged(&self, over: &Js) -> Js {
        Js(imports::merged(&self.0, &over.0))
    }

    #[inline(never)]
    pub fn len(&self) -> f64 {
        self.number("length", 0.0)
    }

    /// The items of an array, or a snapshot of a set or an iterator. Nothing for what is not iterable.
    #[inline(never)]
    pub fn items(&self) -> Items {
        let array = if self.is_array() { self.clone() } else { Js::global("Array").call1("from", self) };
        Items { length: array.len() as u32, array, index: 0 }
    }

    #[inline(never)]
    pub fn keys(&self) -> Items {
        Js::global("Object").call1("keys", self).items()
    }

    #[inline(never)]
    pub fn push(&self, item: &Js) {
        self.call1("push", item);
    }

    /// `has` of a `Map` or a `Set`.
    #[inline(never)]
    pub fn contains(&self, key: &Js) -> bool {
        self.call1("has", key).is_true()
    }
}

/// Calls. Those that return a bare `Js` give `undefined` for a throw, and leave no rejection unhandled.
impl Js {
    #[inline(never)]
    pub fn call0(&self, method: &'static str) -> Js {
        self.call1(method, NONE)
    }

    #[inline(never)]
    pub fn call1(&self, method: &'static str, a: &Js) -> Js {
        self.call2(method, a, NONE)
    }

    #[inline(never)]
    pub fn call2(&self, method: &'static str, a: &Js, b: &Js) -> Js {
        Js(imports::attempt(&self.0, &word(method).0, &a.0, &b.0))
    }

    #[inline(never)]
    pub fn try_call(&self, method: &'static str, a: &Js, b: &Js) -> Result<Js, Js> {
        lift(imports::invoke(&self.0, &word(method).0, &a.0, &b.0))
    }

    /// Calls this function with no receiver.
    #[inline(never)]
    pub fn try_apply(&self, a: &Js, b: &Js) -> Result<Js, Js> {
        lift(imports::apply(&self.0, &NONE.0, &a.0, &b.0))
    }
}

/// Text.
impl Js {
    /// Joins strings and numbers.
    #[inline(never)]
    pub fn plus(self, more: &Js) -> Js {
        Js(imports::concat(&self.0, &more.0))
    }

    /// A string as it is; anything else as it would be printed.
    #[inline(never)]
    pub fn shown(&self) -> Js {
        word("").clone().plus(self)
    }

    #[inline(never)]
    pub fn try_json(&self) -> Result<Js, Js> {
        lift(js_sys::JSON::stringify(&self.0).map(JsValue::from))
    }

    /// JSON text, or `undefined` for what has none.
    #[inline(never)]
    pub fn json(&self) -> Js {
        self.try_json().unwrap_or(Js::none())
    }

    /// The value of this JSON text, or `undefined`.
    #[inline(never)]
    pub fn parsed(&self) -> Js {
        Js::global("JSON").call1("parse", self)
    }

    /// This URL resolved against `base`, or `undefined` if that is not a URL.
    pub fn url(&self, base: &Js) -> Js {
        let text = self.to_rust();
        let url = if base.is_absent() {
            web_sys::Url::new(&text)
        } else {
            web_sys::Url::new_with_base(&text, &base.to_rust())
        };
        url.map_or(Js::none(), |url| Js(url.into()))
    }

    /// Whether two URLs have one origin. A `blob:` URL claims that of the URL inside it.
    pub fn has_origin_of(&self, other: &Js) -> bool {
        ["protocol", "host"].into_iter().all(|part| self.get(part).same(&other.get(part)))
    }

    /// This very value if it is cloneable and free of `secrets`, and otherwise a copy that is.
    pub fn redacted(&self, secrets: &Js) -> Js {
        Js(imports::redact(&self.0, &secrets.0))
    }
}

pub struct Items {
    array: Js,
    index: u32,
    length: u32,
}

impl Iterator for Items {
    type Item = Js;

    #[inline(never)]
    fn next(&mut self) -> Option<Js> {
        (self.index < self.length).then(|| {
            self.index += 1;
            self.array.at(&Js::from_number((self.index - 1).into()))
        })
    }
}

impl Json for Js {
    #[inline(never)]
    fn member(&self, key: &'static str) -> Option<Js> {
        Some(self.get(key)).filter(Js::is_present)
    }

    fn string(&self) -> Option<String> {
        self.0.as_string()
    }

    fn entries(&self) -> Vec<(String, Js)> {
        let mut entries = Vec::new();
        if !self.is_string() {
            self.keys().for_each(|key| entries.push((key.to_rust(), self.at(&key))));
        }
        entries
    }
}
