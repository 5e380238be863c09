// Decides whether a URL that a server chose may be used.

import { classify } from "./address.js";
import { authError, calling, located } from "./failures.js";
import type { ProviderOptions } from "./options.js";

/** What is needed to make requests on behalf of one server. */
export interface Reach {
  options: ProviderOptions;
  /** The URL that the caller chose. Its class of address is the only special one that may be visited. */
  server: string;
  signal?: AbortSignal;
}

export function parseUrl(text: unknown, base?: URL): URL | undefined {
  try {
    return typeof text === "string" || text instanceof URL ? new URL(text, base) : undefined;
  } catch {
    return undefined;
  }
}

/** Returns the parsed URL, or throws `auth`. `what` names it in the error. */
export async function admit({ options, server }: Reach, what: string, text: unknown, base?: URL): Promise<URL> {
  const url = parseUrl(text, base);
  if (!url) throw authError(`${what} has no valid URL`);
  const refuse = (why: string) => authError(`${what} at ${located(url)} was refused: ${why}`);
  if (url.protocol !== "https:" && url.protocol !== "http:") throw refuse("it is not HTTPS");
  if (url.username || url.password) throw refuse("the URL holds credentials");
  const target = classify(url);
  if (target === "link-local") throw refuse("it is a link-local address");

  let objection: string | undefined;
  if (target !== "public" && target !== classify(new URL(server))) objection = `it is a ${target} address`;
  else if (url.protocol === "http:" && target !== "loopback") objection = "it is not HTTPS";

  const allowed = options.allowUrl
    ? await calling("allowUrl", () => options.allowUrl?.(new URL(url), { allowed: !objection, server }))
    : !objection;
  if (allowed !== true) throw refuse(objection ? `${objection}; allowUrl can allow it` : "allowUrl did not allow it");
  return url;
}
