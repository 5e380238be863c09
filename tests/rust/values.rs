//! Values on their way between serde and the host.

use super::watch::{Outcome, Server, answering, scripted};
use mayfly_mcp::Kind;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use wasm_bindgen_test::wasm_bindgen_test;

#[derive(Debug, Deserialize, PartialEq)]
struct Row {
    id: u64,
}

#[wasm_bindgen_test]
async fn structured_content_takes_the_callers_type() -> Outcome {
    let mcp = answering(r#"{"structuredContent":[{"id":9007199254740991}],"isError":null,"_meta":{"a":1}}"#);
    let result = mcp.call_tool("rows", &()).structured::<Vec<Row>>().await?;
    assert_eq!(result.structured_content.unwrap(), [Row { id: (1 << 53) - 1 }]);
    assert_eq!((result.is_error, result.meta), (false, Some(json!({ "a": 1 }))));
    Ok(())
}

#[wasm_bindgen_test]
async fn a_result_that_does_not_fit_is_kept_in_the_error() {
    let mcp = answering(r#"{"content":[],"structuredContent":{"name":"x"}}"#);
    let error = mcp.call_tool("row", &()).structured::<Row>().await.unwrap_err();
    assert!(error.kind == Kind::Validation && error.may_have_run && error.reason.contains("`id`"), "{error:?}");
    assert_eq!(error.result.as_ref().unwrap()["structuredContent"], json!({ "name": "x" }));
}

#[wasm_bindgen_test]
async fn a_failed_tool_need_not_fit() -> Outcome {
    let mcp = answering(r#"{"content":[{"type":"text","text":"no"}],"isError":true,"structuredContent":{"why":1}}"#);
    let result = mcp.call_tool("row", &()).structured::<Row>().await?;
    assert_eq!((result.is_error, &*result.text(), &result.structured_content), (true, "no", &None));
    assert_eq!(mcp.call_tool("row", &()).await?.structured_content, Some(json!({ "why": 1 })));
    Ok(())
}

#[wasm_bindgen_test]
async fn unknown_members_survive_a_round_trip() -> Outcome {
    let blocks = json!([{ "type": "image", "data": "AA==", "mimeType": "image/png" }, { "type": "text", "text": "a" }]);
    let sent = json!({ "content": blocks, "isError": false });
    let result = answering(&sent.to_string()).call_tool("any", &()).await?;
    assert_eq!((json!(result), &*result.text()), (sent, "a"));
    Ok(())
}

#[wasm_bindgen_test]
async fn any_text_comes_back_as_it_went() -> Outcome {
    let text = "\"\\\n\0 é世😀 \\ud83d \\\\ud83d \" 12345678901234567890 \\".repeat(20_000);
    for server in Server::both() {
        assert!(server.open().call_tool("echo", &json!({ "text": text })).await?.text() == text);
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn half_an_emoji_is_replaced() -> Outcome {
    let mcp = answering(r#"{"content":[{"type":"text","text":"\ude00 \ud83d\ude00 \\ud83d \\\ud83d"}]}"#);
    assert_eq!(mcp.call_tool("cut", &()).await?.text(), "\u{fffd} 😀 \\ud83d \\\u{fffd}");
    Ok(())
}

#[wasm_bindgen_test]
async fn a_rounded_integer_is_never_read_as_exact() -> Outcome {
    let mcp = answering(r#"{"structuredContent":{"id":9007199254740993,"rest":[-1e18,0.30000000000000004,1e300,2]}}"#);
    assert_eq!(mcp.call_tool("row", &()).structured::<Row>().await.unwrap_err().kind, Kind::Validation);
    let expected = json!({ "id": 9007199254740992.0, "rest": [-1e18, 0.30000000000000004, 1e300, 2] });
    assert_eq!(mcp.call_tool("row", &()).await?.structured_content, Some(expected));
    Ok(())
}

#[wasm_bindgen_test]
async fn exact_numbers_are_sent() -> Outcome {
    let mcp =
        scripted(r#"return Response.json({ jsonrpc: "2.0", id, result: { structuredContent: params.arguments } })"#);
    let sent = json!({ "9007199254740993": [9007199254740991_u64, -9007199254740991_i64, 1e18, 0.1, null] });
    assert_eq!(mcp.call_tool("mirror", &sent).await?.structured_content, Some(sent));
    Ok(())
}

#[wasm_bindgen_test]
async fn what_cannot_be_sent_faithfully_is_refused() {
    let server = Server::modern();
    let mcp = server.open();
    for (call, cause) in [
        (mcp.call_tool("echo", &json!({ "id": 1_u64 << 53 })).parse::<Value>(), "would be rounded"),
        (mcp.request("example/any", &BTreeMap::from([("id", i128::MIN)])), "would be rounded"),
        (mcp.request("example/any", &BTreeMap::from([((1, 2), 3)])), "key must be a string"),
        (mcp.request("example/any", &"text"), "params must be a struct"),
        (mcp.call_tool("echo", &[1, 2]).parse(), "arguments must be a struct"),
        (mcp.call_tool("echo", &()).meta(&5).parse(), "meta must be a struct"),
        (mcp.call_tool("echo", &()).header("x", "a\nb").parse(), "line break"),
        (mcp.answer(&json!({}), &()).parse(), "pending"),
    ] {
        let error = call.await.unwrap_err();
        assert!(error.kind == Kind::Usage && !error.may_have_run && error.reason.contains(cause), "{error:?}");
    }
    assert!(server.log().await.requests.is_empty());
}
