//! The protocol's revisions, and what a refused request says about the one a server speaks.

use super::envelope::{HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_VERSION};

/// The revision with no handshake and no session.
pub const MODERN: &str = "2026-07-28";
pub const NEWEST_LEGACY: &str = "2025-11-25";
/// The revisions that begin with `initialize`, newest first.
pub static LEGACY: [&str; 4] = [NEWEST_LEGACY, "2025-06-18", "2025-03-26", "2024-11-05"];

/// Whose request a failing response's body speaks of.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Echo {
    /// The whole body was read, and it does not carry our id.
    Absent,
    Ours,
    /// The body was cut short, so it may have carried our id.
    Unknown,
}

/// What an error from the server proves.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Refusal {
    /// A JSON-RPC error on a 2xx: a handler's own, in any revision.
    Answered,
    /// Not run: the server lists the revisions it does speak.
    Version,
    /// Not run: a modern server wants other `Mcp-Param-*` headers.
    Headers,
    /// A modern server's last word.
    Capability,
    /// Not run: turned away before any handler saw it.
    AtTheDoor,
    /// A door's status, but a handler may have written it.
    Ambiguous,
    /// Says nothing of the revision, and asking in another would not help.
    Final,
    /// Says nothing of the revision. Some older servers fail this way on what they do not know.
    Inconclusive,
}

impl Refusal {
    pub fn of(status: u16, code: i32, echo: Echo) -> Self {
        match (status, code) {
            (200..=299, _) => Self::Answered,
            (300..=399 | 401 | 403 | 429, _) => Self::Final,
            (400..=499, UNSUPPORTED_VERSION) => Self::Version,
            (400..=499, HEADER_MISMATCH) => Self::Headers,
            (_, MISSING_CAPABILITY) => Self::Capability,
            (400 | 404 | 405, _) if echo == Echo::Absent => Self::AtTheDoor,
            (400 | 404 | 405, _) => Self::Ambiguous,
            _ => Self::Inconclusive,
        }
    }

    pub fn proves_not_run(self) -> bool {
        matches!(self, Self::Version | Self::Headers | Self::AtTheDoor)
    }
}

/// Whether the same request may succeed a moment later.
pub fn is_passing(status: u16) -> bool {
    matches!(status, 408 | 425 | 429 | 500 | 502..=504 | 520..=529)
}
