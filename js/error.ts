// The one error type, and how it crosses process boundaries.

import type { CallToolResult, Challenge, PendingInput } from "./protocol.js";

const KINDS = [
  "network",
  "timeout",
  "aborted",
  "closed",
  "http",
  "auth",
  "rpc",
  "protocol",
  "limit",
  "input",
  "validation",
  "callback",
  "usage",
  "internal",
] as const;

/** What went wrong. docs/errors.md says what to do about each. */
export type ErrorKind = (typeof KINDS)[number];

/** The plain data of an `McpError`. */
export interface ErrorFields {
  kind: ErrorKind;
  /** The root cause alone, on one line. */
  reason: string;
  server?: string;
  method?: string;
  /** The HTTP status. */
  status?: number;
  /** The server's JSON-RPC error code. */
  code?: number;
  /** The server's JSON-RPC error data. */
  data?: unknown;
  /** `false` only when the request provably did not run. */
  mayHaveRun?: boolean;
  /** The failure may pass by itself. Whether it is safe to try again is for `mayHaveRun` to say. */
  retryable?: boolean;
  retryAfterMs?: number;
  challenge?: Challenge;
  /** The start of the response's body. */
  body?: string;
  /** For `auth`: where the user must sign in. */
  authorizationUrl?: string;
  /** For `input`: what the server asks, and what `answer` needs. */
  pending?: PendingInput;
  /** For `validation`: the result that did not match. */
  result?: CallToolResult;
  /** The task that the call was waiting for. */
  taskId?: string;
  /** For a hub's list: every server's failure. */
  failures?: McpError[];
  cause?: unknown;
}

/** The fields that the message's tag repeats, for boundaries that keep nothing else. */
const TAGGED = ["status", "code", "retryAfterMs", "mayHaveRun"] as const;
const FIELDS = [
  ...TAGGED,
  "kind",
  "reason",
  "server",
  "method",
  "data",
  "retryable",
  "challenge",
  "body",
  "authorizationUrl",
  "pending",
  "result",
  "taskId",
  "failures",
] as const;
const FORMAT_VERSION = 1;
const NO_SERVER = "mayfly-mcp";
const MAX_CAUSE_DEPTH = 8;
const MESSAGE =
  /^(?:\w*Error: )*("(?:[^"\\]|\\.)*"|\S+?)(?: ("(?:[^"\\]|\\.)*"|\S+?))?: (.*) \[mcp (\w+)((?: \w+=[\w.+-]+)*)\]$/;

const quoted = (name: string) => (/^(?!\w*Error$)[\w.:/[\]-]*[\w\]]$/.test(name) ? name : JSON.stringify(name));
const unquoted = (name: string) => (name.startsWith('"') ? (JSON.parse(name) as string) : name);

function writeMessage(fields: ErrorFields): string {
  const { server = NO_SERVER, method, reason, kind } = fields;
  const tag = TAGGED.map((name) => (fields[name] === undefined ? "" : ` ${name}=${fields[name]}`)).join("");
  const text = `${quoted(server)}${method ? ` ${quoted(method)}` : ""}: ${reason} [mcp ${kind}${tag}]`;
  return text.replace(/[\p{Cc}\u2028\u2029]+/gu, " ");
}

function readMessage(message: unknown): Record<string, unknown> {
  const [, server, method, reason, kind, tag = ""] = (typeof message === "string" && MESSAGE.exec(message)) || [];
  if (!server) return {};
  const fields: Record<string, unknown> = { kind, reason, method: method && unquoted(method) };
  if (server !== NO_SERVER) fields.server = unquoted(server);
  for (const [, name = "", value = ""] of tag.matchAll(/(\w+)=(\S+)/g)) fields[name] = JSON.parse(value);
  return fields;
}

/** JSON drops an Error's name, message and cause, so they are written out under a marker. */
function causeToJson(cause: unknown, depth = 0): unknown {
  if (cause instanceof Error && depth < MAX_CAUSE_DEPTH) {
    const { name, message, code } = cause as Error & { code?: unknown };
    const own = causeToJson(Object.fromEntries(Object.entries(cause).filter(([key]) => key !== "cause")));
    const inner = causeToJson(cause.cause, depth + 1);
    return causeToJson({ ...(typeof own === "object" && own), $error: true, name, message, code, cause: inner });
  }
  try {
    return cause === undefined ? undefined : JSON.parse(JSON.stringify(cause));
  } catch {
    return typeof cause === "bigint" ? String(cause) : "[not JSON]";
  }
}

function causeFromJson(cause: unknown, depth = 0): unknown {
  const { $error, message, cause: inner, ...own } = (cause ?? {}) as Record<string, unknown>;
  if ($error !== true || depth > MAX_CAUSE_DEPTH) return cause;
  const error = new Error(String(message), inner === undefined ? {} : { cause: causeFromJson(inner, depth + 1) });
  return Object.assign(error, own);
}

// eslint-disable-next-line @typescript-eslint/no-unsafe-declaration-merging -- the constructor assigns these fields
export interface McpError extends Readonly<Omit<ErrorFields, "cause">> {
  name: "McpError";
}

/** Every failure of the library. Test `kind`, and use `McpError.from` on anything that crossed a boundary. */
// eslint-disable-next-line @typescript-eslint/no-unsafe-declaration-merging -- see the interface
export class McpError extends Error {
  static {
    // On the class too, which a minifier renames.
    for (const named of [this, this.prototype])
      Object.defineProperty(named, "name", { value: "McpError", writable: true });
  }

  constructor(fields: ErrorFields) {
    super(writeMessage(fields), fields.cause === undefined ? {} : { cause: fields.cause });
    for (const name of FIELDS) if (fields[name] !== undefined) Object.assign(this, { [name]: fields[name] });
  }

  /** Plain data that `McpError.from` turns back into this error. */
  toJSON(): object {
    const json: Record<string, unknown> = { name: this.name, version: FORMAT_VERSION, message: this.message };
    for (const name of FIELDS) if (this[name] !== undefined) json[name] = this[name];
    if (this.failures) json.failures = this.failures.map((failure) => failure.toJSON());
    if (this.cause !== undefined) json.cause = causeToJson(this.cause);
    return json;
  }

  /** Revives an error from JSON, a structured clone or an RPC. Returns `undefined` if `value` never was one. */
  static from(value: unknown): McpError | undefined {
    try {
      if (value instanceof McpError) return value;
      if (typeof value === "string")
        return McpError.from(value.startsWith("{") ? JSON.parse(value) : { message: value });
      const carried = value as Record<string, unknown>;
      const fields = readMessage(carried.message);
      if (!KINDS.includes(fields.kind as ErrorKind)) return undefined;
      // Without our own kind beside them, properties were put there by the boundary and not by us.
      if (carried.kind === fields.kind) for (const name of FIELDS) fields[name] = carried[name] ?? fields[name];
      fields.cause = causeFromJson(carried.cause);
      if (fields.code !== undefined) {
        const { data } = (carried.kind === fields.kind ? carried : (fields.cause ?? {})) as { data?: unknown };
        fields.data = data;
      }
      if (Array.isArray(fields.failures))
        fields.failures = fields.failures.flatMap((each) => McpError.from(each) ?? []);
      return new McpError(fields as unknown as ErrorFields);
    } catch {
      return undefined;
    }
  }
}

/** From the fields that Rust gives. Those of a hub hold further errors. */
export function toError(fields: ErrorFields): McpError {
  return fields instanceof McpError ? fields : new McpError({ ...fields, failures: fields.failures?.map(toError) });
}
