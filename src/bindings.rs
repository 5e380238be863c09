//! What the JS facade calls. js/wasm.d.ts has the types.
//!
//! An export that can fail returns `{ failure }` instead of throwing, so that whatever is thrown is a trap.

use crate::{
    error::{Kind, Result},
    host::{Js, NONE, Work, driven},
    hub::Hub,
    scope::{Client, Job, Scope},
    session,
};
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}

fn returned(outcome: Result<Js>) -> JsValue {
    match outcome {
        Ok(value) => Js::with("value", &value).0,
        Err(failure) => Js::with("failure", &failure).0,
    }
}

#[wasm_bindgen]
pub fn client(options: JsValue) -> JsValue {
    returned(Client::new(&Js(options)).map(|client| client.0))
}

#[wasm_bindgen]
pub fn open(client: JsValue, options: JsValue) -> JsValue {
    returned(session::open(&Client(Js(client)), &Js(options).or(NONE)).map(|scope| scope.0))
}

#[wasm_bindgen]
pub fn start(scope: JsValue, name: JsValue, params: JsValue, options: JsValue) -> JsValue {
    let options = Js(options).or(NONE);
    returned(Ok(session::start(&Scope(Js(scope)), &Js(name).to_rust(), &Js(params), &options).0))
}

/// Stops a call because the caller's signal fired.
#[wasm_bindgen]
pub fn abort(job: JsValue, reason: JsValue) -> JsValue {
    Job(Js(job)).stop(&Kind::Aborted.caused("%", &Js(reason)));
    returned(Ok(Js::none()))
}

/// The next change of a subscription, if one waits.
#[wasm_bindgen]
pub fn take(job: JsValue) -> JsValue {
    returned(Ok(session::Listener(Js(job)).take()))
}

/// Stops a subscription because its loop was left.
#[wasm_bindgen]
pub fn leave(job: JsValue) -> JsValue {
    Job(Js(job)).stop(&Kind::Closed.because("the subscription was left"));
    returned(Ok(Js::none()))
}

#[wasm_bindgen]
pub fn detach(scope: JsValue) -> JsValue {
    returned(session::detach(&Scope(Js(scope))))
}

#[wasm_bindgen]
pub fn close(scope: JsValue) -> JsValue {
    returned(Ok(session::close(&Scope(Js(scope)))))
}

#[wasm_bindgen]
pub fn merge(hub: JsValue, outcomes: JsValue, tolerant: bool) -> JsValue {
    returned(Hub(Js(hub)).merge(&Js(outcomes), tolerant))
}

#[wasm_bindgen]
pub fn route(hub: JsValue, name: JsValue, just_listed: bool) -> JsValue {
    returned(Hub(Js(hub)).route(&Js(name), just_listed))
}

/// # Safety
/// See `driven::poll`.
#[wasm_bindgen]
pub unsafe fn poll(task: *mut Work) {
    // SAFETY: js/driver.ts keeps that contract.
    unsafe { driven::poll(task) }
}

/// # Safety
/// See `driven::discard`.
#[wasm_bindgen]
pub unsafe fn discard(task: *mut Work) {
    // SAFETY: js/driver.ts keeps that contract.
    unsafe { driven::discard(task) }
}
