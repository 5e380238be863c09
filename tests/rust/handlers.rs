//! What the server asks of the client.

use super::watch::{Outcome, Server, abandon, collector, eventually, sleep};
use mayfly_mcp::{Kind, LogLevel, Options, ReadResourceResult};
use serde::Deserialize;
use serde_json::{Value, json};
use std::{convert::Infallible, rc::Rc};
use wasm_bindgen_test::wasm_bindgen_test;

fn accepted(name: &str) -> Value {
    json!({ "action": "accept", "content": { "name": name } })
}

#[wasm_bindgen_test]
async fn handlers_answer_on_both_eras() -> Outcome {
    #[derive(Deserialize)]
    struct Question {
        message: String,
    }
    for server in Server::both() {
        let options = Options::new()
            .on_elicit(async |question: Question| {
                sleep(1).await;
                Ok::<_, Infallible>(accepted(&question.message))
            })
            .on_sample(async |params: Value| {
                let content = &params["messages"][0]["content"];
                Ok::<_, Infallible>(json!({ "role": "assistant", "model": "echo", "content": content }))
            })
            .on_roots(async || Ok::<_, Infallible>(json!({ "roots": [{ "uri": "file:///app" }] })));
        let questions = json!({ "questions": ["form", "sample", "roots"] });
        let result = server.open_with(options).call_tool("ask", &questions).await?;
        let answers: Value = serde_json::from_str(&result.text()).unwrap();
        assert_eq!(answers[0]["content"], json!({ "name": "Who is travelling?", "seats": 2 }));
        assert_eq!(answers[1]["content"]["text"], "Name a city");
        assert_eq!(answers[2]["roots"][0]["uri"], "file:///app");
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_handler_that_fails_or_does_not_fit_fails_its_own_call() -> Outcome {
    for server in Server::both() {
        let options = Options::new()
            .on_elicit(async |_: Value| Err::<Value, _>("nobody is home"))
            .on_sample(async |number: u8| Ok::<_, Infallible>(number));
        let mcp = server.open_with(options);
        for (question, cause) in [("form", "nobody is home"), ("sample", "expected u8")] {
            let error = mcp.call_tool("ask", &json!({ "questions": [question] })).await.unwrap_err();
            assert!(error.kind == Kind::Callback && error.reason.contains(cause), "{error}");
        }
        mcp.list_tools().await?;
    }
    Ok(())
}

#[wasm_bindgen_test]
async fn a_handler_is_dropped_with_its_call() {
    for server in Server::both() {
        let witness = Rc::new(());
        let weak = Rc::downgrade(&witness);
        let mcp = server.open_with(Options::new().on_elicit(async move |_: Value| {
            let _held = weak.upgrade();
            std::future::pending::<Result<Value, Infallible>>().await
        }));
        let asked = eventually("the handler runs", async || Rc::strong_count(&witness) == 2);
        abandon(mcp.call_tool("ask", &json!({ "questions": ["form"] })), asked).await;
        eventually("the handler is dropped", async || Rc::strong_count(&witness) == 1).await;
    }
}

#[wasm_bindgen_test]
async fn deferred_input_is_answered_in_a_later_session() -> Outcome {
    let server = Server::modern();
    let error = server.open().call_tool("ask", &json!({ "questions": ["form"] })).defer_input().await.unwrap_err();
    assert_eq!(error.kind, Kind::Input);
    let answers = json!({ "form-0": accepted("Ada") });
    assert!(server.open().answer(error.pending.as_ref().unwrap(), &answers).await?.text().contains("Ada"));

    let error = server.open().read_resource("note://locked").defer_input().await.unwrap_err();
    let (mcp, answers) = (server.open(), json!({ "form": accepted("Bo") }));
    let read = mcp.answer(error.pending.as_ref().unwrap(), &answers).parse::<ReadResourceResult>().await?;
    assert_eq!(read.contents[0].text.as_deref(), Some("Bo"));
    Ok(())
}

#[wasm_bindgen_test]
async fn logs_come_from_the_level_up() -> Outcome {
    for server in Server::both() {
        for (level, expected) in [(LogLevel::Debug, 3), (LogLevel::Warning, 1)] {
            let (messages, take) = collector();
            server.open_with(Options::new().on_log(level, take)).call_tool("log", &()).await?;
            assert_eq!(
                (messages.borrow().len(), &messages.borrow()[expected - 1]["data"]),
                (expected, &json!("at error"))
            );
        }
    }
    Ok(())
}
