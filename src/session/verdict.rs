//! Remembers the era of a client's server, in memory and in the cache store.

use super::store;
use crate::{
    host::{Js, now, word},
    scope::{Era, Job},
};

/// After this a verdict is found again, so that a server that has learned the modern revision gets to use it.
pub const LIFETIME_MS: f64 = 3_600_000.0;
/// For a verdict that rests on a failure which proved nothing.
pub const GUESS_MS: f64 = 60_000.0;
const STORE_KEY: &str = "era";

pub async fn recall(job: &Job) -> Era {
    let client = &job.client;
    match client.era() {
        Era::Unknown => {}
        known => return known,
    }
    if !client.recalled() && store::exists(job) {
        let entry = store::read(job, word(STORE_KEY)).await;
        client.set_recalled(true);
        if let Some(entry) = entry.filter(|_| client.era() == Era::Unknown) {
            client.set_verdict(&entry.text(), entry.expires());
        }
    }
    match client.era() {
        // A CORS allow-list without the modern headers looks like a dead server, which proves nothing about a tool.
        Era::Unknown if Js::global("crossOriginIsolated").is_present() => Era::Unsettled,
        era => era,
    }
}

pub fn remember(job: &Job, era: Era) {
    remember_for(job, era, LIFETIME_MS);
}

pub fn remember_for(job: &Job, era: Era, lifetime_ms: f64) {
    let client = &job.client;
    if client.pinned() || client.era() == era {
        return;
    }
    let (name, expires) = (word(era.name()), now() + lifetime_ms);
    client.set_verdict(name, expires);
    if !matches!(era, Era::Unknown | Era::Unsettled) {
        store::write(job, word(STORE_KEY), Some(store::Entry::new(name, now(), expires)));
    }
}
