//! A session's methods and a call's options, on both eras.

use super::watch::{Outcome, Server, collector, join};
use mayfly_mcp::Kind;
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::time::Duration;
use wasm_bindgen_test::wasm_bindgen_test;

#[wasm_bindgen_test]
async fn discovers_the_revision() -> Outcome {
    for (server, revision, name) in
        [(Server::modern(), "2026-07-28", "sdk2"), (Server::stateful(), "2025-11-25", "sdk1")]
    {
        let found = server.open().discover().await?;
        assert_eq!((&*found.protocol_version, found.instructions.as_deref()), (revision, Some("For tests")));
        assert_eq!(found.server_info.unwrap()["name"], name);
        assert_eq!(found.capabilities["tools"]["listChanged"], true);
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn lists_every_page() -> Outcome {
    for server in Server::both().map(|server| server.with("pageSize=2&badTool=1")) {
        let mcp = server.open();
        let listed = mcp.list_tools().await?;
        assert_eq!(listed.tools[0].description.as_deref(), Some("Returns its text"));
        assert_eq!(listed.tools[0].input_schema["properties"]["text"]["type"], "string");
        assert!(listed.tools.iter().any(|tool| tool.name == "change"));
        let dropped: Vec<_> = listed.dropped.iter().map(|tool| &tool.name).collect();
        assert_eq!(dropped, if server.is_modern { vec!["bad"] } else { vec![] });

        let last = mcp.list_resources().await?.resources.remove(2);
        assert_eq!((&*last.uri, &last.other["name"]), ("note://image", &json!("image")));
        assert_eq!(mcp.list_resource_templates().await?.resource_templates[2].uri_template, "user://{user}");
        assert_eq!(mcp.list_prompts().await?.prompts[2].name, "thank");
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn reads_resources_and_prompts() -> Outcome {
    for server in Server::both() {
        let mcp = server.open();
        assert_eq!(mcp.read_resource("note://blåbær").await?.contents[0].text.as_deref(), Some("Blueberries"));
        assert_eq!(mcp.read_resource("note://image").await?.contents[0].blob.as_deref(), Some("iVBORw0KGgo="));
        let message = mcp.get_prompt("greet", &json!({ "city": "Oslo" })).await?.messages.remove(0);
        assert_eq!((&*message.role, message.content.text.as_deref()), ("user", Some("greet Oslo")));
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn calls_a_tool_with_typed_arguments_and_mirrors_them() -> Outcome {
    #[derive(Debug, Deserialize, PartialEq, Serialize)]
    struct Route {
        region: String,
    }
    for server in Server::both() {
        let route = Route { region: "Tromsø".into() };
        let result = server.open().call_tool("route", &route).await?;
        assert_eq!(serde_json::from_str::<Route>(&result.text()).unwrap(), route);
        assert_eq!((&*result.content[0].kind, result.is_error), ("text", false));
        let expected = json!(server.is_modern.then_some("=?base64?VHJvbXPDuA==?="));
        assert_eq!(server.last("tools/call").await.headers["mcp-param-region"], expected);
        assert_eq!(server.log().await.notes, ["routed"]);
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_tool_that_fails_gives_a_result() -> Outcome {
    for server in Server::both() {
        let result = server.open().call_tool("fail", &()).await?;
        assert_eq!((result.is_error, &*result.text()), (true, "no luck"));
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn sends_any_other_request() -> Outcome {
    #[derive(Deserialize)]
    struct Reversed {
        text: String,
    }
    for server in Server::both() {
        let mcp = server.open();
        assert_eq!(mcp.request("example/reverse", &json!({ "text": "abc" })).parse::<Reversed>().await?.text, "cba");
        let params =
            json!({ "ref": { "type": "ref/prompt", "name": "greet" }, "argument": { "name": "city", "value": "Os" } });
        assert_eq!(
            mcp.request("completion/complete", &params).await?["completion"]["values"],
            json!(["Oslo", "Osaka"])
        );
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn reports_progress_in_order() -> Outcome {
    for server in Server::both() {
        let (reports, take) = collector();
        assert_eq!(server.open().call_tool("progress", &json!({ "steps": 3 })).on_progress(take).await?.text(), "done");
        let reports: Vec<_> = reports.take().into_iter().map(|at| (at.progress, at.total, at.message)).collect();
        assert_eq!(reports, [1.0, 2.0, 3.0].map(|step| (step, Some(3.0), Some(format!("step {step}")))));
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn concurrent_calls_share_one_handshake() -> Outcome {
    let server = Server::stateful();
    let mcp = server.open();
    let other = async { assert_eq!(mcp.call_tool("echo", &json!({ "text": "b" })).await.unwrap().text(), "b") };
    assert_eq!(join(mcp.call_tool("echo", &json!({ "text": "a" })), other).await?.text(), "a");
    assert_eq!(server.requests("initialize").await.len(), 1);
    Ok(())
}

#[wasm_bindgen_test]
async fn a_header_and_meta_go_with_their_own_call() -> Outcome {
    for server in Server::both() {
        let mcp = server.open();
        mcp.call_tool("count", &()).header("X-Call", "1").meta(&json!({ "example/run": 7 })).await?;
        let first = server.last("tools/call").await;
        assert_eq!(
            (&first.headers["x-call"], &first.message["params"]["_meta"]["example/run"]),
            (&json!("1"), &json!(7))
        );
        mcp.call_tool("count", &()).await?;
        let second = server.last("tools/call").await;
        assert!(second.headers["x-call"].is_null() && second.message["params"]["_meta"]["example/run"].is_null());
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_call_has_its_own_deadlines() -> Outcome {
    let (mcp, brief) = (Server::modern().open(), Duration::from_millis(50));
    for call in [mcp.call_tool("wait", &()).timeout(brief), mcp.call_tool("wait", &()).max_total_timeout(brief)] {
        let error = call.await.unwrap_err();
        assert!(error.kind == Kind::Timeout && error.reason.contains("50"), "{error}");
    }
    let slow = mcp.call_tool("progress", &json!({ "steps": 1, "delayMs": 30 }));
    assert_eq!(slow.timeout(Duration::MAX).max_total_timeout(Duration::MAX).await?.text(), "done");
    Ok(())
}
