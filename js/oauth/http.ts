// Makes one guarded request, bounded in time, size and redirects.

import { McpError } from "mayfly-mcp";
import type { Members } from "../shape.js";
import { abortError, authError, located, scrubbedCause } from "./failures.js";
import { milliseconds, parseObject } from "./json.js";
import { admit, type Reach } from "./url-guard.js";

const DEFAULT_TIMEOUT_MS = 30_000;
const DEFAULT_RESPONSE_BYTES = 1024 * 1024;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 303, 307, 308];

export interface Outgoing {
  /** Names the endpoint in errors. */
  what: string;
  url: unknown;
  /** Makes it a POST. */
  body?: string;
  headers?: Record<string, string>;
  secrets?: string[];
}

export interface Reply {
  /** The endpoint and its URL, for errors. */
  from: string;
  status: number;
  ok: boolean;
  headers: Headers;
  /** The body if it is a JSON object, whatever its content type. */
  json: Members | undefined;
}

async function readText(response: Response, limit: number, from: string): Promise<string> {
  const reader = response.body?.getReader();
  if (!reader) return "";
  const decoder = new TextDecoder();
  let text = "";
  for (let size = 0; ;) {
    const { done, value } = await reader.read();
    if (done) return text + decoder.decode();
    size += value.byteLength;
    if (size > limit) {
      reader.cancel().catch(() => {});
      throw new McpError({ kind: "limit", reason: `${from} sent more than ${limit} bytes; raise responseBytes` });
    }
    text += decoder.decode(value, { stream: true });
  }
}

async function follow(reach: Reach, { what, body, headers, url: first }: Outgoing, signal: AbortSignal) {
  const { fetch: fetcher = fetch, responseBytes = DEFAULT_RESPONSE_BYTES } = reach.options;
  const init: RequestInit = {
    method: body === undefined ? "GET" : "POST",
    headers: { accept: "application/json", ...headers },
    body,
    redirect: "manual",
    signal,
  };
  let url = await admit(reach, what, first);
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    signal.throwIfAborted();
    const from = `${what} at ${located(url)}`;
    const response = await (typeof fetcher === "function" ? fetcher(url.href, init) : fetcher.fetch(url.href, init));
    const { status, ok, headers } = response;
    if (response.type === "opaqueredirect") throw authError(`${from} redirects, and browsers hide where to`);
    if (!REDIRECTS.includes(status))
      return { from, status, ok, headers, json: parseObject(await readText(response, responseBytes, from)) };

    response.body?.cancel().catch(() => {});
    const next = await admit(reach, `a redirect from ${what}`, headers.get("location"), url);
    // A POST carries credentials, which stay with the origin that the metadata named.
    if (body !== undefined && (next.origin !== url.origin || status < 307))
      throw authError(`${from} redirects to ${next.origin} with ${status}, which a POST may not follow`, { status });
    url = next;
  }
  throw authError(`${what} redirects more than ${MAX_REDIRECTS} times`);
}

/** Resolves for any status. Leave `signal` out of `reach` when the answer must not be lost. */
export async function send(reach: Reach, outgoing: Outgoing): Promise<Reply> {
  const { signal, options } = reach;
  const { timeout = DEFAULT_TIMEOUT_MS } = options;
  if (signal?.aborted) throw abortError(signal);
  const controller = new AbortController();
  let stop: (error: McpError) => void;
  // Raced, because a supplied `fetch` may ignore its signal.
  const stopped = new Promise<never>((_, reject) => {
    stop = (error) => {
      reject(error);
      controller.abort();
    };
  });
  const timer = setTimeout(() => {
    const reason = `${outgoing.what} did not answer within ${timeout} ms; raise the provider's timeout`;
    stop(new McpError({ kind: "timeout", reason, retryable: true }));
  }, timeout);
  const onAbort = () => signal && stop(abortError(signal));
  signal?.addEventListener("abort", onAbort);
  try {
    return await Promise.race([stopped, follow(reach, outgoing, controller.signal)]);
  } catch (thrown) {
    if (thrown instanceof McpError) throw thrown;
    const cause = scrubbedCause(thrown, outgoing.secrets ?? []);
    const reason = `${outgoing.what} could not be reached: ${cause.message}`;
    throw new McpError({ kind: "network", reason, retryable: true, cause });
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}

/** The error for a reply that says nothing about our credentials and may be different later, if it is one. */
export function passingFailure({ from, status, headers, json }: Reply): McpError | undefined {
  const outage = json?.error === "temporarily_unavailable" || json?.error === "server_error";
  if (status < 500 && status !== 408 && status !== 429 && !outage) return undefined;
  const retryAfterMs = milliseconds(headers.get("retry-after"));
  const reason = `${from} answered ${outage ? String(json?.error) : status}`;
  return new McpError({ kind: "http", reason, status, retryable: true, retryAfterMs });
}
