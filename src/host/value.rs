//! Makes, tests and calls host values, in ways that never throw through wasm.
//!
//! Payloads and text stay on the host's side: copying them in would cost time, wasm memory and lone surrogates.

use super::{Js, NONE, imports, word};
use alloc::string::String;
use wasm_bindgen::JsValue;

/// What `type` in host.js returns.
enum Type {
    Absent,
    Object,
    Array,
    String,
    Number,
    Function,
}

/// The outcome of `apply` in host.js, or of a function that ends in it.
pub(super) fn applied(returned: JsValue) -> Result<Js, Js> {
    if imports::threw() { Err(Js::of(returned)) } else { Ok(Js::of(returned)) }
}

/// Making values.
impl Js {
    pub fn none() -> Js {
        Js::of(JsValue::UNDEFINED)
    }

    pub fn text(text: &str) -> Js {
        Js::decode(text.as_bytes())
    }

    /// Bytes as text, with U+FFFD for what is not UTF-8.
    pub fn decode(bytes: &[u8]) -> Js {
        Js::of(imports::decode(bytes))
    }

    pub fn from_number(number: f64) -> Js {
        Js::of(JsValue::from_f64(number))
    }

    pub fn from_bool(flag: bool) -> &'static Js {
        if flag { const { &Js::of(JsValue::TRUE) } } else { const { &Js::of(JsValue::FALSE) } }
    }

    pub fn object() -> Js {
        Js::of(imports::object())
    }

    /// An object for a record with many fields, which no caller gets to see.
    pub fn record() -> Js {
        Js::of(imports::record())
    }

    /// An object with one member.
    pub fn with(key: &'static str, value: &Js) -> Js {
        Js::object().and(key, value)
    }

    /// An object that takes any key as data, `__proto__` too.
    pub fn dictionary() -> Js {
        Js::global("Object").call1("create", &Js::of(JsValue::NULL))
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
        Js::of(imports::construct(word(class), argument))
    }

    pub fn global(name: &'static str) -> Js {
        Js::of(imports::global(word(name)))
    }

    /// The `init` of a `fetch` that leaves redirects to its caller.
    pub fn request_init(verb: &'static str, headers: &Js, body: &Js, signal: &Js) -> Js {
        Js::of(imports::request_init(word(verb), headers, body, signal))
    }

    /// The template with its first two `%` replaced.
    pub fn fill(template: &'static str, a: &Js, b: &Js) -> Js {
        Js::of(imports::fill(word(template), a, b))
    }
}

/// Asking what a value is.
impl Js {
    fn is_a(&self, wanted: Type) -> bool {
        wanted as u8 == if self.is_known_absent() { Type::Absent as u8 } else { imports::type_of(self) }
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
        self.same(const { &Js::of(JsValue::NULL) })
    }

    pub fn is_boolean(&self) -> bool {
        self.is_true() || self.same(Js::from_bool(false))
    }

    pub fn is_true(&self) -> bool {
        !self.is_known_absent() && self.same(Js::from_bool(true))
    }

    /// `===`.
    pub fn same(&self, other: &Js) -> bool {
        **self == **other
    }

    pub fn is(&self, literal: &'static str) -> bool {
        self.same(word(literal))
    }

    /// Whether this is a string in which the regular expression finds a match, ignoring case.
    pub fn matches(&self, pattern: &'static str) -> bool {
        imports::matches(self, word(pattern))
    }

    pub fn number_or(&self, otherwise: f64) -> f64 {
        if self.is_known_absent() { otherwise } else { imports::number(self, otherwise) }
    }

    /// A copy in wasm memory; empty for anything but a string.
    pub fn to_rust(&self) -> String {
        if !self.is_string() {
            return String::new();
        }
        // UTF-8 takes at most three bytes for each UTF-16 unit.
        let mut bytes = alloc::vec![0; (self.len() as usize).saturating_mul(3)];
        let written = imports::encode(self, &mut bytes);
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

/// Calls. Those that return a bare `Js` give `undefined` for a throw, and leave no rejection unhandled.
impl Js {
    pub fn call0(&self, method: &'static str) -> Js {
        self.call1(method, NONE)
    }

    pub fn call1(&self, method: &'static str, a: &Js) -> Js {
        self.call2(method, a, NONE)
    }

    pub fn call2(&self, method: &'static str, a: &Js, b: &Js) -> Js {
        Js::of(imports::attempt(self, word(method), a, b))
    }

    pub fn try_call(&self, method: &'static str, a: &Js, b: &Js) -> Result<Js, Js> {
        applied(imports::invoke(self, word(method), a, b))
    }

    /// Calls this function with no receiver.
    pub fn try_apply(&self, a: &Js, b: &Js) -> Result<Js, Js> {
        applied(imports::apply(self, NONE, a, b))
    }
}
