// Servers that are a `fetch` in memory, for exact control of chunks and for URLs that must never be contacted.

import { asEvent, isModern, OLDER } from "../support/protocol.mjs";

export const MEMORY_URL = "https://memory.invalid/mcp";

export const encode = (text) => new TextEncoder().encode(text);

/**
 * Answers each request with `reply(message, init, url)`, and keeps the requests in `requests`. As in a scripted
 * server's record, `what` is a request's JSON-RPC method, "answer" or its HTTP method, and `sent(what)` gives those.
 */
export function memoryFetch(reply) {
  const fetch = async (url, init) => {
    const message = init.body ? await new Response(init.body).json() : undefined;
    const what = message ? (message.method ?? "answer") : init.method;
    fetch.requests.push({ what, url: String(url), headers: new Headers(init.headers), message });
    return reply(message, init, String(url));
  };
  fetch.requests = [];
  fetch.sent = (what) => fetch.requests.filter((request) => request.what === what);
  return fetch;
}

export const resultFor = ({ id }, result) =>
  Response.json({ jsonrpc: "2.0", id, result: { resultType: "complete", ...result } });

/** A response whose body arrives in exactly these chunks. */
export function chunked(chunks, type) {
  const remaining = chunks[Symbol.iterator]();
  const pull = (controller) => {
    const { done, value } = remaining.next();
    if (done) controller.close();
    else controller.enqueue(value);
  };
  return new Response(new ReadableStream({ pull }), { headers: { "content-type": type } });
}

export const respondWith = (code, text = null) => new Response(text, { status: code });

/** An event stream that the test writes to. */
export function eventStream() {
  let controller;
  const body = new ReadableStream({
    start: (own) => void (controller = own),
    cancel: () => void (controller = undefined),
  });
  const write = (text) => controller?.enqueue(encode(text));
  return {
    response: new Response(body, { headers: { "content-type": "text/event-stream" } }),
    write,
    send: (message, id) => write(`${id ? `id: ${id}\n` : ""}${asEvent(message)}`),
    end() {
      controller?.close();
      controller = undefined;
    },
  };
}

/** A 2025 server with sessions. `reply` goes first; where it returns nothing, the server does what is usual. */
export function olderFetch(reply, capabilities = {}) {
  let sessions = 0;
  return memoryFetch(async (message = {}, init) => {
    const own = await reply(message, init);
    if (own) return own;
    if (isModern(message)) return respondWith(400, "No session");
    if (message.method !== "initialize") return respondWith(init.method === "GET" ? 405 : 202);
    const result = { protocolVersion: OLDER, capabilities };
    const headers = { "mcp-session-id": `session-${++sessions}` };
    return Response.json({ jsonrpc: "2.0", id: message.id, result }, { headers });
  });
}

/** An HTTP+SSE server. `reply` also gets the latest stream. */
export function httpSseFetch(reply) {
  let stream;
  return memoryFetch(async (message, init, url) => {
    if (init.method === "GET") {
      stream = eventStream();
      stream.write("event: endpoint\ndata: /messages\n\n");
      return stream.response;
    }
    if (!url.endsWith("/messages")) return respondWith(405);
    if (message.method === "initialize") stream.send({ id: message.id, result: { protocolVersion: "2024-11-05" } });
    return (await reply(message, stream)) ?? respondWith(202);
  });
}

/** Answers each request with the next of `results`, and with the last one for ever. */
export function inTurn(...results) {
  return (message) => resultFor(message, results.length > 1 ? results.shift() : results[0]);
}
