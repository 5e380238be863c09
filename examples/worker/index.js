// GET lists an MCP server's tools. POST { name, arguments } calls one, and streams its progress as lines of JSON.
// Whoever reaches this Worker can call those tools: check who is asking before you deploy it.

import { env } from "cloudflare:workers";
import { createClient } from "mayfly-mcp";

// Settings and cached data only, so every request can share it.
const client = createClient({ url: env.MCP_URL, auth: env.MCP_TOKEN });

const describe = ({ kind, code, message }) => ({ error: { kind, code, message } });

function streamCall(mcp, params) {
  const lines = new ReadableStream({
    async start(controller) {
      const send = (line) => controller.enqueue(`${JSON.stringify(line)}\n`);
      try {
        send({ result: await mcp.callTool(params, { onProgress: (progress) => send({ progress }) }) });
      } catch (error) {
        send(describe(error));
      }
      controller.close();
    },
  });
  return new Response(lines.pipeThrough(new TextEncoderStream()), {
    headers: { "content-type": "application/x-ndjson" },
  });
}

export default {
  async fetch(request, _env, ctx) {
    const scope = { signal: request.signal, ctx };
    if (request.method === "POST") {
      const params = await request.json().catch(() => undefined);
      if (!params) return new Response("The body must be JSON: { name, arguments }\n", { status: 400 });
      // With `respond`, the session lives until the response's body ends.
      return client.respond((mcp) => streamCall(mcp, params), scope);
    }
    try {
      return Response.json(await client.session((mcp) => mcp.listTools(), scope));
    } catch (error) {
      return Response.json(describe(error), { status: 502 });
    }
  },
};
