//! The Rust side of run.mjs. Each workload is one session, and returns a number that shows its data arrived.

use mayfly_mcp::{Client, Error, Limits, Options, Session};
use serde::{Deserialize, Serialize};
use std::{cell::Cell, rc::Rc};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, future_to_promise};

#[derive(Serialize)]
struct Terms {
    a: u32,
    b: u32,
}

#[derive(Deserialize)]
#[expect(dead_code, reason = "filling the fields is the work")]
struct Row {
    id: u64,
    name: String,
    email: String,
    balance: f64,
    active: bool,
    tags: Vec<String>,
}

#[derive(Deserialize)]
struct Table {
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Document<'a> {
    text: &'a str,
}

async fn add(mcp: &Session) -> Result<usize, Error> {
    Ok(mcp.call_tool("add", &Terms { a: 2, b: 3 }).await?.text().parse().unwrap_or(0))
}

#[wasm_bindgen]
pub struct Workloads {
    client: Client,
    text: String,
}

#[wasm_bindgen]
impl Workloads {
    /// `text` is the large argument.
    #[wasm_bindgen(constructor)]
    pub fn new(url: &str, fetch: JsValue, message_bytes: u32, text: String) -> Result<Self, JsError> {
        let limits = Limits { message_bytes: Some(message_bytes), ..Limits::default() };
        Ok(Self { client: Client::builder(url).limits(&limits).options(Options::new().fetch(fetch)).build()?, text })
    }

    pub async fn small(&self) -> Result<usize, JsError> {
        self.run(add).await
    }

    pub async fn tools(&self) -> Result<usize, JsError> {
        self.run(async |mcp| Ok(mcp.list_tools().await?.tools.len())).await
    }

    pub async fn rows(&self) -> Result<usize, JsError> {
        self.run(async |mcp| {
            let result = mcp.call_tool("query", &()).structured::<Table>().await?;
            Ok(result.structured_content.map_or(0, |table| table.rows.len()))
        })
        .await
    }

    pub async fn upload(&self) -> Result<usize, JsError> {
        let document = Document { text: &self.text };
        self.run(async |mcp| Ok(mcp.call_tool("store", &document).await?.text().parse().unwrap_or(0))).await
    }

    /// The bytes of the text.
    pub async fn read(&self) -> Result<usize, JsError> {
        self.run(async |mcp| Ok(mcp.call_tool("read", &()).await?.text().len())).await
    }

    pub async fn progress(&self) -> Result<usize, JsError> {
        let events = Rc::new(Cell::new(0));
        let counter = events.clone();
        self.run(async |mcp| {
            mcp.call_tool("work", &()).on_progress(move |_| counter.update(|count| count + 1)).await?;
            Ok(events.get())
        })
        .await
    }

    /// The sum of the results.
    pub async fn concurrent(&self, calls: usize) -> Result<f64, JsValue> {
        let mcp = Rc::new(self.client.open(Options::new()).map_err(JsError::from)?);
        let start =
            |mcp: Rc<Session>| future_to_promise(async move { Ok(add(&mcp).await.map_err(JsError::from)?.into()) });
        let mut sum = 0.0;
        for call in (0..calls).map(|_| start(mcp.clone())).collect::<Vec<_>>() {
            sum += JsFuture::from(call).await?.as_f64().unwrap_or(0.0);
        }
        Ok(sum)
    }

    async fn run(&self, body: impl AsyncFnOnce(&Session) -> Result<usize, Error>) -> Result<usize, JsError> {
        Ok(self.client.session(Options::new(), body).await?)
    }
}
