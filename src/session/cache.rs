//! Keeps results for as long as the server allows, and private ones for the same credentials only.
//! 2026-07-28, Caching.
//!
//! Entries are JSON text, so that no caller can change one.

use super::{
    introduction::capabilities,
    request::Request,
    store::{self, Entry},
};
use crate::{
    error::Result,
    host::{Js, now, word},
    scope::{Job, Key, Link, limits::CACHE_BYTES},
    transport::current_token,
    wire::method::READ_RESOURCE,
};
use core::mem::replace;

const MAX_TTL_MS: f64 = 30.0 * 24.0 * 3_600_000.0;
/// What an entry costs beside its key and text.
const ENTRY_OVERHEAD: f64 = 128.0;

/// How long, and for whom, a result of one or more pages holds.
pub struct Freshness {
    /// When the first page was asked for. A change after that makes all of it stale.
    asked_at: f64,
    expires: f64,
    is_public: bool,
    /// The token that fetched it. A refresh may have replaced that since.
    token: Js,
}

impl Freshness {
    pub fn new(job: &Job) -> Self {
        Self { asked_at: job.client.tick(), expires: f64::INFINITY, is_public: true, token: Js::none() }
    }

    pub fn include(&mut self, job: &Job, page: &Js) {
        let ttl = page.number("ttlMs", job.settings.number(Key::CacheTtl, 0.0));
        self.expires = if ttl > 0.0 { self.expires.min(now() + ttl.min(MAX_TTL_MS)) } else { 0.0 };
        self.is_public &= page.says("cacheScope", "public");
        let earlier = replace(&mut self.token, job.history.token.get());
        if earlier.is_present() && !earlier.same(&self.token) {
            self.expires = 0.0;
        }
    }
}

record! {
    /// The fields that hold entries, on a client or a scope.
    struct Shelf {
        /// A map, with the least recently used first.
        entries / set_entries: Js = "cache",
        size / set_size: f64 = "cacheSize",
    }
}

impl Shelf {
    fn take(&self, key: &Js) -> Option<Entry> {
        let entries = Some(self.entries()).filter(Js::is_present)?;
        let entry = Some(Entry(entries.call1("get", key))).filter(|entry| entry.is_present())?;
        entries.call1("delete", key);
        self.set_size(self.size() - cost(key, &entry));
        Some(entry)
    }

    fn put(&self, job: &Job, key: &Js, entry: &Entry) {
        let capacity = CACHE_BYTES.of(job);
        self.take(key);
        if cost(key, entry) > capacity {
            return;
        }
        let entries = self.entries().or(&Js::map());
        entries.call2("set", key, entry);
        self.set_entries(&entries);
        self.set_size(self.size() + cost(key, entry));
        while self.size() > capacity && self.take(&entries.first_key()).is_some() {}
    }
}

fn cost(key: &Js, entry: &Entry) -> f64 {
    key.len() + entry.text().len() + ENTRY_OVERHEAD
}

/// Where an entry lies.
struct Place {
    shelf: Shelf,
    key: Js,
    /// Other sessions may see it, so it can go in the store too.
    is_shared: bool,
}

impl Place {
    fn of(job: &Job, request: &Request, is_public: bool, token: &Js) -> Self {
        let scope = &job.scope;
        // Servers choose what to list by what the client can do.
        let key = Js::with("method", &request.method).and("params", &request.params).and("meta", &request.meta);
        let key = key.and("capabilities", &capabilities(job, true));
        if !is_public {
            key.set("owner", &Js::with("headers", &job.credentials.headers).and("token", token));
        }
        let auth = &job.credentials.auth;
        // A supplied `fetch` or a signing provider may add credentials that we cannot see.
        let sees_credentials = !job.settings.has(Key::Fetch) && (!auth.has("sign") || auth.flag("signsTokenOnly"));
        // A resumed session has state of its own, and any session may have put some in a resource.
        let has_state =
            |link: Link| link.resumed() || (link.session_id().is_present() && request.method.is(READ_RESOURCE));
        let is_shared = is_public || (sees_credentials && !scope.link().is_some_and(has_state));
        Self {
            shelf: Shelf(if is_shared { job.client.0.clone() } else { scope.0.clone() }),
            key: key.json(),
            is_shared,
        }
    }

    /// No entry empties the place.
    fn set(&self, job: &Job, entry: Option<Entry>) {
        match &entry {
            Some(entry) => self.shelf.put(job, &self.key, entry),
            None => drop(self.shelf.take(&self.key)),
        }
        if self.is_shared {
            store::write(job, &self.key, entry);
        }
    }
}

/// A fresh copy of the cached result, whose text becomes the job's `reply_text`. A sound one has an array in `items`.
pub async fn find(job: &Job, request: &Request, items: &'static str) -> Result<Option<Js>> {
    let (client, has_store) = (&job.client, store::exists(job));
    let is_empty = !has_store && !client.has("cache") && !job.scope.has("cache");
    if is_empty || is_bypassed(job) {
        return Ok(None);
    }
    for (source, is_public) in [("memory", true), ("memory", false), ("store", true), ("store", false)] {
        let token = if is_public { Js::none() } else { current_token(job).await? };
        let place = Place::of(job, request, is_public, &token);
        let entry = match source {
            "memory" => place.shelf.take(&place.key),
            _ if has_store && place.is_shared => store::read(job, &place.key).await,
            _ => None,
        };
        let Some(entry) = entry.filter(|entry| is_fresh(job, request, entry)) else { continue };
        let result = entry.text().parsed();
        if result.get(items).is_array() {
            place.shelf.put(job, &place.key, &entry);
            job.history.reply_text.set(entry.text());
            job.remark("cache-hit", word(source));
            return Ok(Some(result));
        }
    }
    Ok(None)
}

fn is_fresh(job: &Job, request: &Request, entry: &Entry) -> bool {
    now() < entry.expires() && entry.asked_at() > job.client.changed().at(&request.method).number_or(0.0)
}

fn is_bypassed(job: &Job) -> bool {
    job.options.has(Key::Cache) && !job.options.flag(Key::Cache)
}

pub fn keep(job: &Job, request: &Request, result: &Js, freshness: &Freshness) {
    let entry = (freshness.expires > now()).then(|| Entry::new(&result.json(), freshness.asked_at, freshness.expires));
    let entry = entry.filter(|entry| entry.text().is_present() && is_fresh(job, request, entry));
    for is_public in [true, false] {
        let entry = entry.clone().filter(|_| is_public == freshness.is_public);
        // What a bypass went past is older than this result, and must not come back.
        if entry.is_some() || is_bypassed(job) {
            Place::of(job, request, is_public, &freshness.token).set(job, entry);
        }
    }
}

/// Makes every result of `method` so far stale for this client, and one still in flight too.
pub fn distrust(job: &Job, method: &'static str) {
    let client = &job.client;
    client.changed().set(method, &Js::from_number(client.tick()));
}

/// Like `distrust`, and also takes out of the store the entries for `params` that this session can name.
pub fn invalidate(job: &Job, method: &'static str, params: &Js) {
    distrust(job, method);
    if store::exists(job) {
        let request = Request::of(method, params);
        for is_public in [true, false] {
            Place::of(job, &request, is_public, &job.history.token.get()).set(job, None);
        }
    }
}
