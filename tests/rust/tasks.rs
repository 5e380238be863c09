//! Tool calls that go on in the server.

use super::watch::{Outcome, Server, eventually};
use mayfly_mcp::{Kind, Options, Session, Started};
use serde_json::json;
use wasm_bindgen_test::wasm_bindgen_test;

async fn start(mcp: &Session, outcome: &str) -> String {
    match mcp.start_task("task", &json!({ "outcome": outcome })).await.unwrap() {
        Started::Task(task) => task.task_id,
        Started::Result(result) => panic!("no task: {result:?}"),
    }
}

#[wasm_bindgen_test]
async fn a_call_waits_for_its_task() -> Outcome {
    let mcp = Server::modern().open();
    assert_eq!(mcp.call_tool("task", &()).await?.text(), "task done");
    let error = mcp.call_tool("task", &json!({ "outcome": "fail" })).await.unwrap_err();
    assert!(error.kind == Kind::Rpc && error.task_id.is_some(), "{error:?}");
    Ok(())
}

#[wasm_bindgen_test]
async fn a_task_is_awaited_in_a_later_session() -> Outcome {
    let server = Server::modern();
    let id = start(&server.open(), "complete").await;
    assert_eq!(server.open().await_task(&id).await?.text(), "task done");
    let started = server.open().start_task("echo", &json!({ "text": "now" })).await?;
    assert!(matches!(started, Started::Result(result) if result.text() == "now"));
    Ok(())
}

#[wasm_bindgen_test]
async fn a_task_is_steered_by_hand() -> Outcome {
    let mcp = Server::modern().builder().capabilities(&json!({ "elicitation": {} })).build()?.open(Options::new())?;
    let id = start(&mcp, "never").await;
    assert_eq!(mcp.get_task(&id).await?.status, "working");
    mcp.cancel_task(&id).await?;
    eventually("cancelled", async || mcp.get_task(&id).await.unwrap().status == "cancelled").await;

    let id = start(&mcp, "ask").await;
    eventually("asked", async || mcp.get_task(&id).await.unwrap().status == "input_required").await;
    let (key, _) = mcp.get_task(&id).await?.input_requests.unwrap().into_iter().next().unwrap();
    mcp.update_task(&id, &json!({ key: { "action": "accept", "content": { "name": "Ada" } } })).await?;
    assert!(mcp.await_task(&id).await?.text().contains("Ada"));
    Ok(())
}
