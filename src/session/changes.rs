//! Change notifications: they make cached results stale, and queue up for subscriptions.

use super::cache;
use crate::{
    host::{Js, NONE, word},
    scope::{
        Job, Link, jobs_of,
        limits::{LIST_BYTES, QUEUED_CHANGES},
    },
    wire::method::{LISTS, READ_RESOURCE, RESOURCE_UPDATED, TOOLS},
};

/// The share of the queue in which repeats of a change are still kept apart.
const UNMERGED_SHARE: f64 = 0.1;

record! {
    /// What a `listen` job wants and has heard. It outlives the job, since its loop may lag behind.
    pub struct Listener {
        filter / set_filter: Js,
        accepted / set_accepted: bool,
        /// A map from what changed to the notification's JSON text, oldest first.
        changes / set_changes: Js,
        /// The length of all that text.
        queued / set_queued: f64,
    }
}

pub fn is_accepted(job: &Job) -> bool {
    Listener::of(job).accepted()
}

pub fn publish(job: &Job, link: Option<&Link>, method: &Js, params: &Js) {
    for list in LISTS.iter().filter(|list| method.is(list.changed)) {
        cache::invalidate(job, list.method, NONE);
    }
    if method.is(TOOLS.changed) {
        job.scope.set_tools(NONE);
    } else if method.is(RESOURCE_UPDATED) {
        cache::invalidate(job, READ_RESOURCE, &Js::with("uri", &params.get("uri")));
    }
    let (change, own) = (Js::with("method", method).and("params", params), Listener::of(job));
    if let Some(link) = link {
        // An older server sends every list change to every session, so the filter is applied here.
        for listening in jobs_of(&link.listeners()) {
            let listener = Listener::of(&listening);
            if listener.wants(method, params) {
                listener.queue(&listening, &change);
            }
        }
    } else if own.is_present() {
        if method.is("notifications/subscriptions/acknowledged") {
            own.accept(job, &params.get("notifications"));
        } else {
            own.queue(job, &change);
        }
    }
}

/// A stream broke, so changes may have been missed.
pub fn note_gap(job: &Job) {
    LISTS.iter().for_each(|list| cache::distrust(job, list.method));
    cache::distrust(job, READ_RESOURCE);
}

impl Listener {
    /// Absent for any other job.
    pub fn of(job: &Job) -> Self {
        Self(job.ticket.listener())
    }

    /// `granted` is the part of the filter that the server honours.
    pub fn accept(&self, job: &Job, granted: &Js) {
        let filter = self.filter();
        for key in filter.keys() {
            let (asked, given) = (filter.at(&key), granted.at(&key));
            if (asked.is_true() && !given.is_true()) || asked.len() > given.len() {
                job.remark("warning", &Js::fill("the server does not grant all of %", &key, NONE));
            }
        }
        if !self.accepted() {
            self.set_accepted(true);
            job.clock.lift(&job.options);
            self.ring();
        }
    }

    fn wants(&self, method: &Js, params: &Js) -> bool {
        let filter = self.filter();
        if method.is(RESOURCE_UPDATED) {
            // The update may name a part of the resource that was subscribed to.
            let uri = params.get("uri");
            let covers = |whole: Js| {
                let parent = if whole.matches("/$") { whole.clone() } else { whole.clone().plus(word("/")) };
                uri.same(&whole) || uri.call1("startsWith", &parent).is_true()
            };
            return filter.get("resourceSubscriptions").items().any(covers);
        }
        LISTS.iter().any(|list| method.is(list.changed) && filter.flag(list.filter))
    }

    /// Takes the oldest change off the queue.
    pub fn take(&self) -> Js {
        let text = self.remove_change(&self.changes().first_key());
        if text.is_present() { text.parsed() } else { text }
    }

    /// Returns its JSON text, if it was there.
    fn remove_change(&self, key: &Js) -> Js {
        let text = self.changes().call1("get", key);
        self.changes().call1("delete", key);
        self.set_queued(self.queued() - text.len());
        text
    }

    fn queue(&self, job: &Job, change: &Js) {
        let (changes, text) = (self.changes(), change.json());
        let subject = change.get2("params", "uri").or(&change.get2("params", "taskId"));
        let mut key = Js::fill("% %", &change.get("method"), &subject);
        // A loop that keeps up sees every notification. One that falls behind gets the latest about each thing.
        if changes.contains(&key) && changes.number("size", 0.0) < QUEUED_CHANGES.of(job) * UNMERGED_SHARE {
            key = Js::object();
        }
        self.remove_change(&key);
        if changes.number("size", 0.0) >= QUEUED_CHANGES.of(job) {
            return job.stop(&QUEUED_CHANGES.passed(job, "too many changes wait for the loop"));
        }
        if self.queued() + text.len() > LIST_BYTES.of(job) {
            return job.stop(&LIST_BYTES.passed(job, "the changes that wait for the loop are too large"));
        }
        changes.call2("set", &key, &text);
        self.set_queued(self.queued() + text.len());
        self.ring();
    }

    fn ring(&self) {
        self.call0("onEvent");
    }
}
