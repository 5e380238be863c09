// What a caller can set, on a client, a scope and a call.

import type {
  Challenge,
  ClientCapabilities,
  ElicitParams,
  ElicitResult,
  Implementation,
  LogLevel,
  LogMessage,
  Meta,
  Progress,
  Revision,
  RootsResult,
  SampleParams,
  SampleResult,
  SessionHandle,
} from "./protocol.js";

/** Why a token is wanted. */
export interface TokenRequest {
  /** The token that the server refused. Absent at a session's first call. */
  rejected?: string;
  /** The server's `WWW-Authenticate` header, when it sent one. */
  challenge?: Challenge;
  /** Fires when no call waits for the answer any more. */
  signal: AbortSignal;
}

/**
 * Asked at a session's first call, and once for each token that the server refuses, however many calls met the
 * refusal. The refused request is repeated once. After a failure, the next call asks again.
 */
export type TokenSource = (why: TokenRequest) => string | Promise<string>;

/** What `mayfly-mcp/oauth` implements. An `McpError` that it throws reaches the caller with its kind. */
export interface AuthProvider {
  /**
   * `reason` is "start" at a session's first call, where `undefined` sends the request with no credentials;
   * "refused" after a 401; and "scope" after a 403 with `insufficient_scope`. `url` is the MCP server's.
   */
  token(why: TokenRequest & { reason: "start" | "refused" | "scope"; url: string }): Promise<string | undefined>;
  /** The headers that present `token` on one request, in place of a bearer header. `nonce` is the latest `DPoP-Nonce`. */
  sign?(request: { token: string; method: string; url: string; nonce?: string }): Promise<Record<string, string>>;
  /** `sign` adds no credential beside the token, so that sessions with one token may share private cache entries. */
  signsTokenOnly?: boolean;
  /** What to try when the server refuses even a renewed token. It opens the reason of that error. */
  hint?: string;
  /** Extensions to declare among the client's capabilities. */
  extensions?: Record<string, object>;
}

/** The part of `fetch` that the client uses. */
export type Fetch = (url: string, init: RequestInit) => Response | Promise<Response>;

/** Credentials go to the MCP server's origin and nowhere else. */
export interface Credentials {
  /** Sent with every request. Headers that the protocol or the connection owns are left out. */
  headers?: HeadersInit;
  /** A bearer token, a source of them, or a provider from `mayfly-mcp/oauth`. */
  auth?: string | TokenSource | AuthProvider;
  /** Used in place of the global `fetch`. The second form is a service binding. */
  fetch?: Fetch | { fetch: Fetch };
}

export interface HandlerContext {
  /** The server that asks. Show it to the user. */
  server: string;
  /** Fires when the answer is no longer wanted. */
  signal: AbortSignal;
}

/** Giving a handler declares its capability. One that throws fails its own call, with kind `callback`. */
export interface Handlers {
  /** Asks the user to fill in a form or to visit a URL. */
  onElicit?(params: ElicitParams, context: HandlerContext): ElicitResult | Promise<ElicitResult>;
  /** Asks your model for a message. */
  onSample?(params: SampleParams, context: HandlerContext): SampleResult | Promise<SampleResult>;
  /** Asks which `file://` roots the server may work in. */
  onRoots?(params: object, context: HandlerContext): RootsResult | Promise<RootsResult>;
  /** Takes the server's log messages, from `logLevel` up. */
  onLog?(message: LogMessage, context: { server: string }): unknown;
}

/** Passing one fails the call with kind `limit`. */
export interface Limits {
  /** Bytes in one message from the server. Default 16 MiB. */
  messageBytes?: number;
  /** Bytes of unfinished messages in the whole isolate. Past it, large messages are read one at a time. Default 16 MiB. */
  bufferedBytes?: number;
  /** Pages in one list. Default 1,000. */
  pages?: number;
  /** Bytes in all pages of one list. Default 16 MiB. */
  listBytes?: number;
  /** Redirects for one request. Default 5. */
  redirects?: number;
  /** Times that one call may be asked for input. Default 32. */
  inputRounds?: number;
  /** Changes that wait for a `listen` loop. Once a tenth of them do, repeats are merged. Default 1,000. */
  queuedChanges?: number;
  /** Size of the client's cache in memory. The least recently used entries leave first, with no error. Default 4 MiB. */
  cacheBytes?: number;
}

/** Shares the revision and cached results between isolates. A Workers KV namespace fits as it is. */
export interface CacheStore {
  get(key: string): Promise<string | null | undefined> | string | null | undefined;
  /** `expirationTtl` is in seconds, and at least 60. */
  put(key: string, value: string, options: { expirationTtl: number }): unknown;
  delete(key: string): unknown;
}

/** Checks `value` against a schema, given as JSON text. Returns what is wrong, or nothing. See `mayfly-mcp/schema`. */
export type Validator = (schema: string, value: unknown) => string | undefined;

/** One step of a call. It holds no token, session id, params or result. */
export type Diagnostic = {
  server: string;
  /** The MCP method that the step serves. */
  method: string;
  /** When it happened, as `Date.now()` gives it. */
  time: number;
} & (
  | { type: "request"; httpMethod: string }
  | { type: "response"; httpMethod: string; status: number; durationMs: number }
  | { type: "retry"; reason: string; delayMs: number }
  | { type: "fallback"; reason: string }
  | { type: "refresh"; reason: string }
  | { type: "cache-hit"; reason: "memory" | "store" }
  | { type: "session-lost"; reason: string }
  | { type: "warning"; reason: string }
  | { type: "end"; durationMs: number; kind?: string }
);

interface Deadlines {
  /** Milliseconds without a response or progress. Time in a handler does not count. Default 60,000. */
  timeout?: number;
  /** Milliseconds for the whole call. Default 600,000. */
  maxTotalTimeout?: number;
}

/** What a client sets and a scope may override. */
export interface Settings extends Credentials, Handlers, Deadlines {
  /** The least severe level that `onLog` gets. Default "info". */
  logLevel?: LogLevel;
  cacheStore?: CacheStore;
  /** Takes diagnostics. What it throws is ignored. */
  onDiagnostic?(event: Diagnostic): unknown;
  /** Asked at the start of each call for the W3C trace context to put in `_meta`. */
  trace?(): { traceparent?: string; tracestate?: string; baggage?: string } | undefined;
}

export interface ClientOptions extends Settings {
  url: string | URL;
  /** Names the server in errors. Default: the URL's host; in a hub, its key. */
  name?: string;
  /** A date skips detection. Default "auto". */
  protocol?: "auto" | Revision;
  /** "sse" is the HTTP+SSE transport of 2024-11-05. Default "auto". */
  transport?: "auto" | "streamable-http" | "sse";
  /** How the client introduces itself. Default: this package's name and version. */
  clientInfo?: Implementation;
  /** Declared beside, or in place of, what the handlers declare. */
  capabilities?: ClientCapabilities;
  /** Further tries, after a passing failure, of a request that is safe to repeat. Default 2. */
  retries?: number;
  limits?: Limits;
  /** Milliseconds to keep lists and reads from a server that gives no `ttlMs`. Default 0. */
  cacheTtl?: number;
  /** Checks each result against its tool's output schema. A session then lists the tools before its first call. */
  validator?: Validator;
}

export interface ScopeOptions extends Settings {
  /** Rejects the scope's calls with kind `aborted`. */
  signal?: AbortSignal;
  /** Clean-up runs under it, off the response's path. */
  ctx?: { waitUntil(work: Promise<unknown>): void };
  /** Goes on with a session that `detach` left open. */
  resume?: SessionHandle;
}

export interface CallOptions extends Deadlines {
  signal?: AbortSignal;
  /** Merged over the scope's. */
  headers?: HeadersInit;
  onProgress?(progress: Progress): unknown;
  /** Merged into the request's `_meta`. */
  _meta?: Meta;
  /** Your word that running this request twice does no harm, so that it is retried like a read. */
  safeToRepeat?: boolean;
  /** `false` asks the server even when the cache has a fresh answer. */
  cache?: boolean;
  /** On 2026 servers, reject with kind `input` in place of calling `onElicit`. Go on with `answer`. */
  deferInput?: boolean;
}
