//! What an error says.

use super::watch::{Outcome, Server, scripted};
use mayfly_mcp::{Client, Error, Kind, Options};
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

async fn failure_of(reply: &str) -> Error {
    scripted(reply).call_tool("any", &()).await.unwrap_err()
}

#[wasm_bindgen_test]
async fn a_servers_error_keeps_its_code_and_data_and_spares_the_session() -> Outcome {
    for server in Server::both() {
        let mcp = server.builder().name("notes").build()?.open(Options::new())?;
        let error = mcp.read_resource("note://none").await.unwrap_err();
        assert_eq!(
            (error.kind, error.code, &error.data),
            (Kind::Rpc, Some(-32602), &Some(json!({ "uri": "note://none" })))
        );
        assert_eq!((error.server.as_deref(), error.method.as_deref()), (Some("notes"), Some("resources/read")));
        // As `anyhow` and the like require.
        let shown = Box::<dyn std::error::Error + Send + Sync>::from(error).to_string();
        assert!(shown.starts_with("notes resources/read: ") && shown.ends_with("No such resource (rpc)"), "{shown}");
        mcp.read_resource("note://plain").await?;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_failing_status_keeps_its_details() {
    let error = failure_of(r#"return new Response("busy", { status: 503, headers: { "retry-after": "7" } })"#).await;
    assert_eq!((error.kind, error.status, error.body.as_deref()), (Kind::Http, Some(503), Some("busy")));
    assert_eq!((error.retry_after_ms, error.retryable, error.may_have_run), (Some(7000.0), true, true));

    let refusal = r#"return new Response("", { status: 401, headers: { "www-authenticate": "Bearer scope=read" } })"#;
    let error = failure_of(refusal).await;
    assert_eq!((error.kind, error.may_have_run), (Kind::Auth, false));
    assert_eq!(error.challenge.as_ref().unwrap()["scope"], "read");
}

#[wasm_bindgen_test]
async fn a_broken_exchange_names_its_cause() {
    let error = failure_of(r#"throw new TypeError("fetch failed", { cause: new Error("cable cut") })"#).await;
    assert!(error.kind == Kind::Network && error.reason.contains("cable cut"), "{error}");
    assert_eq!(failure_of("return Response.json({ hello: 1 })").await.kind, Kind::Protocol);
}

#[wasm_bindgen_test]
async fn an_odd_field_costs_no_other() {
    let error = r#"{ code: 1.5, message: "two\nlines", data: JSON.parse("[".repeat(150) + "]".repeat(150)) }"#;
    let error = failure_of(&format!(r#"return Response.json({{ jsonrpc: "2.0", id, error: {error} }})"#)).await;
    assert_eq!((error.code, error.may_have_run), (None, true));
    assert_eq!(error.to_string(), "127.0.0.1 tools/call: two lines (rpc)");
}

#[wasm_bindgen_test]
fn a_bad_client_is_refused() {
    let builder = || Client::builder("http://127.0.0.1/mcp");
    for (builder, cause) in [
        (Client::builder("file:///mcp"), "url"),
        (builder().protocol("1999-01-01"), "1999-01-01"),
        (builder().transport("stdio"), "stdio"),
        (builder().capabilities(&true), "capabilities"),
        (builder().options(Options::new().header("a b", "c")), "header name"),
    ] {
        let error = builder.build().unwrap_err();
        assert!(error.kind == Kind::Usage && error.reason.contains(cause), "{error}");
    }
    assert_eq!(builder().build().unwrap().open(Options::new().bearer("")).unwrap_err().kind, Kind::Usage);
}

#[wasm_bindgen_test]
async fn no_secret_is_printed() -> Outcome {
    let server = Server::stateful().with("key=url-secret-value");
    let client = server.builder().options(Options::new().bearer("token-secret-value")).build()?;
    let mcp = client.open(Options::new())?;
    let error = mcp.read_resource("note://token-secret-value/url-secret-value").await.unwrap_err();
    let printed = format!("{error} {error:?} {client:?} {mcp:?}");
    assert!(printed.contains("[redacted]") && !printed.contains("secret-value"), "{printed}");
    Ok(())
}
