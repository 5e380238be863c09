//! How sessions and calls end.

use super::watch::{Outcome, Server, abandon, eventually, js};
use js_sys::{Array, Promise, Reflect};
use mayfly_mcp::{Kind, Options};
use serde_json::json;
use wasm_bindgen_futures::JsFuture;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
async fn a_scope_returns_what_its_body_does_and_ends_the_servers_session() -> Outcome {
    let server = Server::stateful();
    let client = server.builder().build()?;
    let text = client.session(Options::new(), async |mcp| mcp.call_tool("echo", &json!({ "text": "a" })).await).await?;
    assert_eq!(text.text(), "a");
    let failed = client.session(Options::new(), async |mcp| -> Result<(), Box<dyn std::error::Error>> {
        mcp.list_tools().await?;
        Err("the caller's own".into())
    });
    assert_eq!(failed.await.unwrap_err().to_string(), "the caller's own");
    eventually("both are deleted", async || server.requests("DELETE").await.len() == 2).await;
    server.idle().await;
    Ok(())
}

#[wasm_bindgen_test]
async fn nothing_is_sent_until_a_call_is_awaited() {
    let server = Server::stateful();
    let mcp = server.open();
    drop(mcp.call_tool("count", &()));
    mcp.close().await;
    assert!(server.log().await.requests.is_empty());
}

#[wasm_bindgen_test]
async fn dropping_a_call_cancels_it_alone() -> Outcome {
    for server in Server::both() {
        let mcp = server.open();
        abandon(mcp.call_tool("wait", &()), server.noted("started")).await;
        server.noted("cancelled").await;
        assert_eq!(mcp.call_tool("echo", &json!({ "text": "on" })).await?.text(), "on");
        mcp.close().await;
        server.idle().await;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn dropping_a_scope_half_way_leaves_nothing_behind() -> Outcome {
    for server in Server::both() {
        let client = server.builder().build()?;
        let scope = client.session(Options::new(), async |mcp| mcp.call_tool("wait", &()).await);
        abandon(scope, server.noted("started")).await;
        server.noted("cancelled").await;
        server.idle().await;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn with_a_context_clean_up_runs_under_it() -> Outcome {
    let (server, context) = (Server::stateful(), js("{ work: [], waitUntil(promise) { this.work.push(promise) } }"));
    let mcp = server.open_with(Options::new().context(&context));
    mcp.list_tools().await?;
    assert_eq!(server.log().await.sessions.len(), 1);
    drop(mcp);
    let work = Array::from(&Reflect::get(&context, &"work".into()).unwrap());
    JsFuture::from(Promise::all(&work)).await.unwrap();
    assert!(work.length() > 0 && server.log().await.sessions.is_empty());
    Ok(())
}

#[wasm_bindgen_test]
async fn a_detached_session_is_resumed_by_another_client() -> Outcome {
    for server in Server::both() {
        let first = server.open_with(Options::new().bearer("token-secret-value"));
        first.list_tools().await?;
        let handle = first.detach().await?;
        assert!(!handle.to_string().contains("secret-value"));
        assert_eq!(server.log().await.sessions.len(), usize::from(!server.is_modern));

        let second = server.open_with(Options::new().resume(&handle));
        assert_eq!(second.call_tool("echo", &json!({ "text": "again" })).await?.text(), "again");
        second.close().await;
        assert_eq!(server.requests("initialize").await.len(), usize::from(!server.is_modern));
        server.idle().await;

        let elsewhere = Server::stateful().builder().build()?;
        for wrong in [handle, json!(null), json!("text")] {
            let refusal = elsewhere.open(Options::new().resume(&wrong)).unwrap_err();
            assert_eq!(refusal.kind, Kind::Usage);
        }
    }
    Ok(())
}
