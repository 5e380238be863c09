// The HTTP front of every real server: it adds CORS, and records each test's requests for `/log?test=<id>`.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { allowOrigin } from "./cors.mjs";

function describe({ requests, notes }) {
  return {
    requests: requests.map(({ request, response, message }) => ({
      httpMethod: request.method,
      headers: request.headers,
      message,
      status: response.headersSent ? response.statusCode : undefined,
      open: !response.closed,
    })),
    notes,
    sessions: sessionsLeft(requests),
  };
}

/** Sessions that the server gave out and has not ended. */
function sessionsLeft(requests) {
  const sessions = new Set();
  for (const { request, response, message } of requests) {
    if (message?.method === "initialize") sessions.add(response.getHeader("mcp-session-id"));
    if (request.method === "DELETE" && response.headersSent && response.statusCode < 300) {
      sessions.delete(request.headers["mcp-session-id"]);
    }
  }
  return [...sessions].filter(Boolean);
}

/**
 * `handle(request, response, message, test)` serves MCP. `test` is the state of one test, which names itself by a
 * `test` query parameter or an `x-test` header; `test.settings` is the query of its first request.
 */
export async function startFront(handle, { path = "/mcp", stop } = {}) {
  const tests = new Map();

  async function serve(request, response) {
    if (allowOrigin(request, response)) return;
    const url = new URL(request.url, "http://127.0.0.1");
    const id = request.headers["x-test"] ?? url.searchParams.get("test");
    if (!tests.has(id)) tests.set(id, { requests: [], notes: [] });
    const test = tests.get(id);
    if (url.pathname === "/log") return response.end(JSON.stringify(describe(test)));

    test.settings ??= Object.fromEntries(url.searchParams);
    const body = await text(request);
    const message = body ? JSON.parse(body) : undefined;
    if (id !== null) test.requests.push({ request, response, message: structuredClone(message) });
    await handle(request, response, message, test);
  }

  // Longer than any client keeps an idle connection, so that none is closed just as it is reused.
  const server = createServer({ keepAliveTimeout: 600_000 }, (request, response) =>
    serve(request, response).catch((error) => {
      if (!request.socket.destroyed) console.error("A test server failed:", error);
      response.destroy();
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}${path}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await stop?.([...tests.values()]);
    },
  };
}
