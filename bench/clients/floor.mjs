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

/** `exchange(fetch, url, init, read)` makes one request and returns `read(response)`. `textOf` reads a whole body. */
export const floorWith =
  (exchange, textOf) =>
  ({ url, fetch = globalThis.fetch, era = 2026 }) => {
    const headers = { "content-type": "application/json", accept: "application/json, text/event-stream" };
    const post = (message, read) =>
      exchange(fetch, url, { method: "POST", headers, body: JSON.stringify({ jsonrpc: "2.0", ...message }) }, read);

    function request(method, params, onProgress) {
      const _meta = era === 2026 ? (onProgress ? { ...META, progressToken: 1 } : META) : undefined;
      return post({ id: 1, method, params: { ...params, _meta } }, async (response) =>
        response.headers.get("content-type") === "text/event-stream"
          ? readEvents(response, onProgress)
          : JSON.parse(await textOf(response)).result,
      );
    }

    async function list(cursor) {
      const { tools, nextCursor } = await request("tools/list", { cursor });
      return nextCursor ? tools.concat(await list(nextCursor)) : tools;
    }

    const mcp = { call: (params, onProgress) => request("tools/call", params, onProgress), list };
    return {
      async session(body) {
        if (era === 2026) return body(mcp);
        const hasId = await post({ id: 0, method: "initialize", params: HELLO }, async (response) => {
          JSON.parse(await textOf(response));
          return response.headers.has("mcp-session-id");
        });
        await post({ method: "notifications/initialized" });
        const value = await body(mcp);
        if (hasId) await exchange(fetch, url, { method: "DELETE" });
        return value;
      },
    };
  };

export const create = floorWith(
  (fetch, url, init, read) => fetch(url, init).then(read),
  (response) => response.text(),
);
