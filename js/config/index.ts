// `mayfly-mcp/config`: reads the `mcp.json` of Claude, Cursor or VS Code as the argument of `createHub`.

import { checkOptions, flag } from "../shape.js";
import { readEntry, type ServerEntry } from "./entry.js";
import { failAt, membersOf, misuse, parseJsonc } from "./jsonc.js";

export type { ServerEntry } from "./entry.js";

export interface ReadServersOptions {
  /** Leaves out the servers that are started as a command, in place of failing on the first. */
  skipStdio?: boolean;
}

/**
 * The enabled servers of the file's `mcpServers` or `servers`, with `${VAR}`, `${VAR:-default}` and `${env:VAR}` taken
 * from `env`. Throws an `McpError` of kind `usage` that names the line and the server. The file chooses which
 * variables go to which URL, so give it only those that its author may have.
 */
export function readServers(
  text: string,
  env: object = {},
  options: ReadServersOptions = {},
): Record<string, ServerEntry> {
  const { skipStdio } = checkOptions(options, { skipStdio: flag }, misuse);
  if (typeof text !== "string") throw misuse("readServers takes the file's text, as a string");
  if (typeof env !== "object" || env === null) throw misuse("env must be an object");

  const root = parseJsonc(text);
  const file = membersOf(root, "the file");
  // VS Code's settings.json and workspace files keep the servers under "mcp".
  const nested = file.get("mcp");
  const lists = [file.get("mcpServers"), file.get("servers"), nested && membersOf(nested, '"mcp"').get("servers")];
  if (!lists.some(Boolean)) throw failAt(root, 'the file has neither "mcpServers" nor "servers"');

  const servers = new Map<string, ServerEntry>();
  for (const list of lists) {
    for (const [name, node] of list ? membersOf(list, "the list of servers") : []) {
      const entry = readEntry(name, node, env, skipStdio === true);
      if (entry && servers.has(name)) throw failAt(node, "this server is listed twice", name);
      if (entry) servers.set(name, entry);
    }
  }
  return Object.fromEntries(servers);
}
