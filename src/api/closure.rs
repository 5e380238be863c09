//! The caller's closures as host functions. The host's collector frees them.

use super::json::{from_js, to_js};
use crate::host::{Deferred, Js, spawn, word};
use serde::{Serialize, de::DeserializeOwned};
use std::{
    fmt::Display,
    future::poll_fn,
    pin::{Pin, pin},
    rc::Rc,
    task::Poll,
};
use wasm_bindgen::prelude::*;

/// Ignores an argument which is no `T`.
pub fn callback<T: DeserializeOwned>(mut callback: impl FnMut(T) + 'static) -> Js {
    let call = move |value: JsValue| drop(from_js(&Js::of(value)).map(&mut callback));
    Js::of(Closure::<dyn FnMut(JsValue)>::own_assert_unwind_safe(call).into_js_value())
}

/// Returns a promise. The future is dropped when the `signal` of a second argument fires.
pub fn handler<P, R, E>(handler: impl AsyncFn(P) -> Result<R, E> + 'static) -> Js
where
    P: DeserializeOwned,
    R: Serialize,
    E: Display,
{
    let handler = Rc::new(handler);
    let thrown = |error: &dyn Display| Js::of(js_sys::Error::new(&error.to_string()).into());
    let call = move |params: JsValue, context: JsValue| {
        let (handler, unwanted) = (handler.clone(), Deferred::new());
        Js::of(context).get("signal").call2("addEventListener", word("abort"), &unwanted.get("resolve"));
        let work = async move {
            let params = from_js(&Js::of(params)).map_err(|error| thrown(&error))?;
            let (mut answer, mut unwanted) = (pin!(handler(params)), unwanted.settled());
            let result = poll_fn(|context| match Pin::new(&mut unwanted).poll(context) {
                Poll::Ready(_) => Poll::Ready(Err(thrown(&"the answer is no longer wanted"))),
                Poll::Pending => answer.as_mut().poll(context).map_err(|error| thrown(&error)),
            });
            to_js(&result.await?).map_err(|failure| failure.reason())
        };
        spawn(Box::pin(work)).into_value()
    };
    Js::of(Closure::<dyn Fn(JsValue, JsValue) -> JsValue>::own_assert_unwind_safe(call).into_js_value())
}
