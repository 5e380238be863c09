//! Runs the example of docs/rust.md. crate.test.mjs checks that the two are the same text.

use mayfly_mcp::{Client, Error, Options};
use serde::Deserialize;
use serde_json::json;
use std::time::Duration;

#[derive(Deserialize)]
struct Forecast {
    celsius: f64,
}

async fn temperature(token: &str, city: &str) -> Result<Option<f64>, Error> {
    let weather = Client::builder("https://weather.example/mcp").build()?;
    weather
        .session(Options::new().bearer(token), async |mcp| {
            let call = mcp.call_tool("forecast", &json!({ "city": city })).timeout(Duration::from_secs(10));
            let result = call.structured::<Forecast>().await?;
            Ok(result.structured_content.map(|forecast| forecast.celsius))
        })
        .await
}

#[wasm_bindgen_test::wasm_bindgen_test]
async fn the_example_runs() {
    let original = super::watch::js("fetch");
    super::watch::js(
        r#"globalThis.fetch = (_, { body }) => {
            const { id, params } = JSON.parse(body);
            const celsius = { Oslo: -3.5 }[params.arguments.city];
            return Response.json({ jsonrpc: "2.0", id, result: { structuredContent: { celsius } } });
        }"#,
    );
    let outcome = temperature("token", "Oslo").await;
    js_sys::Reflect::set(&js_sys::global(), &"fetch".into(), &original).unwrap();
    assert_eq!(outcome.unwrap(), Some(-3.5));
}
