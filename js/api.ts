// The objects that a caller holds: clients, hubs and their sessions.

/// <reference lib="esnext.disposable" preserve="true" />

import type { McpError } from "./error.js";
import type { CallOptions, ClientOptions, Credentials, ScopeOptions } from "./options.js";
import type * as mcp from "./protocol.js";

/** Three ways to bound a session's life. */
export interface Scoped<S, Options> {
  /** The session lives until `body` settles. Returns its value, or rethrows the very value it threw. */
  session<T>(body: (mcp: S) => T | Promise<T>, options?: Options): Promise<T>;
  /** The session lives until the returned Response's body ends or is cancelled, so a streamed answer can keep calling tools. */
  respond(body: (mcp: S) => Response | Promise<Response>, options?: Options): Promise<Response>;
  /** For `await using`, or a manual `close()`. No I/O until the first call. */
  open(options?: Options): S;
}

/** Settings and plain cached data, with no I/O: safe at module scope, shared by any number of requests. */
export type Client = Scoped<Session, ScopeOptions>;

/** Changes from the server. Leaving the loop or the scope closes the subscription. */
export interface Subscription extends AsyncIterable<mcp.Change> {
  /** Resolves when the server has accepted the subscription. */
  ready: Promise<void>;
}

/** One request's conversation with one server. Every method rejects with an `McpError`; none throws. */
export interface Session extends AsyncDisposable {
  /** The revision in use, and what the server says of itself. */
  discover(options?: CallOptions): Promise<mcp.DiscoverResult>;
  /** Like every list method, returns all pages or rejects. */
  listTools(options?: CallOptions): Promise<mcp.ListToolsResult>;
  /** Never sent twice unless the server provably did not run it, or `safeToRepeat` is set. Waits for a task. */
  callTool(params: mcp.CallToolParams, options?: CallOptions): Promise<mcp.CallToolResult>;
  listResources(options?: CallOptions): Promise<{ resources: mcp.Resource[] }>;
  listResourceTemplates(options?: CallOptions): Promise<{ resourceTemplates: mcp.ResourceTemplate[] }>;
  readResource(params: { uri: string; _meta?: mcp.Meta }, options?: CallOptions): Promise<mcp.ReadResourceResult>;
  listPrompts(options?: CallOptions): Promise<{ prompts: mcp.Prompt[] }>;
  getPrompt(
    params: { name: string; arguments?: Record<string, string>; _meta?: mcp.Meta },
    options?: CallOptions,
  ): Promise<mcp.GetPromptResult>;
  complete(params: mcp.CompleteParams, options?: CallOptions): Promise<mcp.CompleteResult>;
  /** Starts at once, and yields changes only. `timeout` bounds the wait for `ready`. */
  listen(filter: mcp.SubscriptionFilter, options?: CallOptions): Subscription;
  /** Goes on with the call that an `input` error interrupted. Handlers answer what `responses` leaves out. */
  answer<Result = mcp.CallToolResult>(
    pending: mcp.PendingInput,
    responses: mcp.InputResponses,
    options?: CallOptions,
  ): Promise<Result>;
  /** Calls a tool without waiting for a task. The server decides whether there is one. */
  startTask(
    params: mcp.CallToolParams,
    options?: CallOptions,
  ): Promise<{ task: mcp.Task; result?: undefined } | { task?: undefined; result: mcp.CallToolResult }>;
  getTask(params: { taskId: string }, options?: CallOptions): Promise<mcp.Task>;
  updateTask(params: { taskId: string; inputResponses: mcp.InputResponses }, options?: CallOptions): Promise<object>;
  cancelTask(params: { taskId: string }, options?: CallOptions): Promise<object>;
  /** Polls a task to its result. Giving up leaves the task running. */
  awaitTask(params: { taskId: string }, options?: CallOptions): Promise<mcp.CallToolResult>;
  /** Any other method, for extensions. */
  request(method: string, params?: object, options?: CallOptions): Promise<unknown>;
  /** Ends the scope but keeps the server's session, for the `resume` option. */
  detach(): Promise<mcp.SessionHandle>;
  /** Ends the scope. Idempotent, and never rejects. */
  close(): Promise<void>;
}

/** A server of a hub. One that is `optional` may fail without failing the list. */
export type HubServer = Client | ((ClientOptions | { client: Client }) & { optional?: boolean });

/** A tool under its hub name, `server__tool`. */
export interface HubTool extends mcp.Tool {
  server: string;
  /** The name that its server knows it by. */
  originalName: string;
}

export interface HubOptions {
  /** The tools to offer, by hub name or by predicate. The hub neither lists nor calls any other. */
  filter?: readonly string[] | ((tool: HubTool) => boolean);
}

export interface HubScopeOptions extends Omit<
  ScopeOptions,
  keyof Credentials | "timeout" | "maxTotalTimeout" | "resume"
> {
  /** Credentials by server name. Each server sees only its own. */
  servers?: Record<string, Credentials>;
}

export type Hub = Scoped<HubSession, HubScopeOptions>;

/** A hub's list goes to every server, so it takes no headers. */
export type HubListOptions = Omit<CallOptions, "headers">;

export interface HubSession extends AsyncDisposable {
  /** Rejects if any server that is not `optional` fails. `failures` has the optional ones, and any dropped tool. */
  listTools(options?: HubListOptions): Promise<{ tools: HubTool[]; failures: McpError[] }>;
  /** Calls a tool by its listed name, and contacts its server only. */
  callTool(params: mcp.CallToolParams, options?: CallOptions): Promise<mcp.CallToolResult>;
  /** The session with one server, under the server's own names and with no filter. */
  server(name: string): Session;
  close(): Promise<void>;
}
