// A correct MCP server with no I/O, which the fault server and the simulation then make misbehave.

import { isModern, MODERN } from "../support/protocol.mjs";

const SERVER_INFO = { name: "fault", version: "1.0.0" };
const CAPABILITIES = {
  tools: { listChanged: true },
  resources: { subscribe: true, listChanged: true },
  prompts: { listChanged: true },
  logging: {},
};

const refusal = (status, code, message, id = null, data) => ({
  status,
  message: { jsonrpc: "2.0", id, error: { code, message, data } },
});

export class McpModel {
  /** The `Authorization` header that opened each live session, by session id. */
  sessions = new Map();
  /** The arguments of every tool run. */
  runs = [];
  /** Requests that came with one user's session and another's token. */
  mixUps = 0;

  /**
   * A `stateless` older server has no sessions, and runs a 2026 request as if it were its own.
   * A `personal` list has that many pages, with tools named after the caller's token. `hints` join cacheable results.
   * `tokens` lists the only bearer tokens that are accepted.
   */
  constructor({ revision = MODERN, stateless = false, personal = 0, hints = {}, tokens } = {}) {
    Object.assign(this, { revision, stateless, personal, hints, tokens });
  }

  /** Why a request is turned away at the door, if it is. */
  refuse({ message, headers }, sessionId = headers["mcp-session-id"]) {
    if (this.tokens && !this.tokens.includes(headers.authorization?.slice("Bearer ".length)))
      return { status: 401, headers: { "www-authenticate": 'Bearer error="invalid_token"' } };
    if (this.revision === MODERN) {
      if (!message) return { status: 405 };
      if (isModern(message)) return undefined;
      const data = { supported: [MODERN], requested: message.params?.protocolVersion };
      return refusal(400, -32022, "Unsupported protocol version", message.id, data);
    }
    if (this.stateless || (message?.method === "initialize" && !sessionId)) return undefined;
    if (!sessionId) return refusal(400, -32000, "Bad Request: Server not initialized");
    if (!this.sessions.has(sessionId)) return refusal(404, -32001, "Session not found");
    if (this.sessions.get(sessionId) !== headers.authorization) this.mixUps++;
    return undefined;
  }

  openSession(headers) {
    const id = `session-${crypto.randomUUID()}`;
    this.sessions.set(id, headers.authorization);
    return id;
  }

  /** Runs a request and returns its JSON-RPC response, with `result` in place of the usual one if given. */
  respond({ message, headers }, result) {
    const { id, method, params = {} } = message;
    const usual = this.#resultOf(method, params, headers.authorization?.slice("Bearer ".length));
    if (result !== undefined) return { jsonrpc: "2.0", id, result };
    if (!usual) return { jsonrpc: "2.0", id, error: { code: -32601, message: "Method not found" } };
    return { jsonrpc: "2.0", id, result: this.revision === MODERN ? { resultType: "complete", ...usual } : usual };
  }

  #resultOf(method, params, token) {
    switch (method) {
      case "initialize":
        return { protocolVersion: this.revision, capabilities: CAPABILITIES, serverInfo: SERVER_INFO };
      case "server/discover": {
        const _meta = { "io.modelcontextprotocol/serverInfo": SERVER_INFO };
        return this.revision === MODERN && { supportedVersions: [MODERN], capabilities: CAPABILITIES, _meta };
      }
      case "tools/call":
        this.runs.push(params.arguments ?? {});
        return { content: [{ type: "text", text: "ran" }], structuredContent: params.arguments ?? {} };
      case "tools/list":
        return { ...this.#toolPage(Number(params.cursor ?? 0), token), ...this.hints };
      case "resources/read":
        return { contents: [{ uri: params.uri, text: `for ${token}` }], ...this.hints };
      case "prompts/get":
        return { messages: [] };
      case "ping":
      case "logging/setLevel":
      case "resources/subscribe":
      case "resources/unsubscribe":
        return this.revision !== MODERN && {};
    }
  }

  #toolPage(page, token) {
    const tools = [{ name: this.personal ? `${token}_${page}` : "echo", inputSchema: { type: "object" } }];
    return page + 1 < this.personal ? { tools, nextCursor: String(page + 1) } : { tools };
  }
}
