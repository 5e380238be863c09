//! Layers the headers and `auth` of a client, a scope and a call, and knows which of their values are secret.

use super::{Key, Options};
use crate::{
    error::{Kind, Result},
    host::{Js, NONE, word},
    wire::header::{AUTHORIZATION, is_token, value_fault},
};

/// Headers that the protocol or the connection owns. A gateway may hand us all of an incoming request's.
const RESERVED: &str = "^(accept|host|connection|keep-alive|upgrade|expect|te|transfer-encoding|last-event-id|\
    content-(type|length|encoding)|mcp-(session-id|protocol-version|method|name))$";
const CREDENTIAL_NAME: &str = "auth|key|token|secret|cookie|pass|session|sig|credential";
const SCHEME_OR_COOKIE_NAME: &str = "(?:^|; *)[\\w-]+[ =]+";
/// A path segment that looks made by a machine, as in servers whose URL is the key.
const SECRET_SEGMENT: &str = "^(?=.*\\d).{10}|^.{16}";
/// Shorter values would blank out ordinary words.
const MIN_CREDENTIAL_LENGTH: f64 = 4.0;
const MIN_OTHER_LENGTH: f64 = 8.0;

#[derive(Clone, Default)]
pub struct Credentials {
    /// An object with names in lower case. A string `auth` has become one of them.
    pub headers: Js,
    /// A token source or a provider.
    pub auth: Js,
}

impl Credentials {
    /// Those of a client, a scope or a link.
    pub fn of(record: &Js) -> Self {
        Self { headers: record.rare("headers"), auth: record.rare("auth") }
    }

    pub fn kept_in(&self, record: Js) -> Js {
        record.and("headers", &self.headers).and("auth", &self.auth)
    }

    /// These, overridden by the `auth` of `options` and by its `headers`, an array of pairs.
    pub fn under(&self, options: &Options) -> Result<Self> {
        if !options.has(Key::Headers) && !options.has(Key::Auth) {
            return Ok(self.clone());
        }
        let (own, headers) = (checked(&options.get(Key::Headers))?, self.headers.merged(NONE));
        let mut auth = options.get(Key::Auth);
        match (own.has(AUTHORIZATION), options.has(Key::Auth)) {
            (true, true) => {
                return Err(Kind::Usage.because("auth and an Authorization header are both given; keep one"));
            }
            (false, false) => auth = self.auth.clone(),
            _ => drop(headers.take(AUTHORIZATION)),
        }
        if auth.is_string() {
            own.set(AUTHORIZATION, &bearer(&core::mem::take(&mut auth))?);
        }
        Ok(Self { headers: headers.merged(&own), auth })
    }

    /// Whether both came from the same options. A call's own headers make them differ.
    pub fn same(&self, other: &Self) -> bool {
        self.headers.same(&other.headers)
    }

    /// Whether there is more than ordinary headers.
    pub fn identify_anyone(&self) -> bool {
        self.auth.is_present() || self.headers.keys().any(|name| name.matches(CREDENTIAL_NAME))
    }
}

fn checked(pairs: &Js) -> Result<Js> {
    let headers = Js::dictionary();
    for pair in pairs.items() {
        let (name, value) = (pair.get("0").call0("toLowerCase"), pair.get("1"));
        // The name is not repeated: a whole header line, token and all, is a common mistake.
        if !is_token(&name.to_rust()) {
            return Err(Kind::Usage.because("a header name is not an HTTP token"));
        }
        check_header_value(&Js::fill("header %", &name, NONE), &value)?;
        if !name.matches(RESERVED) {
            let earlier = headers.at(&name);
            headers.put(&name, &if earlier.is_present() { Js::fill("%, %", &earlier, &value) } else { value });
        }
    }
    Ok(headers)
}

/// `subject` names the value in the error, which never shows it.
pub fn check_header_value(subject: &Js, value: &Js) -> Result<()> {
    match if value.is_string() { value_fault(&value.to_rust()) } else { Some("no string") } {
        Some(fault) => Err(Kind::Usage.about_both("% holds %", subject, word(fault))),
        None => Ok(()),
    }
}

pub fn bearer(token: &Js) -> Result<Js> {
    check_header_value(word("the auth token"), token)?;
    if token.matches("^\\s*$") {
        return Err(Kind::Usage.because("the auth token is empty"));
    }
    Ok(word("Bearer ").clone().plus(token))
}

/// Every text that no error may show. `issued` has the tokens and session ids that the scope was given.
pub fn secrets(url: &Js, header_sets: &[Js], issued: &Js) -> Js {
    let all = Js::array();
    let add = |name: &Js, value: &Js| {
        let shortest = if name.matches(CREDENTIAL_NAME) { MIN_CREDENTIAL_LENGTH } else { MIN_OTHER_LENGTH };
        if value.is_string() && value.len() >= shortest {
            all.push(value);
        }
    };
    issued.items().for_each(|secret| add(word("secret"), &secret));
    for headers in header_sets {
        for name in headers.keys() {
            let value = headers.at(&name).call0("trim");
            add(&name, &value);
            if name.matches(CREDENTIAL_NAME) {
                let parts = value.call1("split", &Js::construct("RegExp", word(SCHEME_OR_COOKIE_NAME)));
                parts.items().for_each(|part| add(&name, &part));
            }
        }
    }
    url_secrets(url, &add);
    all
}

/// Gives `add` each part of `url` that may be a key, with its name if it has one.
pub fn url_secrets(url: &Js, add: &dyn Fn(&Js, &Js)) {
    url.get("searchParams").items().for_each(|pair| add(&pair.get("0"), &pair.get("1")));
    // The pairs as they were spelled.
    url.get("search").slice(1, i32::MAX).call1("split", word("&")).items().for_each(|pair| add(NONE, &pair));
    let segments = url.get("pathname").call1("split", word("/"));
    segments.items().filter(|segment| segment.matches(SECRET_SEGMENT)).for_each(|segment| add(NONE, &segment));
}
