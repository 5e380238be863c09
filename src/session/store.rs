//! The cache store that isolates share. It is never trusted: a slow, failing or corrupt one only costs a request.

use crate::{
    host::{Js, NONE, Settled, Undo, now, within, word},
    scope::{Job, Key},
};
use core::pin::pin;

/// Of an entry and of its key.
const FORMAT_VERSION: f64 = 1.0;
const READ_WAIT_MS: f64 = 500.0;
/// The least that Workers KV takes.
const MIN_TTL_SECONDS: u32 = 60;
/// Writes in flight for one scope. Past it they are skipped.
const MAX_WRITES: f64 = 64.0;

record! {
    pub struct Entry {
        text: Js,
        asked_at: f64 = "askedAt",
        expires: f64,
    }
}

impl Entry {
    pub fn new(text: &Js, asked_at: f64, expires: f64) -> Self {
        let entry = Js::with("version", &Js::from_number(FORMAT_VERSION)).and_number("askedAt", asked_at);
        Self(entry.and_number("expires", expires).and("text", text))
    }
}

pub fn exists(job: &Job) -> bool {
    job.settings.has(Key::CacheStore)
}

/// An entry that has not expired.
pub async fn read(job: &Job, key: &Js) -> Option<Entry> {
    let _pause = job.pause();
    let stored = within(READ_WAIT_MS, pin!(ask(job, "get", key, None))).await;
    let entry = Entry(stored?.parsed());
    (entry.number("version", 0.0) == FORMAT_VERSION && entry.text().is_string() && now() < entry.expires())
        .then_some(entry)
}

/// Writes off the call's path. No entry deletes.
pub fn write(job: &Job, key: &Js, entry: Option<Entry>) {
    if !exists(job) {
        return;
    }
    // A flood of notifications must not become a flood of deletions.
    let (scope, method) = (&job.scope, if entry.is_some() { "put" } else { "delete" });
    let (writes, write) = (scope.writes().or(&Js::set_of(NONE)), word(method).clone().plus(key));
    if writes.contains(&write) || writes.number("size", 0.0) >= MAX_WRITES {
        return;
    }
    scope.set_writes(&writes.call1("add", &write));
    let (key, done) = (key.clone(), Undo::new(&writes, "delete", &write));
    job.farewell("cacheStore").run(|job| async move {
        let _done = done;
        Ok(ask(&job, method, &key, entry).await)
    });
}

/// Absent if the store fails.
async fn ask(job: &Job, method: &'static str, key: &Js, entry: Option<Entry>) -> Js {
    let asked = async {
        // The URL and the key may both hold secrets, so the store sees only their digest.
        let bytes = Js::construct("TextEncoder", NONE).call1("encode", &Js::fill("% %", &job.client.href(), key));
        let digest =
            Settled::new(&Js::global("crypto").get("subtle").try_call("digest", word("SHA-256"), &bytes)?).await?;
        let name = Js::fill(
            "mayfly-mcp:%:%",
            &Js::from_number(FORMAT_VERSION),
            &Js::construct("Uint32Array", &digest).call1("join", word("-")),
        );
        let (store, arguments) = (job.settings.get(Key::CacheStore), Js::array());
        arguments.push(&name);
        if let Some(entry) = entry {
            let seconds = (((entry.expires() - now()) / 1000.0) as u32 + 1).max(MIN_TTL_SECONDS);
            arguments.push(&entry.json());
            arguments.push(&Js::with("expirationTtl", &Js::from_number(seconds.into())));
        }
        Settled::new(&store.get(method).try_call("apply", &store, &arguments)?).await
    };
    asked.await.unwrap_or_else(|thrown: Js| {
        job.remark("warning", &Js::fill("the cache store failed: %", &thrown.get("message").or(&thrown), NONE));
        Js::none()
    })
}
