//! Host strings, as text, JSON and URLs.

use super::{Js, imports, word};

impl Js {
    /// Joins strings and numbers.
    pub fn plus(self, more: &Js) -> Js {
        Js::of(imports::concat(&self, more))
    }

    /// `slice` of a string; `undefined` for anything else.
    pub fn slice(&self, start: i32, end: i32) -> Js {
        Js::of(imports::slice(self, start, end))
    }

    /// A string with three more strings or numbers after it.
    pub fn joined([a, b, c, d]: [&Js; 4]) -> Js {
        Js::of(imports::join(a, b, c, d))
    }

    /// What stands between the braces of this JSON text.
    pub fn members(&self) -> Js {
        self.slice(1, -1)
    }

    /// Two texts of JSON members as one. This one may be absent.
    pub fn and_members(&self, more: &Js) -> Js {
        Js::of(imports::join_members(self, more))
    }

    /// This string's UTF-8, in Base64.
    pub fn base64(&self) -> Js {
        Js::of(imports::base64(self))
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
        js_sys::JSON::stringify(self).map(|text| Js::of(text.into())).map_err(Js::of)
    }

    /// JSON text, or `undefined` for what has none.
    pub fn json(&self) -> Js {
        self.try_json().unwrap_or(Js::none())
    }

    /// The value of this JSON text, or `undefined`.
    pub fn parsed(&self) -> Js {
        Js::of(imports::parse(self))
    }

    /// This URL resolved against `base`, or `undefined` if that is not a URL.
    pub fn url(&self, base: &Js) -> Js {
        // An absolute URL is its own base, and a relative one is none.
        let url = web_sys::Url::new_with_base(&self.to_rust(), &base.clone().or(self).to_rust());
        url.map_or(Js::none(), |url| Js::of(url.into()))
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
        Js::of(imports::redact(self, secrets))
    }
}
