//! Fetches every page of a list, or fails.

use super::{
    cache::{self, Freshness},
    request::Request,
    send::fetch,
    tool_notes,
};
use crate::{
    error::{Kind, Result},
    host::{Js, NONE, word},
    scope::{
        Job, Outcome,
        limits::{LIST_BYTES, PAGES},
    },
    wire::method::{List, TOOLS},
};

pub async fn cached(job: &Job, list: &'static List, request: &Request) -> Result<Option<Js>> {
    let found = cache::find(job, request, list.items).await?;
    Ok(found.inspect(|result| learn(job, list, result, tool_notes::is_noteworthy(job))))
}

pub async fn list(job: &Job, list: &'static List, request: &Request, use_cache: bool) -> Outcome {
    if use_cache && let Some(result) = cached(job, list, request).await? {
        return Ok(result);
    }
    let mut pages = Pages::new(job, list);
    let mut next = request.clone();
    loop {
        let cursor = pages.add(job, fetch(job, &next).await?)?;
        if cursor.is_absent() {
            break;
        }
        next = request.with(&Js::with("cursor", &cursor))?;
    }
    cache::keep(job, request, &pages.first, &pages.freshness);
    learn(job, list, &pages.first, pages.noteworthy);
    Ok(pages.first)
}

fn learn(job: &Job, list: &List, result: &Js, noteworthy: bool) {
    if list.method == TOOLS.method {
        tool_notes::learn(job, result, noteworthy);
    }
}

struct Pages {
    list: &'static List,
    /// The first page's result, which gathers the items of the others.
    first: Js,
    freshness: Freshness,
    noteworthy: bool,
    count: f64,
    size: f64,
    /// Sets, made when there is a second page.
    identities: Js,
    cursors: Js,
}

impl Pages {
    fn new(job: &Job, list: &'static List) -> Self {
        let (first, identities, cursors) = (Js::none(), Js::none(), Js::none());
        Self {
            list,
            first,
            freshness: Freshness::new(job),
            noteworthy: false,
            count: 0.0,
            size: 0.0,
            identities,
            cursors,
        }
    }

    /// Returns the cursor of the next page, if one is to be fetched. The empty string is a cursor.
    fn add(&mut self, job: &Job, page: Js) -> Outcome {
        let (items, cursor, text) = (page.get(self.list.items), page.get("nextCursor"), job.history.reply_text.get());
        // Some servers write an empty list as null. One with no such member is not a list at all.
        let items = if items.is_null() { Js::array() } else { items };
        if !items.is_array() {
            return Err(Kind::Protocol.about("the result has no array of %", word(self.list.items)));
        }
        self.count += 1.0;
        self.size += text.len();
        if self.size > LIST_BYTES.of(job) {
            return Err(LIST_BYTES.passed(job, "the list is too large"));
        }
        self.freshness.include(job, &page);
        self.noteworthy |= self.list.method == TOOLS.method && tool_notes::is_noteworthy(job);
        if self.first.is_absent() {
            page.take("nextCursor");
            self.first = page;
            if cursor.is_absent() {
                self.first.set(self.list.items, &items);
                return Ok(cursor);
            }
            self.first.set(self.list.items, &Js::array());
            (self.identities, self.cursors) = (Js::set_of(NONE), Js::set_of(NONE));
        }
        let brought_news = self.gather(&items);
        if cursor.is_absent() || (self.cursors.contains(&cursor) && !brought_news) {
            return Ok(Js::none());
        }
        if self.count >= PAGES.of(job) {
            return Err(PAGES.passed(job, "the list has too many pages"));
        }
        self.cursors.call1("add", &cursor);
        Ok(cursor)
    }

    /// Pages may overlap, or go round in a circle.
    fn gather(&self, items: &Js) -> bool {
        let all = self.first.get(self.list.items);
        let before = all.len();
        for item in items.items() {
            let identity = item.get(self.list.identity);
            let identity = if identity.is_string() { identity } else { item.json() };
            if !self.identities.contains(&identity) {
                self.identities.call1("add", &identity);
                all.push(&item);
            }
        }
        all.len() > before
    }
}
