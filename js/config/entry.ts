// Reads one server of an `mcp.json`, in the spellings that editors use.

import type { ValueNode } from "@humanwhocodes/momoa";
import { failAt, membersOf } from "./jsonc.js";

/** Fits `createClient` and `createHub`. */
export interface ServerEntry {
  url: string;
  headers?: Record<string, string>;
  /** Only for `"type": "sse"`. Otherwise the client finds the transport. */
  transport?: "sse";
}

/** With any unclosed `${`, so that it is refused and not sent. */
const VARIABLE = /\$\{([^}]*)(\}?)/g;
const VARIABLE_BODY = /^(?:env:)?([\w.:-]+?)(?::-((?:(?!\$\{).)*))?$/s;

function expand(node: ValueNode, what: string, env: object, server: string): string {
  if (node.type !== "String") throw failAt(node, `${what} must be a string`, server);
  return node.value.replace(VARIABLE, (_, body: string, closing: string) => {
    const [, name, fallback] = (closing && VARIABLE_BODY.exec(body)) || [];
    if (!name)
      throw failAt(node, `${what} has a variable that is not \${VAR}, \${VAR:-default} or \${env:VAR}`, server);
    const found = (env as Record<string, unknown>)[name];
    const value = ["string", "number", "boolean"].includes(typeof found) ? String(found) : undefined;
    // As in a shell, the default also replaces an empty value.
    const expanded = value || (fallback ?? value);
    if (expanded === undefined)
      throw failAt(node, `${what} needs the variable ${name}, which env does not have`, server);
    return expanded;
  });
}

function readHeaders(node: ValueNode, env: object, server: string): Record<string, string> {
  // VS Code also allows a number, and null for no header.
  const given = [...membersOf(node, '"headers"', server)].filter(([, value]) => value.type !== "Null");
  return Object.fromEntries(
    given.map(([name, value]) => [
      name,
      value.type === "Number" ? String(value.value) : expand(value, `the header ${JSON.stringify(name)}`, env, server),
    ]),
  );
}

/** Nothing, for a server that is disabled or skipped. Its variables are then not needed. */
export function readEntry(server: string, node: ValueNode, env: object, skipStdio: boolean): ServerEntry | undefined {
  const members = membersOf(node, "a server", server);
  const field = (...names: string[]) =>
    names.map((name) => members.get(name)).find((each) => each && each.type !== "Null");
  const flag = (name: string) => {
    const value = field(name);
    if (value && value.type !== "Boolean") throw failAt(value, `"${name}" must be true or false`, server);
    return value?.value;
  };
  if (flag("disabled") === true || flag("enabled") === false) return undefined;

  const urlNode = field("url", "serverUrl", "httpUrl");
  const typeNode = field("type", "transport", "transportType");
  const guessed = field("command") && !urlNode ? "stdio" : "http";
  const type = typeNode ? expand(typeNode, '"type"', env, server).toLowerCase().replace(/[-_ ]/g, "") : guessed;
  if (type === "stdio") {
    if (skipStdio) return undefined;
    throw failAt(node, "this is a stdio server, and only HTTP is supported; { skipStdio: true } leaves it out", server);
  }
  if (!["http", "streamablehttp", "sse"].includes(type))
    throw failAt(typeNode ?? node, '"type" must be "http", "streamable-http", "sse" or "stdio"', server);
  if (!urlNode) throw failAt(node, 'this server has no "url"', server);

  const url = expand(urlNode, '"url"', env, server).trim();
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url))
    throw failAt(urlNode, '"url" is not an http or https URL', server);
  const headers = field("headers");
  return {
    url,
    ...(headers && { headers: readHeaders(headers, env, server) }),
    ...(type === "sse" && { transport: type }),
  };
}
