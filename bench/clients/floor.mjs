// The least that any client must do: `fetch` and `JSON.parse`. It is told the server's era, and checks nothing.

const META = {
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": {},
};
const HELLO = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "bench", version: "1.0.0" } };

async function readEvents(response, onProgress) {
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let line = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    const text = decoder.decode(chunk.value, { stream: true });
    let start = 0;
    for (let end; (end = text.indexOf("\n", start)) >= 0; start = end + 1, line = "") {
      line += text.slice(start, end);
      if (!line.startsWith("data: ")) continue;
      const message = JSON.parse(line.slice("data: ".length));
      if (message.result) return message.result;
      onProgress(message.params);
    }
    line += text.slice(start);
  }
}

export function create({ url, fetch = globalThis.fetch, era = 2026 }) {
  const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const post = (message) =>
    fetch(url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) });

  async function request(method, params, onProgress) {
    const _meta = era === 2026 ? (onProgress ? { ...META, progressToken: 1 } : META) : undefined;
    const response = await post({ id: 1, method, params: { ...params, _meta } });
    if (response.headers.get("content-type") === "text/event-stream") return readEvents(response, onProgress);
    return JSON.parse(await response.text()).result;
  }

  async function list(cursor) {
    const { tools, nextCursor } = await request("tools/list", { cursor });
    return nextCursor ? tools.concat(await list(nextCursor)) : tools;
  }

  const mcp = { call: (params, onProgress) => request("tools/call", params, onProgress), list };
  return {
    async session(body) {
      if (era === 2026) return body(mcp);
      const hello = await post({ id: 0, method: "initialize", params: HELLO });
      JSON.parse(await hello.text());
      await post({ method: "notifications/initialized" });
      const value = await body(mcp);
      if (hello.headers.has("mcp-session-id")) await fetch(url, { method: "DELETE" });
      return value;
    },
  };
}
