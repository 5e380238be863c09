//! The options of a client and of a session.

use super::watch::{Outcome, Server, collector, eventually, js};
use mayfly_mcp::{Kind, Limits, Options};
use serde_json::json;
use std::{convert::Infallible, time::Duration};
use wasm_bindgen_test::wasm_bindgen_test;

/// Answers with `status` while `condition` holds for `init` and the count of `calls`. Otherwise it is the real `fetch`.
fn refusing(status: u16, condition: &str) -> Options {
    let reply = format!("{condition} ? new Response(null, {{ status: {status} }}) : fetch(url, init)");
    Options::new().fetch(js(&format!("((calls) => ({{ fetch: (url, init) => (++calls, {reply}) }}))(0)")))
}

#[wasm_bindgen_test]
async fn a_sessions_options_lie_over_its_clients() -> Outcome {
    let server = Server::modern();
    let defaults = Options::new().bearer("shared").header("X-A", "client").header("X-B", "client");
    let client = server.builder().options(defaults).build()?;
    for (options, expected) in [
        (Options::new().bearer("own").header("x-b", "session"), ["Bearer own", "client", "session"]),
        (Options::default(), ["Bearer shared", "client", "client"]),
    ] {
        client.clone().open(options)?.list_tools().await?;
        let headers = server.last("tools/list").await.headers;
        assert_eq!(["authorization", "x-a", "x-b"].map(|name| headers[name].as_str().unwrap()), expected);
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_refused_token_is_replaced_once() -> Outcome {
    let (server, (asked, note)) = (Server::modern(), collector());
    let options = refusing(401, "new Headers(init.headers).get('authorization') === 'Bearer stale'");
    let mcp = server.open_with(options.token_source(async move |rejected| {
        note(rejected.clone());
        Ok::<_, Infallible>(if rejected.is_some() { "fresh" } else { "stale" }.into())
    }));
    mcp.list_tools().await?;
    mcp.list_prompts().await?;
    assert_eq!(asked.take(), [None, Some("stale".into())]);
    assert_eq!(server.last("prompts/list").await.headers["authorization"], "Bearer fresh");

    let failing = server.open_with(Options::new().token_source(async |_| Err("the vault is shut")));
    let error = failing.list_tools().await.unwrap_err();
    assert!(error.kind == Kind::Callback && error.reason.contains("the vault is shut"), "{error}");
    Ok(())
}

#[wasm_bindgen_test]
async fn a_client_introduces_itself_in_the_revision_it_is_given() -> Outcome {
    let server = Server::stateful();
    let builder = server.builder().protocol("2025-06-18").transport("streamable-http").client_info("agent", "1.2.3");
    builder.capabilities(&json!({ "experimental": { "x": {} } })).build()?.open(Options::new())?.list_tools().await?;
    let params = &server.log().await.requests[0].message["params"];
    assert_eq!(params["protocolVersion"], "2025-06-18");
    assert_eq!(params["clientInfo"], json!({ "name": "agent", "version": "1.2.3" }));
    assert_eq!(params["capabilities"]["experimental"], json!({ "x": {} }));
    Ok(())
}

#[wasm_bindgen_test]
async fn only_what_is_safe_is_retried() -> Outcome {
    let server = Server::modern();
    let flaky =
        |retries| server.builder().protocol("2026-07-28").retries(retries).build()?.open(refusing(502, "calls === 1"));
    assert_eq!(flaky(0)?.list_tools().await.unwrap_err().status, Some(502));
    flaky(1)?.list_tools().await?;
    assert_eq!(flaky(1)?.call_tool("fail", &()).await.unwrap_err().status, Some(502));
    assert!(flaky(1)?.call_tool("fail", &()).safe_to_repeat().await?.is_error);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_session_has_deadlines() {
    let brief = Duration::from_millis(50);
    for options in [Options::new().timeout(brief), Options::new().max_total_timeout(brief)] {
        let error = Server::modern().open_with(options).call_tool("wait", &()).await.unwrap_err();
        assert!(error.kind == Kind::Timeout && error.reason.contains("50"), "{error}");
    }
}

#[wasm_bindgen_test]
async fn a_limit_that_is_passed_is_named() -> Outcome {
    let none = Limits::default;
    let open = |limits, options| Server::modern().with("pageSize=2").builder().limits(&limits).build()?.open(options);
    let redirecting = js("(url) => new Response(null, { status: 307, headers: { location: url + '&again' } })");
    for (limits, options, name) in [
        (Limits { message_bytes: Some(50), ..none() }, Options::new(), "messageBytes (50)"),
        (Limits { pages: Some(2), ..none() }, Options::new(), "pages (2)"),
        (Limits { list_bytes: Some(600), ..none() }, Options::new(), "listBytes (600)"),
        (Limits { redirects: Some(1), ..none() }, Options::new().fetch(redirecting), "redirects (1)"),
    ] {
        let error = open(limits, options)?.list_tools().await.unwrap_err();
        assert!(error.kind == Kind::Limit && error.reason.contains(name), "{error}");
    }
    let roots = Options::new().on_roots(async || Ok::<_, Infallible>(json!({ "roots": [] })));
    let mcp = open(Limits { input_rounds: Some(1), ..none() }, roots)?;
    let error = mcp.call_tool("ask", &json!({ "questions": ["roots", "roots"] })).await.unwrap_err();
    assert!(error.reason.contains("inputRounds (1)"), "{error}");
    Ok(())
}

#[wasm_bindgen_test]
async fn lists_are_cached_between_sessions() -> Outcome {
    for (cache_bytes, expected) in [(None, 2), (Some(10), 3)] {
        let (server, limits) = (Server::stateful(), Limits { cache_bytes, ..Limits::default() });
        let builder = server.builder().protocol("2025-11-25").cache_ttl(Duration::from_secs(60));
        let client = builder.limits(&limits).build()?;
        client.open(Options::new())?.list_tools().await?;
        client.open(Options::new())?.list_tools().await?;
        client.open(Options::new())?.list_tools().bypass_cache().await?;
        assert_eq!(server.requests("tools/list").await.len(), expected);
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_store_serves_another_client_and_diagnostics_say_so() -> Outcome {
    let server = Server::modern().with("ttl=60000&scope=public");
    let store = js("Object.assign(new Map(), { put: Map.prototype.set })");
    let first = server.open_with(Options::new().cache_store(&store));
    let listed = json!(first.list_tools().await?);
    first.close().await;
    eventually("stored", async || js_sys::Map::from(store.clone()).size() > 0).await;

    let (events, take) = collector();
    let second = server.open_with(Options::new().cache_store(&store).on_diagnostic(take));
    assert_eq!(json!(second.list_tools().await?), listed);
    assert_eq!(server.requests("tools/list").await.len(), 1);
    assert!(events.borrow().iter().any(|event| event["type"] == "cache-hit" && event["reason"] == "store"));
    Ok(())
}
