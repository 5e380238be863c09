//! A parsed JSON value. The host parses each message once; Rust reads it where it lies.

use alloc::string::String;

/// A value or a key that may be a string.
pub trait Text: Clone {
    fn is(&self, literal: &'static str) -> bool;
}

pub trait Json: Text {
    type Key: Text;

    /// A member of an object. `null` counts as absent.
    fn member(&self, key: &'static str) -> Option<Self>;

    fn has_member(&self, key: &'static str) -> bool {
        self.member(key).is_some()
    }

    /// A copy, if this is a string.
    fn string(&self) -> Option<String>;

    /// The items, if this is an array.
    fn list(&self) -> Option<impl Iterator<Item = Self>>;

    /// At least those members of an object, or items of an array, that have a member called `key` somewhere inside.
    fn entries_around(&self, key: &'static str) -> impl Iterator<Item = (Self::Key, Self)>;
}

pub fn is_among(text: &impl Text, literals: &[&'static str]) -> bool {
    literals.iter().any(|literal| text.is(literal))
}
