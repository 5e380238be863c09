// A server and a network in memory that go wrong at random, and keep the truth about what ran.

import { McpModel } from "../servers/fault-mcp.mjs";
import { asEvent, MODERN, OLDER } from "../support/protocol.mjs";

const GENERATIONS = [
  { revision: MODERN },
  { revision: OLDER },
  { revision: OLDER },
  { revision: "2025-06-18", stateless: true },
  { revision: "2024-11-05", overSse: true },
];
const BEFORE_RUNNING = ["refused", "lost", "swallowed", "overloaded", "expired", "revoked"];
const AFTER_RUNNING = ["reset", "silent", "gateway", "own 4xx", "cut", "stalled", "resumable", "left open"];
const DELAYS = [0, 0, 1, 5, 20, 100, 700];

const failure = (code) => new TypeError("fetch failed", { cause: Object.assign(new Error(code), { code }) });

/** One fetch as the client sees it. It is `open` until it fails, is aborted, or its body is finished or cancelled. */
class Exchange {
  open = true;
  #body;

  constructor(signal) {
    this.response = new Promise((resolve, reject) => Object.assign(this, { resolve, reject }));
    if (signal.aborted) this.fail(signal.reason);
    signal.addEventListener("abort", () => this.fail(signal.reason));
  }

  head(status, type, headers) {
    const source = { start: (body) => (this.#body = body), cancel: () => void (this.open = false) };
    this.resolve(new Response(new ReadableStream(source), { status, headers: { "content-type": type, ...headers } }));
  }

  write(text) {
    if (this.open) this.#body.enqueue(Buffer.from(text));
  }

  end() {
    if (this.open) this.#body.close();
    this.open = false;
  }

  reply({ status = 200, headers, message }) {
    this.head(status, "application/json", headers);
    if (message) this.write(JSON.stringify(message));
    this.end();
  }

  fail(reason) {
    if (!this.open) return;
    this.open = false;
    this.reject(reason);
    this.#body?.error(reason);
  }
}

export class SimulatedServer {
  /** What happened, for a failure's report. */
  log = [];
  /** The keys of the tool calls that were handed to `fetch`. */
  sentKeys = new Set();
  #resumable = new Map();
  #sseStreams = new Map();

  constructor(random, clock) {
    const { overSse, ...generation } = random.pick(GENERATIONS);
    Object.assign(this, { random, clock, overSse, faultOdds: random.pick([0, 0.1, 0.3, 0.6]) });
    this.model = new McpModel({ ...generation, tokens: ["token-0"], personal: 2 });
  }

  /** A `fetch` that adds each of its exchanges to `exchanges`. */
  fetchInto = (exchanges) => (url, init) => {
    const text = init.body && Buffer.from(init.body).toString();
    const message = text ? JSON.parse(text) : undefined;
    const request = { url: new URL(url), what: message?.method ?? init.method, message };
    request.headers = Object.fromEntries(new Headers(init.headers));
    const exchange = Object.assign(new Exchange(init.signal), {
      what: request.what,
      session: request.headers["mcp-session-id"],
    });
    exchanges.push(exchange);
    this.sentKeys.add(message?.params?.arguments?.key);
    // A request that is under way arrives, even if the client gives it up.
    if (exchange.open) void this.#pause().then(() => this.#serve(request, exchange));
    return exchange.response;
  };

  #pause() {
    return this.clock.sleep(this.random.pick(DELAYS));
  }

  async #serve(request, exchange) {
    const { random, model } = this;
    const { what, message, headers } = request;
    const fault = random.chance(this.faultOdds) ? random.pick([...BEFORE_RUNNING, ...AFTER_RUNNING]) : "";
    this.log.push(`${this.clock.now % 1e6} ${what} ${message?.params?.arguments?.key ?? ""} ${fault}`);

    if (fault === "refused") return exchange.fail(failure("ECONNREFUSED"));
    if (fault === "lost") return exchange.fail(failure("ECONNRESET"));
    if (fault === "swallowed") return;
    if (fault === "overloaded")
      return exchange.reply({ status: random.pick([429, 503]), headers: { "retry-after": "1" } });
    if (fault === "revoked") model.tokens = [`${model.tokens[0]}+`];
    if (fault === "expired") {
      model.sessions.clear();
      for (const stream of this.#sseStreams.values()) stream.end();
    }

    if (this.overSse) return this.#serveOverSse(request, exchange, fault);
    const refused = model.refuse(request);
    if (refused) return exchange.reply(refused);
    if (what === "GET") return this.#serveGet(headers["last-event-id"], exchange);
    if (what === "DELETE") model.sessions.delete(headers["mcp-session-id"]);
    if (!message?.method || message.id === undefined) return exchange.reply({ status: 202 });
    if (what === "subscriptions/listen" && model.revision === MODERN) return this.#serveListen(exchange, fault);
    const session = what === "initialize" && !model.stateless ? { "mcp-session-id": model.openSession(headers) } : {};
    const response = model.respond(request);
    await this.#pause();
    if (this.#loseReply(request, exchange, fault)) return;
    if (!fault && random.chance(0.5)) return exchange.reply({ headers: session, message: response });
    exchange.head(200, "text/event-stream", session);
    return this.#stream(request, exchange, response, fault);
  }

  /** Faults that strike after the request has run and before any reply. Returns whether one did. */
  #loseReply({ what, message }, exchange, fault) {
    if (fault === "reset") exchange.fail(failure("ECONNRESET"));
    else if (fault === "gateway") exchange.reply({ status: this.random.pick([500, 502, 504]) });
    else if (fault === "own 4xx" && what === "tools/call") {
      const error = { code: -32602, message: "No such session in the diary" };
      exchange.reply({ status: this.random.pick([400, 404]), message: { jsonrpc: "2.0", id: message.id, error } });
    } else return fault === "silent";
    return true;
  }

  async #stream({ message }, exchange, response, fault) {
    const { progressToken } = message.params?._meta ?? {};
    if (fault === "resumable") {
      const id = String(this.#resumable.size);
      this.#resumable.set(id, response);
      exchange.write(`id: ${id}\nretry: 50\ndata:\n\n`);
    }
    for (let progress = 0; progress < this.random.below(3); progress++) {
      exchange.write(asEvent({ method: "notifications/progress", params: { progressToken, progress } }));
      if (this.model.revision !== MODERN && this.random.chance(0.2))
        exchange.write(asEvent({ id: progress, method: "ping" }));
      await this.#pause();
    }
    if (fault === "cut" || fault === "resumable") return exchange.fail(failure("ECONNRESET"));
    if (fault === "stalled") return exchange.write(asEvent(response).slice(0, 20));
    exchange.write(asEvent(response));
    if (fault !== "left open") await this.#pause().then(() => exchange.end());
  }

  async #serveListen(exchange, fault) {
    exchange.head(200, "text/event-stream");
    for (const name of ["subscriptions/acknowledged", "tools/list_changed"]) {
      exchange.write(asEvent({ method: `notifications/${name}`, params: {} }));
      await this.#pause();
    }
    if (fault) exchange.fail(failure("ECONNRESET"));
  }

  #serveGet(lastEventId, exchange) {
    exchange.head(200, "text/event-stream");
    if (this.#resumable.has(lastEventId)) exchange.write(asEvent(this.#resumable.get(lastEventId)));
  }

  async #serveOverSse(request, exchange, fault) {
    const { what, message, url, headers } = request;
    if (what === "GET") {
      const session = this.model.openSession(headers);
      this.#sseStreams.set(session, exchange);
      exchange.head(200, "text/event-stream");
      return exchange.write(`event: endpoint\ndata: /messages?sessionId=${session}\n\n`);
    }
    const session = url.searchParams.get("sessionId");
    const refused = session ? this.model.refuse(request, session) : { status: 405 };
    if (refused) return exchange.reply(refused);
    const response = message.method && message.id !== undefined && this.model.respond(request);
    if (!this.#loseReply(request, exchange, fault)) exchange.reply({ status: 202 });
    await this.#pause();
    if (fault === "cut") this.#sseStreams.get(session).fail(failure("ECONNRESET"));
    else if (response && fault !== "stalled") this.#sseStreams.get(session).write(asEvent(response));
  }
}
