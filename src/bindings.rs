//! What the JS facade calls. js/wasm.d.ts has the types.

use crate::{
    error::{Kind, Result},
    host::{Js, NONE, Work, driven},
    hub::Hub,
    scope::{Client, Scope, Ticket},
    session,
};
use wasm_bindgen::prelude::*;

#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

#[panic_handler]
fn trap(_: &core::panic::PanicInfo) -> ! {
    core::arch::wasm32::unreachable()
}

#[wasm_bindgen(raw_module = "mayfly:driver")]
extern "C" {
    #[wasm_bindgen(js_name = failExport)]
    fn fail_export(failure: &JsValue);
}

/// A failure is handed to the driver and not thrown, so that whatever is thrown is a trap.
fn returned(outcome: Result<Js>) -> JsValue {
    outcome.inspect_err(|failure| fail_export(failure)).unwrap_or_default().into_value()
}

#[wasm_bindgen]
pub fn client(options: JsValue) -> JsValue {
    returned(Client::new(Js::of(options)).map(|client| client.0))
}

#[wasm_bindgen]
pub fn open(client: JsValue, options: JsValue) -> JsValue {
    returned(session::open(&Client(Js::of(client)), Js::of(options).or(NONE)).map(|scope| scope.0))
}

#[wasm_bindgen]
pub fn start(scope: JsValue, name: JsValue, params: JsValue, options: JsValue) -> JsValue {
    session::start(&Scope(Js::of(scope)), &Js::of(name), &Js::of(params), Js::of(options).or(NONE))
        .ticket
        .0
        .clone()
        .into_value()
}

/// Stops a call because the caller's signal fired.
#[wasm_bindgen]
pub fn abort(ticket: JsValue, reason: JsValue) {
    Ticket(Js::of(ticket)).stop(&Kind::Aborted.caused("%", &Js::of(reason)));
}

/// The next change of a subscription, if one waits.
#[wasm_bindgen]
pub fn take(listener: JsValue) -> JsValue {
    session::Listener(Js::of(listener)).take().into_value()
}

/// Stops a subscription because its loop was left.
#[wasm_bindgen]
pub fn leave(ticket: JsValue) {
    Ticket(Js::of(ticket)).stop(&Kind::Closed.because("the subscription was left"));
}

#[wasm_bindgen]
pub fn detach(scope: JsValue) -> JsValue {
    returned(session::detach(&Scope(Js::of(scope))))
}

#[wasm_bindgen]
pub fn close(scope: JsValue) -> JsValue {
    session::close(&Scope(Js::of(scope))).into_value()
}

#[wasm_bindgen]
pub fn merge(hub: JsValue, outcomes: JsValue, tolerant: bool) -> JsValue {
    returned(Hub(Js::of(hub)).merge(&Js::of(outcomes), tolerant))
}

#[wasm_bindgen]
pub fn route(hub: JsValue, name: JsValue, just_listed: bool) -> JsValue {
    returned(Hub(Js::of(hub)).route(&Js::of(name), just_listed))
}

/// # Safety
/// See `driven::poll`.
#[wasm_bindgen]
pub unsafe fn poll(future: *mut Work, wait: i32, fulfilled: bool, value: JsValue) {
    let outcome = if fulfilled { Ok(Js::of(value)) } else { Err(Js::of(value)) };
    // SAFETY: js/driver.ts keeps that contract.
    unsafe { driven::poll(future, wait, outcome) }
}

/// # Safety
/// See `driven::discard`.
#[wasm_bindgen]
pub unsafe fn discard(future: *mut Work) {
    // SAFETY: js/driver.ts keeps that contract.
    unsafe { driven::discard(future) }
}
