//! A client: the settings and the plain data that all requests share. Never a promise, a stream or a timer.

use super::{Credentials, Options};
use crate::{
    error::{Failure, Kind, Result},
    host::{Js, NONE, Rare, now, word},
    wire::{
        json::is_among,
        revision::{LEGACY, MODERN},
        text::push_fingerprint,
    },
};
use alloc::string::String;

/// How a server is spoken to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Era {
    /// Send the real request in the modern form.
    Unknown,
    /// That failed and proved nothing, so send a harmless one first.
    Unsettled,
    Modern,
    /// Streamable HTTP with a handshake.
    Legacy,
    /// The HTTP+SSE transport.
    Sse,
}

impl Era {
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Unsettled => "unsettled",
            Self::Modern => "modern",
            Self::Legacy => "legacy",
            Self::Sse => "sse",
        }
    }

    pub fn has_handshake(self) -> bool {
        matches!(self, Self::Legacy | Self::Sse)
    }
}

record! {
    pub struct Client {
        options / set_options: Js,
        /// A host `URL`.
        url / set_url: Js,
        href / set_href: Js,
        /// What errors call the server.
        name / set_name: Js,
        /// The options fix the era, so there is no detection.
        pinned / set_pinned: bool,
        /// The cache store has been asked for the verdict.
        recalled / set_recalled: bool,
        /// The revision to offer in `initialize`, if not the newest.
        offer / set_offer: Rare,
        /// Notes on the tools that any session listed last. Only their mirrors are read.
        tools / set_tools: Rare,
        /// The JSON texts of `_meta` that its modern requests have needed, by what they declare.
        metas / set_metas: Js,
        /// When each cached method last became stale, by `tick`.
        changed / set_changed: Js,
        last_tick / set_last_tick: f64 = "tick",
    }
}

impl Client {
    pub fn new(options: Js) -> Result<Self> {
        let client = Self(Js::record());
        client.set_options(&options);
        client.set_name(&options.get("name"));
        client.configure(options).map_err(|failure| client.unsent(failure))?;
        Ok(client)
    }

    fn configure(&self, options: Js) -> Result<()> {
        // The URL is never repeated in an error: it may hold a key.
        let url = options.get("url").url(NONE);
        if !url.is_http_url() {
            return Err(Kind::Usage.because("url must be an absolute http: or https: URL"));
        }
        self.set_name(&self.name().or(&url.get("host")));
        if url.get("username").len() + url.get("password").len() > 0.0 {
            return Err(Kind::Usage.because("url must not hold a user name or password; use an Authorization header"));
        }
        url.set("hash", word(""));
        self.set_href(&url.get("href"));
        self.set_url(&url);
        self.set_changed(&Js::object());
        self.set_metas(&Js::array());
        self.pin(&options.get("protocol").or(word("auto")), &options.get("transport").or(word("auto")))?;
        Credentials::default().under(&Options::new(options))?.kept_in(self.0.clone());
        Ok(())
    }

    fn pin(&self, protocol: &Js, transport: &Js) -> Result<()> {
        if !(transport.is("auto") || transport.is("streamable-http") || transport.is("sse")) {
            return Err(Kind::Usage.about("transport must be auto, streamable-http or sse, not %", transport));
        }
        let is_legacy = is_among(protocol, &LEGACY);
        let era = match (protocol.is("auto"), is_legacy, transport.is("sse")) {
            (true, _, false) => return Ok(()),
            (true, _, true) | (_, true, true) => Era::Sse,
            (_, true, false) => Era::Legacy,
            (_, _, false) if protocol.is(MODERN) => Era::Modern,
            _ => {
                return Err(Kind::Usage.about_both(
                    "protocol % is not supported with transport %",
                    protocol,
                    transport,
                ));
            }
        };
        self.set_offer(if is_legacy { protocol } else { NONE });
        self.set_pinned(true);
        self.set_verdict(word(era.name()), f64::INFINITY);
        Ok(())
    }

    /// `era` is the name of one. Any other text means that the era is unknown.
    pub fn set_verdict(&self, era: &Js, expires: f64) {
        self.set("verdict", era);
        self.set_number("verdictExpires", expires);
    }

    pub fn era(&self) -> Era {
        let known =
            [Era::Modern, Era::Legacy, Era::Sse, Era::Unsettled].iter().find(|era| self.says("verdict", era.name()));
        known.copied().filter(|_| now() < self.number("verdictExpires", 0.0)).unwrap_or(Era::Unknown)
    }

    /// The time, but never the same twice: in Workers the clock stands still between events.
    pub fn tick(&self) -> f64 {
        let tick = now().max(self.last_tick() + 0.001);
        self.set_last_tick(tick);
        tick
    }

    /// Binds a handle to this URL without revealing it.
    pub fn fingerprint(&self) -> Js {
        let mut digits = String::new();
        push_fingerprint(&mut digits, &self.href().to_rust(), 16);
        Js::text(&digits)
    }

    /// Completes a failure that came before any call.
    pub fn unsent(&self, failure: Failure) -> Failure {
        failure.with("server", &self.name()).unsent()
    }
}
