//! Between serde's values and closures and the host's.

use crate::{
    error::{Kind, Result},
    host::{Js, spawn},
};
use serde::{Serialize, de::DeserializeOwned};
use std::{fmt::Display, rc::Rc, time::Duration};
use wasm_bindgen::prelude::*;

pub fn to_js(value: &(impl Serialize + ?Sized)) -> Result<Js> {
    match serde_json::to_string(value) {
        Ok(text) => Ok(Js::text(&text).parsed()),
        Err(error) => Err(Kind::Usage.about("the params are not JSON: %", &Js::text(&error.to_string()))),
    }
}

/// A lone surrogate is written as an escape that serde_json refuses, so such a value fails here, by name.
pub fn from_js<T: DeserializeOwned>(value: &Js) -> serde_json::Result<T> {
    serde_json::from_str(&value.json().or(crate::host::word("null")).to_rust())
}

pub fn millis(duration: Duration) -> Js {
    Js::from_number(duration.as_secs_f64() * 1000.0)
}

/// A host function that ignores an argument which is no `T`. The host's collector frees it.
pub fn callback<T: DeserializeOwned>(mut callback: impl FnMut(T) + 'static) -> Js {
    let call = move |value: JsValue| drop(from_js(&Js(value)).map(&mut callback));
    Js(Closure::<dyn FnMut(JsValue)>::own_assert_unwind_safe(call).into_js_value())
}

/// A host function that returns a promise.
pub fn handler<P, R, E>(handler: impl AsyncFn(P) -> core::result::Result<R, E> + 'static) -> Js
where
    P: DeserializeOwned,
    R: Serialize,
    E: Display,
{
    let handler = Rc::new(handler);
    let thrown = |error: &dyn Display| Js(js_sys::Error::new(&error.to_string()).into());
    let call = move |params: JsValue| {
        let handler = handler.clone();
        let work = async move {
            let params = from_js(&Js(params)).map_err(|error| thrown(&error))?;
            let result = handler(params).await.map_err(|error| thrown(&error))?;
            to_js(&result).map_err(|failure| failure.reason())
        };
        spawn(Box::pin(work)).0
    };
    Js(Closure::<dyn Fn(JsValue) -> JsValue>::own_assert_unwind_safe(call).into_js_value())
}
