//! The functions of host.js.

use wasm_bindgen::prelude::*;

// build.rs says why this is not `#[wasm_bindgen(module = ...)]`.
include!(concat!(env!("OUT_DIR"), "/host.rs"));

from_host_js! {
    pub fn get(object: &JsValue, key: &JsValue) -> JsValue;
    pub fn has(object: &JsValue, key: &JsValue) -> bool;
    #[wasm_bindgen(js_name = joinMembers)]
    pub fn join_members(first: &JsValue, second: &JsValue) -> JsValue;
    pub fn join(a: &JsValue, b: &JsValue, c: &JsValue, d: &JsValue) -> JsValue;
    pub fn copy(chunk: &JsValue, start: u32, bytes: &mut [u8]);
    pub fn holds(object: &JsValue, key: &JsValue, value: &JsValue) -> bool;
    #[wasm_bindgen(js_name = getNumber)]
    pub fn get_number(object: &JsValue, key: &JsValue, otherwise: f64) -> f64;
    #[wasm_bindgen(js_name = putNumber)]
    pub fn put_number(object: &JsValue, key: &JsValue, value: f64);
    pub fn extend(object: &JsValue, key: &JsValue, value: &JsValue);
    pub fn pick(object: &JsValue, a: &JsValue, b: &JsValue, c: &JsValue) -> JsValue;
    pub fn slice(text: &JsValue, start: i32, end: i32) -> JsValue;
    #[wasm_bindgen(js_name = keysAround)]
    pub fn keys_around(object: &JsValue, key: &JsValue) -> JsValue;
    pub fn items(value: &JsValue) -> JsValue;
    pub fn item(array: &JsValue, index: i32) -> JsValue;
    pub fn keys(value: &JsValue) -> JsValue;
    pub fn base64(text: &JsValue) -> JsValue;
    pub fn record() -> JsValue;
    pub fn global(name: &JsValue) -> JsValue;
    pub fn parse(text: &JsValue) -> JsValue;
    pub fn put(object: &JsValue, key: &JsValue, value: &JsValue);
    pub fn threw() -> bool;
    pub fn apply(callee: &JsValue, receiver: &JsValue, a: &JsValue, b: &JsValue) -> JsValue;
    pub fn invoke(receiver: &JsValue, name: &JsValue, a: &JsValue, b: &JsValue) -> JsValue;
    pub fn attempt(receiver: &JsValue, name: &JsValue, a: &JsValue, b: &JsValue) -> JsValue;
    pub fn later(receiver: &JsValue, name: &JsValue, a: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = requestInit)]
    pub fn request_init(method: &JsValue, headers: &JsValue, body: &JsValue, signal: &JsValue) -> JsValue;
    pub fn present(object: &JsValue, bits: &JsValue) -> i32;
    pub fn construct(name: &JsValue, a: &JsValue) -> JsValue;
    pub fn spread(object: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = requestMarker)]
    pub fn request_marker() -> JsValue;
    pub fn object() -> JsValue;
    pub fn merged(a: &JsValue, b: &JsValue) -> JsValue;
    #[wasm_bindgen(js_name = "type")]
    pub fn type_of(value: &JsValue) -> u8;
    pub fn number(value: &JsValue, otherwise: f64) -> f64;
    pub fn concat(a: &JsValue, b: &JsValue) -> JsValue;
    pub fn fill(template: &JsValue, a: &JsValue, b: &JsValue) -> JsValue;
    pub fn matches(text: &JsValue, source: &JsValue) -> bool;
    pub fn encode(text: &JsValue, bytes: &mut [u8]) -> u32;
    pub fn decode(bytes: &[u8]) -> JsValue;
    pub fn deferred() -> JsValue;
    pub fn redact(value: &JsValue, secrets: &JsValue) -> JsValue;
}
