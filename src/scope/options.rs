//! The options of a client, a scope or a call. Most are not given, and seeing that takes no call to the host.

use crate::host::{Js, Keys};

macro_rules! keys {
    ($($key:ident = $name:literal,)*) => {
        /// An option that is read while calls run. js/options.ts says what each is for.
        #[derive(Clone, Copy)]
        pub enum Key { $($key,)* }

        static NAMES: &[&str] = &[$($name,)*];
    };
}

keys! {
    Auth = "auth",
    Cache = "cache",
    CacheStore = "cacheStore",
    CacheTtl = "cacheTtl",
    Capabilities = "capabilities",
    ClientInfo = "clientInfo",
    Ctx = "ctx",
    DeferInput = "deferInput",
    Fetch = "fetch",
    Headers = "headers",
    Limits = "limits",
    LogLevel = "logLevel",
    MaxTotalTimeout = "maxTotalTimeout",
    Meta = "_meta",
    Name = "name",
    OnDiagnostic = "onDiagnostic",
    OnElicit = "onElicit",
    OnLog = "onLog",
    OnProgress = "onProgress",
    OnRoots = "onRoots",
    OnSample = "onSample",
    Resume = "resume",
    Retries = "retries",
    SafeToRepeat = "safeToRepeat",
    Timeout = "timeout",
    Trace = "trace",
    Transport = "transport",
    Validator = "validator",
}

static KEYS: Keys = Keys::new(NAMES);

impl Key {
    pub fn name(self) -> &'static str {
        NAMES.get(self as usize).unwrap_or(&"")
    }
}

#[derive(Clone, Default)]
pub struct Options {
    values: Js,
    /// A bit for each key that has a value.
    given: i32,
}

impl Options {
    /// `values` is absent, or a plain object that no caller can change.
    pub fn new(values: Js) -> Self {
        Self { given: KEYS.present_in(&values), values }
    }

    pub fn values(&self) -> &Js {
        &self.values
    }

    pub fn has(&self, key: Key) -> bool {
        self.given >> (key as u8) & 1 == 1
    }

    pub fn get(&self, key: Key) -> Js {
        if self.has(key) { self.values.get(key.name()) } else { Js::none() }
    }

    pub fn flag(&self, key: Key) -> bool {
        self.get(key).is_true()
    }

    pub fn number(&self, key: Key, otherwise: f64) -> f64 {
        self.get(key).number_or(otherwise)
    }
}
