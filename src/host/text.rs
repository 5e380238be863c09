//! Host strings, as text, JSON and URLs.

use super::{Js, imports, value::lift, word};
use wasm_bindgen::JsValue;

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
