// One test's MCP server: correct, except where a rule of its script says otherwise. It records all that it sees.
//
// A rule applies to the requests that match all of:
//   on        a JSON-RPC method, "answer" (a response of the client's), "GET" or "DELETE"; or a list of these
//   modern    whether the request has the 2026 form
//   has       text that the request's path, headers or body must contain
//   skip      matches to let by first;  times: matches to apply to, by default all
// It then waits `delay` ms, runs the tool if `run` is set, and replies with:
//   status, headers, type, and `body` (JSON by default) or `sse`: parts, as fault-reply.mjs describes them
//   end       "end", "cut", "reset" or "hang"; alone, it happens before any header
//   result    the usual reply, with this result
// In text, $R is the correct response (which runs the tool), $ID the request's id, $PROGRESS its progress token,
// $SESSION its session id, $AUTH its Authorization header, $PATH this server's path, and $URL the request's target.
// A GET has no request of its own, so there $R, $ID and $PROGRESS are those of the latest tool call or list.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { asEvent, isModern, MODERN } from "../support/protocol.mjs";
import { allowOrigin } from "./cors.mjs";
import { McpModel } from "./fault-mcp.mjs";
import { Reply } from "./fault-reply.mjs";

const JSON_TYPE = "application/json";
const SSE_TYPE = "text/event-stream";

/** A client may not yet know that its pooled connection to a closed server is dead, so that port is passed over. */
const recentPorts = [];
const MAX_RECENT_PORTS = 500;

export class Stage {
  #server = createServer({ keepAliveTimeout: 60_000 }, (request, response) => void this.#serve(request, response));
  #sockets = new Map();
  #connections = 0;
  #requests = [];
  /** Requests whose replies are unfinished. */
  #open = new Set();
  #awaited = new Map();
  #latest;
  #port;

  /**
   * Beside `rules` and McpModel's options: `sse` replies with event streams, `stream` offers the GET stream,
   * `transport: "sse"` speaks HTTP+SSE, `close` ends each connection after one reply, and `quiet` records no requests.
   */
  constructor(path, script) {
    this.path = path;
    this.#load(script);
    this.#server.on("connection", (socket) => {
      this.#sockets.set(socket, ++this.#connections);
      socket.on("close", () => this.#sockets.delete(socket));
    });
  }

  #load({ rules = [], ...options }) {
    this.rules = rules;
    this.options = options;
    this.model = new McpModel(options);
  }

  get url() {
    return `http://127.0.0.1:${this.#port}${this.path}`;
  }

  async listen() {
    await once(this.#server.listen({ port: 0, host: "127.0.0.1", backlog: 4096 }), "listening");
    this.#port = this.#server.address().port;
    if (recentPorts.includes(this.#port)) return this.close().then(() => this.listen());
    if (recentPorts.push(this.#port) > MAX_RECENT_PORTS) recentPorts.shift();
  }

  async close() {
    const closed = new Promise((resolve) => this.#server.close(resolve));
    for (const socket of this.#sockets.keys()) socket.destroy();
    await closed;
  }

  /**
   * Changes the running server: new `rules` or `tokens`, `expire` its sessions, `restart` it with a new script,
   * or `push` parts to, and `end`, the unfinished replies to `to`.
   */
  async change({ rules, tokens, expire, restart, to, push = [], end = "hang" }) {
    if (rules) this.rules = rules;
    if (tokens) this.model.tokens = tokens;
    if (expire) this.model.sessions.clear();
    if (restart) {
      for (const socket of this.#sockets.keys()) socket.destroy();
      this.#load(restart);
    }
    for (const { what, reply } of [...this.#open]) {
      if (what !== to) continue;
      await reply.play(push);
      reply.finish(end);
    }
  }

  record() {
    return {
      requests: this.#requests.map(({ reply, ...request }) => ({ ...request, written: reply.written })),
      runs: this.model.runs,
      sessions: [...this.model.sessions.keys()],
      mixUps: this.model.mixUps,
      open: [...this.#open].map(({ what }) => what),
    };
  }

  async #serve(incoming, response) {
    if (this.options.close) response.setHeader("connection", "close");
    if (allowOrigin(incoming, response)) return;
    const body = await text(incoming).catch(() => undefined);
    if (body === undefined || response.destroyed) return;
    const message = body ? JSON.parse(body) : undefined;
    const request = {
      what: message ? (message.method ?? "answer") : incoming.method,
      path: incoming.url,
      headers: incoming.headers,
      message,
      modern: isModern(message),
      connection: this.#sockets.get(incoming.socket),
      time: performance.now(),
    };
    if (request.what === "tools/call" || request.what === "tools/list") this.#latest = request;
    const rule = this.rules.find((each) => this.#applies(each, request, body)) ?? {};
    const untilHeard = (wanted) => new Promise((resolve) => this.#awaited.set(wanted, resolve));
    request.reply = new Reply(response, this.#variables(request, rule), untilHeard);
    for (const [wanted, resolve] of this.#awaited) if (body.includes(wanted)) resolve();
    if (!this.options.quiet) this.#requests.push(request);
    this.#open.add(request);
    response.on("close", () => this.#open.delete(request));

    if (rule.delay) await sleep(rule.delay);
    if (rule.run) request.reply.expand("$R");
    if (rule.status || rule.body !== undefined || rule.sse !== undefined) await this.#misbehave(request.reply, rule);
    else if (rule.end) request.reply.finish(rule.end);
    else if (this.options.transport === "sse") await this.#behaveOverSse(request, rule);
    else await this.#behave(request, rule);
  }

  #applies(rule, { what, modern, path, headers }, body) {
    if (rule.on && ![rule.on].flat().includes(what)) return false;
    if (rule.modern !== undefined && rule.modern !== modern) return false;
    if (rule.has && !`${path} ${JSON.stringify(headers)} ${body}`.includes(rule.has)) return false;
    const { skip = 0, times = Infinity } = rule;
    rule.matches = (rule.matches ?? 0) + 1;
    return rule.matches > skip && rule.matches <= skip + times;
  }

  #variables(request, rule) {
    const subject = () => (request.message ? request : this.#latest);
    return {
      $R: () => JSON.stringify((subject().response ??= this.model.respond(subject(), rule.result))),
      $ID: () => JSON.stringify(subject().message.id),
      $PROGRESS: () => JSON.stringify(subject().message.params._meta?.progressToken ?? null),
      $SESSION: () => request.headers["mcp-session-id"],
      $AUTH: () => request.headers.authorization,
      $PATH: () => this.path,
      $URL: () => request.path,
    };
  }

  async #misbehave(reply, { status = 200, headers, body, sse, end, type = sse === undefined ? JSON_TYPE : SSE_TYPE }) {
    reply.head(status, { ...(type && { "content-type": type }), ...headers });
    await reply.play(sse ?? body ?? []);
    reply.finish(end);
  }

  async #answer(reply, { status = 200, headers, message, sse }) {
    reply.head(status, { ...(message && { "content-type": sse ? SSE_TYPE : JSON_TYPE }), ...headers });
    if (message) await reply.send(sse ? asEvent(message) : JSON.stringify(message));
    reply.finish();
  }

  async #behave(request, rule) {
    const { what, message, headers, reply } = request;
    const { model, options } = this;
    const refused = what === "GET" && !options.stream ? { status: 405 } : model.refuse(request);
    if (refused) return this.#answer(reply, refused);
    if (what === "GET") return this.#misbehave(reply, { sse: ": open\n\n", end: "hang" });
    if (what === "DELETE") model.sessions.delete(headers["mcp-session-id"]);
    if (what === "DELETE") return this.#answer(reply, {});
    if (what === "answer" || message.id === undefined) return this.#answer(reply, { status: 202 });
    if (what === "subscriptions/listen" && model.revision === MODERN) {
      const _meta = { "io.modelcontextprotocol/subscriptionId": message.id };
      const params = { _meta, notifications: message.params.notifications };
      const sse = asEvent({ method: "notifications/subscriptions/acknowledged", params });
      return this.#misbehave(reply, { sse, end: "hang" });
    }
    const session = what === "initialize" && !model.stateless && { "mcp-session-id": model.openSession(headers) };
    request.response ??= model.respond(request, rule.result);
    return this.#answer(reply, {
      headers: { ...session, ...rule.headers },
      message: request.response,
      sse: options.sse,
    });
  }

  async #behaveOverSse(request, rule) {
    const { what, message, headers, path, reply } = request;
    if (what === "GET") {
      request.session = this.model.openSession(headers);
      const sse = `event: endpoint\ndata: $PATH/messages?sessionId=${request.session}\n\n`;
      return this.#misbehave(reply, { sse, end: "hang" });
    }
    const session = new URL(path, this.url).searchParams.get("sessionId");
    const stream = [...this.#open].find((each) => each.session === session);
    const refused = !session ? { status: 405 } : !stream ? { status: 404 } : this.model.refuse(request, session);
    await this.#answer(reply, refused ?? { status: 202 });
    if (refused || what === "answer" || message.id === undefined) return;
    await stream.reply.send(`event: message\n${asEvent(this.model.respond(request, rule.result))}`);
  }
}
