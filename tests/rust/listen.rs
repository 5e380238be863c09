//! Subscriptions.

use super::watch::{Outcome, Server, abandon, collector, eventually, scripted, sleep};
use mayfly_mcp::{Kind, Limits, Options};
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
async fn yields_the_changes_that_were_asked_for() -> Outcome {
    for server in Server::both() {
        let mcp = server.open();
        let mut changes =
            mcp.listen(&json!({ "toolsListChanged": true, "resourceSubscriptions": ["note://plain"] })).await?;
        abandon(changes.next(), sleep(20)).await;
        mcp.call_tool("change", &json!({ "list": "prompts" })).await?;
        mcp.call_tool("change", &json!({ "list": "tools", "uris": ["note://image", "note://plain"] })).await?;
        assert_eq!(changes.next().await?.unwrap().method, "notifications/tools/list_changed");
        assert_eq!(changes.next().await?.unwrap().params.unwrap()["uri"], "note://plain");

        mcp.close().await;
        assert_eq!(changes.next().await.unwrap_err().kind, Kind::Closed);
        server.idle().await;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn dropping_a_subscription_closes_it() -> Outcome {
    let filter = json!({ "resourceSubscriptions": ["note://plain"] });
    let [modern, stateful] = Server::both();
    let sessions = [modern.open(), stateful.open()];
    for mcp in &sessions {
        drop(mcp.listen(&filter).await?);
    }
    modern.idle().await;
    eventually("unsubscribed", async || stateful.requests("resources/unsubscribe").await.len() == 1).await;
    Ok(())
}

#[wasm_bindgen_test]
async fn a_reader_that_falls_too_far_behind_is_told() -> Outcome {
    let uris = ["note://1", "note://2", "note://3"];
    let client = Server::modern().builder().limits(&Limits { queued_changes: Some(2), ..Limits::default() }).build()?;
    let (kinds, take) = collector();
    let mcp = client.open(Options::new().on_diagnostic(move |event| take(event["kind"].clone())))?;
    let mut changes = mcp.listen(&json!({ "resourceSubscriptions": uris })).await?;
    mcp.call_tool("change", &json!({ "uris": uris })).await?;
    eventually("the queue is full", async || kinds.borrow().contains(&json!("limit"))).await;
    assert!(changes.next().await?.is_some() && changes.next().await?.is_some());
    assert_eq!(changes.next().await.unwrap_err().kind, Kind::Limit);
    Ok(())
}

#[wasm_bindgen_test]
async fn ends_when_the_server_ends_it() -> Outcome {
    let mcp = scripted(
        r#"const messages = [
            { method: "notifications/subscriptions/acknowledged", params },
            { method: "notifications/tools/list_changed" },
            { id, result: { resultType: "complete" } },
        ];
        const events = messages.map((message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`);
        return new Response(events.join(""), { headers: { "content-type": "text/event-stream" } })"#,
    );
    let mut changes = mcp.listen(&json!({ "toolsListChanged": true })).await?;
    assert!(changes.next().await?.is_some());
    assert!(changes.next().await?.is_none() && changes.next().await?.is_none());
    Ok(())
}

#[wasm_bindgen_test]
async fn a_refused_subscription_fails_at_once() {
    let mcp = scripted("return new Response(null, { status: 403 })");
    assert_eq!(mcp.listen(&json!({ "toolsListChanged": true })).await.unwrap_err().kind, Kind::Auth);
    assert_eq!(mcp.listen(&"tools").await.unwrap_err().kind, Kind::Usage);
}
