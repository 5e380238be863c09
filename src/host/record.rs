//! Typed views of plain host objects.
//!
//! Whatever outlives a call is kept in one, where the host's collector can see it. So a scope that is never closed
//! leaks nothing, and a client survives the loss of the wasm instance.

use super::{Js, NONE};

/// A type made by `record!`.
pub trait Record: core::ops::Deref<Target = Js> {
    fn wrap(object: Js) -> Self;
}

/// A type that a record's field can have.
pub trait Slot {
    type Input<'a>
    where
        Self: 'a;
    type Output;
    fn read(record: &Js, key: &'static str) -> Self::Output;
    fn write(record: &Js, key: &'static str, value: Self::Input<'_>);
}

impl<R: Record> Slot for R {
    type Input<'a>
        = &'a R
    where
        R: 'a;
    type Output = Self;
    fn read(record: &Js, key: &'static str) -> R {
        R::wrap(record.get(key))
    }
    fn write(record: &Js, key: &'static str, value: &R) {
        record.set(key, value);
    }
}

impl<R: Record> Slot for Option<R> {
    type Input<'a>
        = Option<&'a R>
    where
        R: 'a;
    type Output = Self;
    fn read(record: &Js, key: &'static str) -> Option<R> {
        crate::wire::json::Json::member(record, key).map(R::wrap)
    }
    fn write(record: &Js, key: &'static str, value: Option<&R>) {
        record.set(key, value.map_or(NONE, |inner| inner));
    }
}

impl Slot for Js {
    type Input<'a> = &'a Js;
    type Output = Self;
    fn read(record: &Js, key: &'static str) -> Js {
        record.get(key)
    }
    fn write(record: &Js, key: &'static str, value: &Js) {
        record.set(key, value);
    }
}

/// As a field's type: a `Js` that is mostly absent. See `Js::rare`.
pub struct Rare;

impl Slot for Rare {
    type Input<'a> = &'a Js;
    type Output = Js;
    fn read(record: &Js, key: &'static str) -> Js {
        record.rare(key)
    }
    fn write(record: &Js, key: &'static str, value: &Js) {
        record.set(key, value);
    }
}

/// Unset is false.
impl Slot for bool {
    type Input<'a> = bool;
    type Output = Self;
    fn read(record: &Js, key: &'static str) -> bool {
        record.flag(key)
    }
    fn write(record: &Js, key: &'static str, value: bool) {
        record.set(key, Js::from_bool(value));
    }
}

/// Unset is zero.
impl Slot for f64 {
    type Input<'a> = f64;
    type Output = Self;
    fn read(record: &Js, key: &'static str) -> f64 {
        record.number(key, 0.0)
    }
    fn write(record: &Js, key: &'static str, value: f64) {
        record.set_number(key, value);
    }
}

/// Declares a record. A field is `getter / setter: Type`, stored under the getter's name or under `= "key"`.
macro_rules! record {
    ($(#[$doc:meta])* $visibility:vis struct $name:ident {
        $($(#[$field_doc:meta])* $get:ident $(/ $set:ident)?: $type:ty $(= $key:literal)?,)*
    }) => {
        $(#[$doc])*
        #[derive(Clone)]
        $visibility struct $name(pub $crate::host::Js);

        impl core::ops::Deref for $name {
            type Target = $crate::host::Js;
            fn deref(&self) -> &Self::Target {
                &self.0
            }
        }

        impl $crate::host::Record for $name {
            fn wrap(object: $crate::host::Js) -> Self {
                Self(object)
            }
        }

        impl $name {
            $(record!(@field $(#[$field_doc])* $get, [$($set)?], $type, record!(@key $get $($key)?));)*
        }
    };
    (@key $get:ident) => { stringify!($get) };
    (@key $get:ident $key:literal) => { $key };
    (@field $(#[$doc:meta])* $get:ident, [$($set:ident)?], $type:ty, $key:expr) => {
        $(#[$doc])*
        pub fn $get(&self) -> <$type as $crate::host::Slot>::Output {
            <$type as $crate::host::Slot>::read(&self.0, $key)
        }
        $(pub fn $set(&self, value: <$type as $crate::host::Slot>::Input<'_>) {
            <$type as $crate::host::Slot>::write(&self.0, $key, value);
        })?
    };
}
