//! A handle to any host value, with operations that never throw through wasm.
//!
//! Payloads and text stay on the host's side: copying them in would cost time, wasm memory and lone surrogates.

use super::imports;
use crate::wire::envelope::Json;
use alloc::{boxed::Box, string::String, vec::Vec};
use core::cell::Cell;
use wasm_bindgen::{JsValue, convert::IntoWasmAbi};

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
        Js::decode(text.as_bytes())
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

    /// An object for a record with many fields, which no caller gets to see.
    pub fn record() -> Js {
        Js(imports::record())
    }

    /// An object with one member.
    pub fn with(key: &'static str, value: &Js) -> Js {
        Js::object().and(key, value)
    }

    /// An object that takes any key as data, `__proto__` too.
    pub fn dictionary() -> Js {
        Js::global("Object").call1("create", &Js(JsValue::NULL))
    }

    pub fn array() -> Js {
        Js::construct("Array", NONE)
    }

    pub fn map() -> Js {
        Js::construct("Map", NONE)
    }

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

    pub fn global(name: &'static str) -> Js {
        Js(imports::global(&word(name).0))
    }

    /// The template with its first two `%` replaced.
    pub fn fill(template: &'static str, a: &Js, b: &Js) -> Js {
        Js(imports::fill(&word(template).0, &a.0, &b.0))
    }
}

/// Asking what a value is.
impl Js {
    fn is_a(&self, wanted: Type) -> bool {
        wanted as u8 == if self.is_known_absent() { Type::Absent as u8 } else { imports::type_of(&self.0) }
    }

    /// Whether this is the `undefined` that Rust itself made, which takes no call to the host to see.
    fn is_known_absent(&self) -> bool {
        (&self.0).into_abi() == (&NONE.0).into_abi()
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

    pub fn is_null(&self) -> bool {
        self.same(const { &Js(JsValue::NULL) })
    }

    pub fn is_boolean(&self) -> bool {
        self.is_true() || self.same(Js::from_bool(false))
    }

    pub fn is_true(&self) -> bool {
        !self.is_known_absent() && self.same(Js::from_bool(true))
    }

    /// `===`.
    pub fn same(&self, other: &Js) -> bool {
        self.0 == other.0
    }

    pub fn is(&self, literal: &'static str) -> bool {
        self.same(word(literal))
    }

    /// Whether this is a string in which the regular expression finds a match, ignoring case.
    pub fn matches(&self, pattern: &'static str) -> bool {
        imports::matches(&self.0, &word(pattern).0)
    }

    pub fn number_or(&self, otherwise: f64) -> f64 {
        imports::number(&self.0, otherwise)
    }

    /// A copy in wasm memory; empty for anything but a string.
    pub fn to_rust(&self) -> String {
        if !self.is_string() {
            return String::new();
        }
        // UTF-8 takes at most three bytes for each UTF-16 unit.
        let mut bytes = alloc::vec![0; (self.len() as usize).saturating_mul(3)];
        let written = imports::encode(&self.0, &mut bytes);
        bytes.truncate(written as usize);
        // SAFETY: `TextEncoder` writes whole UTF-8 sequences only.
        unsafe { String::from_utf8_unchecked(bytes) }
    }

    pub fn or(self, otherwise: &Js) -> Js {
        match self.is_absent() {
            false => self,
            true if otherwise.is_known_absent() => Js::none(),
            true => otherwise.clone(),
        }
    }
}

/// Members.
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

    /// `has` of a `Map` or a `Set`.
    pub fn contains(&self, key: &Js) -> bool {
        self.call1("has", key).is_true()
    }
}

/// Calls. Those that return a bare `Js` give `undefined` for a throw, and leave no rejection unhandled.
impl Js {
    pub fn call0(&self, method: &'static str) -> Js {
        self.call1(method, NONE)
    }

    pub fn call1(&self, method: &'static str, a: &Js) -> Js {
        self.call2(method, a, NONE)
    }

    pub fn call2(&self, method: &'static str, a: &Js, b: &Js) -> Js {
        Js(imports::attempt(&self.0, &word(method).0, &a.0, &b.0))
    }

    pub fn try_call(&self, method: &'static str, a: &Js, b: &Js) -> Result<Js, Js> {
        lift(imports::invoke(&self.0, &word(method).0, &a.0, &b.0))
    }

    /// Calls this function with no receiver.
    pub fn try_apply(&self, a: &Js, b: &Js) -> Result<Js, Js> {
        lift(imports::apply(&self.0, &NONE.0, &a.0, &b.0))
    }
}

/// Text.
impl Js {
    /// Joins strings and numbers.
    pub fn plus(self, more: &Js) -> Js {
        Js(imports::concat(&self.0, &more.0))
    }

    /// `slice` of a string; `undefined` for anything else.
    pub fn slice(&self, start: i32, end: i32) -> Js {
        Js(imports::slice(&self.0, start, end))
    }

    /// This JSON text, which ends in a nested object, with the members of the JSON object `members` added to that.
    pub fn spliced(&self, members: &Js) -> Js {
        Js(imports::splice(&self.0, &members.0))
    }

    /// This string's UTF-8, in Base64.
    pub fn base64(&self) -> Js {
        Js(imports::base64(&self.0))
    }

    /// `includes` of a string or an array.
    pub fn includes(&self, part: &Js) -> bool {
        self.call1("includes", part).is_true()
    }

    /// A string as it is; anything else as it would be printed.
    pub fn shown(&self) -> Js {
        word("").clone().plus(self)
    }

    pub fn try_json(&self) -> Result<Js, Js> {
        lift(js_sys::JSON::stringify(&self.0).map(JsValue::from))
    }

    /// JSON text, or `undefined` for what has none.
    pub fn json(&self) -> Js {
        self.try_json().unwrap_or(Js::none())
    }

    /// The value of this JSON text, or `undefined`.
    pub fn parsed(&self) -> Js {
        Js(imports::parse(&self.0))
    }

    /// This URL resolved against `base`, or `undefined` if that is not a URL.
    pub fn url(&self, base: &Js) -> Js {
        // An absolute URL is its own base, and a relative one is none.
        let url = web_sys::Url::new_with_base(&self.to_rust(), &base.clone().or(self).to_rust());
        url.map_or(Js::none(), |url| Js(url.into()))
    }

    pub fn is_http_url(&self) -> bool {
        self.get("protocol").matches("^https?:$")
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

    fn nested(&self) -> Vec<(String, Js)> {
        self.entries_of(Js(imports::nested_keys(&self.0)).items())
    }
}

impl Js {
    fn entries_of(&self, keys: Items) -> Vec<(String, Js)> {
        let mut entries = Vec::new();
        keys.for_each(|key| entries.push((key.to_rust(), self.at(&key))));
        entries
    }
}
