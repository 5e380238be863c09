// Builds errors that say what failed and hold no secret.

import { McpError, type ErrorFields } from "mayfly-mcp";
import { USAGE } from "../shape.js";

const MAX_EXCERPT = 300;

export const authError = (reason: string, fields?: Partial<ErrorFields>) =>
  new McpError({ kind: "auth", reason, ...fields });

export const usageError = (reason: string) => new McpError({ ...USAGE, reason });

export const abortError = (signal: AbortSignal) =>
  new McpError({ kind: "aborted", reason: "no call waits for the token any more", cause: signal.reason });

/** Someone else's text, short and without `secrets` in any spelling that we sent. */
export function excerpt(value: unknown, secrets: readonly string[] = []): string {
  let text = typeof value === "string" ? value : String(JSON.stringify(value));
  // Longest first, as one secret can contain another.
  for (const secret of secrets.filter(Boolean).sort((a, b) => b.length - a.length)) {
    const asForm = new URLSearchParams({ s: secret }).toString().slice(2);
    for (const spelling of [secret, asForm, asForm.replaceAll("+", "%20")])
      text = text.replaceAll(spelling, "[hidden]");
  }
  return text.length > MAX_EXCERPT ? `${text.slice(0, MAX_EXCERPT)}…` : text;
}

/** A copy of what was thrown, with only its root message and code: other properties can hold a whole request. */
export function scrubbedCause(thrown: unknown, secrets: readonly string[]): Error {
  const root = thrown instanceof Error && thrown.cause instanceof Error ? thrown.cause : thrown;
  const { message = String(root), code } = (root ?? {}) as { message?: unknown; code?: unknown };
  const text = excerpt(message, secrets);
  if (typeof code !== "string") return new Error(text);
  return Object.assign(new Error(text.includes(code) ? text : `${code} ${text}`), { code });
}

/** A URL without the parts that can hold credentials. */
export const located = (url: URL) => excerpt(url.host ? `${url.protocol}//${url.host}${url.pathname}` : url.protocol);

/** How an error names the switch that cures it. */
export const switchName = (issuer: string, name: string) => `issuers[${JSON.stringify(excerpt(issuer))}].${name}`;

/** An OAuth error from the authorization or token endpoint, with the switch that is known to cure it. */
export function describeRefusal(issuer: string, error: unknown, description: unknown, secrets: string[]): string {
  const text = excerpt(error, secrets) + (description ? ` (${excerpt(description, secrets)})` : "");
  if (/audience/i.test(text))
    return `${text}; to send an audience, set ${switchName(issuer, "authorizeParams")} and tokenParams`;
  if (/invalid_target|resource(?! owner)/i.test(text))
    return `${text}; to change or omit the resource, set ${switchName(issuer, "resource")}`;
  return text;
}

/** Runs the caller's own function, so that its failure is told apart from ours. */
export async function calling<T>(name: string, run: () => T | Promise<T>): Promise<T> {
  try {
    return await run();
  } catch (cause) {
    throw new McpError({ kind: "callback", reason: `${name} threw: ${scrubbedCause(cause, []).message}`, cause });
  }
}
