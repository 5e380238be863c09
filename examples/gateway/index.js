// A gateway that gives an agent the tools of three MCP servers behind one URL.
//   GET  /tools   lists them, and names the servers that are down.
//   POST /calls   takes one turn's calls, [{ name, arguments }], runs them at once, and streams events as they go.

import { env } from "cloudflare:workers";
import { createHub } from "mayfly-mcp";

const MAX_CALLS = 16;

// No I/O happens here. Each server's revision is found on first use and remembered, and its token goes to it alone.
const hub = createHub({
  search: { url: env.SEARCH_URL, auth: env.SEARCH_TOKEN },
  // Servers of 2025 and 2024 give no cache lifetime, so this one gets ours.
  archive: { url: env.ARCHIVE_URL, cacheTtl: 60_000 },
  // The agent can work without this one, and should not wait long for it.
  billing: { url: env.BILLING_URL, optional: true, timeout: 5_000, retries: 0 },
});

const describe = ({ kind, server, message, mayHaveRun }) => ({ kind, server, message, mayHaveRun });

async function isAuthorized(request) {
  if (!env.GATEWAY_TOKEN) return false;
  const digest = (text) => crypto.subtle.digest("SHA-256", new TextEncoder().encode(text));
  const given = await digest(request.headers.get("authorization") ?? "");
  return crypto.subtle.timingSafeEqual(given, await digest(`Bearer ${env.GATEWAY_TOKEN}`));
}

async function listTools(mcp) {
  try {
    const { tools, failures } = await mcp.listTools();
    return Response.json({ tools, failures: failures.map(describe) });
  } catch (error) {
    return Response.json({ failures: (error.failures ?? [error]).map(describe) }, { status: 502 });
  }
}

/** Returns at once. Each event's `call` is an index into `calls`. */
function streamCalls(mcp, calls) {
  const { readable, writable } = new TextEncoderStream();
  const writer = writable.getWriter();
  // A write fails once the caller has gone, and `respond` then cancels the calls.
  const send = (event, data) => writer.write(`event: ${event}\ndata: ${JSON.stringify(data)}\n\n`).catch(() => {});
  const running = calls.map((params, call) =>
    mcp.callTool(params, { onProgress: (progress) => void send("progress", { call, ...progress }) }).then(
      (result) => send("result", { call, result }),
      (error) => send("error", { call, ...describe(error) }),
    ),
  );
  Promise.all(running).then(() => writer.close().catch(() => {}));
  return new Response(readable, { headers: { "content-type": "text/event-stream" } });
}

export default {
  async fetch(request, _env, ctx) {
    if (!(await isAuthorized(request))) return new Response("Send GATEWAY_TOKEN as a bearer token\n", { status: 401 });
    const scope = { signal: request.signal, ctx };
    const route = `${request.method} ${new URL(request.url).pathname}`;
    if (route === "GET /tools") return hub.session(listTools, scope);
    if (route !== "POST /calls") return new Response("Use GET /tools or POST /calls\n", { status: 404 });

    const calls = await request.json().catch(() => undefined);
    if (!Array.isArray(calls) || calls.length > MAX_CALLS)
      return new Response(`The body must be a JSON array of up to ${MAX_CALLS} { name, arguments }\n`, { status: 400 });
    // The sessions live until the stream ends or the caller hangs up.
    return hub.respond((mcp) => streamCalls(mcp, calls), scope);
  },
};
