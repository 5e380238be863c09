//! One test's own view of a real server, and the means to wait for it.

use gloo_net::http::Request;
use js_sys::{Function, Promise};
use mayfly_mcp::{Client, ClientBuilder, Error, Options, Session};
use serde::Deserialize;
use serde_json::Value;
use std::{cell::RefCell, future::poll_fn, pin::pin, rc::Rc, task::Poll};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

pub type Outcome = Result<(), Error>;

/// The value of a JavaScript expression.
pub fn js(expression: &str) -> JsValue {
    Function::new_no_args(&format!("return ({expression})")).call0(&JsValue::NULL).unwrap()
}

pub async fn sleep(ms: u32) {
    JsFuture::from(Promise::from(js(&format!("new Promise((done) => setTimeout(done, {ms}))")))).await.unwrap();
}

pub async fn eventually(what: &str, condition: impl AsyncFn() -> bool) {
    for _ in 0..1000 {
        if condition().await {
            return;
        }
        sleep(10).await;
    }
    panic!("this never came true: {what}");
}

/// Polls `work` until `enough` is done, then drops it.
pub async fn abandon(work: impl IntoFuture, enough: impl Future<Output = ()>) {
    let (mut work, mut enough) = (pin!(work.into_future()), pin!(enough));
    poll_fn(|context| {
        assert!(work.as_mut().poll(context).is_pending(), "the work ended by itself");
        enough.as_mut().poll(context)
    })
    .await;
}

pub async fn join<A: IntoFuture>(first: A, second: impl Future<Output = ()>) -> A::Output {
    let (mut first, mut second) = (pin!(first.into_future()), pin!(second));
    let (mut output, mut is_done) = (None, false);
    poll_fn(|context| {
        if output.is_none()
            && let Poll::Ready(value) = first.as_mut().poll(context)
        {
            output = Some(value);
        }
        is_done = is_done || second.as_mut().poll(context).is_ready();
        output.take_if(|_| is_done).map_or(Poll::Pending, Poll::Ready)
    })
    .await
}

/// A list, and a callback that adds to it.
pub fn collector<T: 'static>() -> (Rc<RefCell<Vec<T>>>, impl Fn(T) + 'static) {
    let items = Rc::new(RefCell::new(Vec::new()));
    (items.clone(), move |item| items.borrow_mut().push(item))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Recorded {
    http_method: String,
    pub headers: Value,
    #[serde(default)]
    pub message: Value,
    open: bool,
}

#[derive(Deserialize)]
pub struct Log {
    pub requests: Vec<Recorded>,
    pub sessions: Vec<String>,
    pub notes: Vec<String>,
}

pub struct Server {
    pub url: String,
    pub is_modern: bool,
}

impl Server {
    fn named(variable: &str, is_modern: bool) -> Self {
        let url = js(&format!("process.env.{variable}")).as_string().expect("run these with `npm test -- wasm`");
        Self { url: format!("{url}?test={}", js_sys::Math::random()), is_modern }
    }

    pub fn modern() -> Self {
        Self::named("MAYFLY_MODERN_URL", true)
    }

    pub fn stateful() -> Self {
        Self::named("MAYFLY_STATEFUL_URL", false)
    }

    pub fn both() -> [Self; 2] {
        [Self::modern(), Self::stateful()]
    }

    /// With settings of tests/servers/, such as `pageSize=2`.
    pub fn with(self, settings: &str) -> Self {
        Self { url: format!("{}&{settings}", self.url), ..self }
    }

    pub fn builder(&self) -> ClientBuilder {
        Client::builder(&self.url)
    }

    pub fn open(&self) -> Session {
        self.open_with(Options::new())
    }

    pub fn open_with(&self, options: Options) -> Session {
        self.builder().build().unwrap().open(options).unwrap()
    }

    pub async fn log(&self) -> Log {
        Request::get(&self.url.replace("/mcp?", "/log?")).send().await.unwrap().json().await.unwrap()
    }

    /// The requests of one MCP or HTTP method.
    pub async fn requests(&self, method: &str) -> Vec<Recorded> {
        let all = self.log().await.requests.into_iter();
        all.filter(|each| each.message["method"] == method || each.http_method == method).collect()
    }

    pub async fn last(&self, method: &str) -> Recorded {
        self.requests(method).await.pop().expect(method)
    }

    pub async fn noted(&self, note: &str) {
        eventually(note, async || self.log().await.notes.iter().any(|each| each == note)).await;
    }

    pub async fn idle(&self) {
        let is_idle = |log: Log| log.sessions.is_empty() && !log.requests.iter().any(|each| each.open);
        eventually("no stream and no session is open", async || is_idle(self.log().await)).await;
    }
}

/// A session whose `fetch` answers in memory, for what no real server says. `reply` is the body of a function of
/// `id` and `params` that returns a `Response`.
pub fn scripted(reply: &str) -> Session {
    let fetch = js(&format!("(_, init) => {{ const {{ id, params }} = JSON.parse(init.body); {reply} }}"));
    let client = Client::builder("http://127.0.0.1/mcp").protocol("2026-07-28").retries(0).build().unwrap();
    client.open(Options::new().fetch(fetch)).unwrap()
}

/// A session whose every result is this JSON text.
pub fn answering(result: &str) -> Session {
    let result = Value::from(result);
    scripted(&format!(
        r#"return new Response(`{{"jsonrpc":"2.0","id":${{id}},"result":${{{result}}}}}`,
            {{ headers: {{ "content-type": "application/json" }} }})"#
    ))
}
