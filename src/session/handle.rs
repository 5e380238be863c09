//! Opens a scope, and carries an older server's session from one scope to the next.

use crate::{
    error::{Kind, Result},
    host::{Js, NONE, random, word},
    scope::{Client, Credentials, Key, Link, Options, Scope, check_header_value},
    wire::{json::is_among, revision::LEGACY},
};

/// Of `SessionHandle` in js/protocol.ts, which callers store.
const HANDLE_VERSION: f64 = 1.0;

/// No I/O.
pub fn open(client: &Client, options: Js) -> Result<Scope> {
    let options = Options::new(options);
    let opened = Scope::new(client, &options).and_then(|scope| {
        let handle = options.get(Key::Resume);
        if handle.is_present() { resume(&scope, &handle.json().parsed()).map(|()| scope) } else { Ok(scope) }
    });
    opened.map_err(|failure| client.unsent(failure))
}

fn resume(scope: &Scope, handle: &Js) -> Result<()> {
    let (session_id, revision) = (handle.get("sessionId"), handle.get("protocolVersion"));
    let is_sound = check_header_value(NONE, &session_id).is_ok() && is_among(&revision, &LEGACY);
    if handle.number("version", 0.0) != HANDLE_VERSION || (session_id.is_present() && !is_sound) {
        return Err(Kind::Usage.because("resume is not a handle from detach()"));
    }
    if !handle.get("server").same(&scope.client().fingerprint()) {
        return Err(Kind::Usage.because("the session handle is for another URL"));
    }
    if session_id.is_present() {
        let link = Link::new(&Credentials::of(scope));
        link.set_session_id(&session_id);
        link.set_revision(&revision);
        link.set_greeting(&handle.get("greeting"));
        link.set_resumed(true);
        scope.set_link(Some(&link));
        scope.keep_secret(&session_id);
        // Older servers route replies by id, and other scopes may have resumed the same handle.
        let digits = Js::from_number(random()).call1("toString", word("36")).slice(2, i32::MAX);
        scope.set_id_prefix(&digits.plus(word("-")));
    }
    Ok(())
}

/// The handle of the scope's session, which its end will then leave open.
pub fn detach(scope: &Scope) -> Result<Js> {
    let client = scope.client();
    if scope.closed() {
        return Err(client.unsent(Kind::Closed.because("the session has already ended")));
    }
    let handle = Js::with("version", &Js::from_number(HANDLE_VERSION)).and("server", &client.fingerprint());
    match scope.link() {
        Some(link) if link.is_http_sse() => {
            Err(client
                .unsent(Kind::Usage.because("an HTTP+SSE session ends with its stream, so it cannot be detached")))
        }
        Some(link) if link.session_id().is_present() => {
            link.set_detached(true);
            Ok(handle
                .and("sessionId", &link.session_id())
                .and("protocolVersion", &link.revision())
                .and("greeting", &link.greeting()))
        }
        _ => Ok(handle),
    }
}
