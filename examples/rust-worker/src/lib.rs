//! GET lists an MCP server's tools. POST { name, arguments } calls one.
//! Whoever reaches this Worker can call those tools: check who is asking before you deploy it.

use mayfly_mcp::{Client, Error, Options};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use std::cell::OnceCell;
use worker::{Context, Env, Method, Request, Response, event};

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    #[serde(default)]
    arguments: Map<String, Value>,
}

thread_local! {
    // Settings and cached data only, so every request can share it.
    static CLIENT: OnceCell<Result<Client, Error>> = const { OnceCell::new() };
}

async fn serve(url: &str, options: Options, call: Option<ToolCall>) -> Result<Value, Error> {
    let client = CLIENT.with(|client| client.get_or_init(|| Client::builder(url).build()).clone())?;
    client
        .session(options, async |mcp| match call {
            Some(call) => Ok(json!(mcp.call_tool(&call.name, &call.arguments).await?)),
            None => Ok(json!(mcp.list_tools().await?)),
        })
        .await
}

#[event(fetch)]
async fn fetch(mut request: Request, env: Env, ctx: Context) -> worker::Result<Response> {
    let call = match request.method() {
        Method::Post => match request.json().await {
            Ok(call) => Some(call),
            Err(_) => return Response::error("The body must be JSON: { name, arguments }\n", 400),
        },
        _ => None,
    };
    // With the context, an older server's session is ended after the response has gone.
    let mut options = Options::new().context(ctx.as_ref());
    if let Ok(token) = env.secret("MCP_TOKEN") {
        options = options.bearer(&token.to_string());
    }
    match serve(&env.var("MCP_URL")?.to_string(), options, call).await {
        Ok(result) => Response::from_json(&result),
        Err(error) => {
            let error = json!({ "kind": error.kind.name(), "code": error.code, "message": error.to_string() });
            Ok(Response::from_json(&json!({ "error": error }))?.with_status(502))
        }
    }
}
