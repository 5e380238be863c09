// A client: checked settings, from which scopes are opened.

import * as wasm from "mayfly:wasm";
import type { Client, Session } from "./api.js";
import { CLIENT, SCOPE, check } from "./check.js";
import { enter } from "./driver.js";
import type { ClientOptions, ScopeOptions } from "./options.js";
import { scoped } from "./scoped.js";
import { createSession } from "./session.js";

/** Opens a scope. `hubName` names the server in errors, unless the client has a name of its own. */
export type Opener = (options?: ScopeOptions, hubName?: string) => Session;

export const openers = new WeakMap<object, Opener>();

/**
 * Makes a client for one server. It does no I/O, so it belongs at module scope.
 *
 * @throws an `McpError` of kind `usage` for a bad option.
 */
export function createClient(options: ClientOptions): Client {
  const settings = check(options ?? null, CLIENT) as object;
  const record = enter(() => wasm.client(settings));
  const open: Opener = (scopeOptions, hubName) => {
    let checked = check(scopeOptions, SCOPE, { server: hubName ?? record.name });
    if (hubName !== undefined && !("name" in settings)) checked = { ...checked, name: hubName };
    const scope = enter(() => wasm.open(record, checked));
    return createSession(
      scope,
      (checked?.name as string | undefined) ?? record.name,
      checked?.signal as AbortSignal | undefined,
    );
  };
  const client = scoped(open);
  openers.set(client, open);
  return client;
}
