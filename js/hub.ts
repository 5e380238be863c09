// A hub: fans calls out to one session for each server. Names, the filter and failures are decided in src/hub.rs.

import * as wasm from "mayfly:wasm";
import type { Hub, HubOptions, HubScopeOptions, HubServer, HubSession, Session } from "./api.js";
import { CALL, CREDENTIALS, HUB, HUB_LIST, HUB_SCOPE, check, usage } from "./check.js";
import { createClient, openers, type Opener } from "./client.js";
import { enter } from "./driver.js";
import { toError } from "./error.js";
import type { CallOptions, ClientOptions } from "./options.js";
import { handled } from "./promises.js";
import type { CallToolParams } from "./protocol.js";
import { ASYNC_DISPOSE, scoped } from "./scoped.js";
import { isObject } from "./shape.js";

interface Member {
  name: string;
  optional: boolean;
  open: Opener;
}

function member(name: string, server: unknown): Member {
  if (!isObject(server)) throw usage("a hub's server must be a client or its options", { server: name });
  const { optional = false, ...options } = openers.has(server) ? { client: server } : server;
  if (typeof optional !== "boolean") throw usage("optional must be true or false", { server: name });
  const { client, ...others } = options as { client?: object };
  const [stray] = Object.keys(others);
  if (client && stray) throw usage(`option ${stray} cannot be given beside client`, { server: name });
  const open = openers.get(client ?? createClient({ name, ...others } as ClientOptions));
  if (!open) throw usage("client must come from createClient()", { server: name });
  return { name, optional, open };
}

function openHub(members: Member[], filter: unknown, options?: HubScopeOptions): HubSession {
  const { servers: given = {}, ...shared } = check(options, HUB_SCOPE) ?? {};
  // An entry that is `undefined` is a missing user token, which must not fall back to the service's.
  const credentials = new Map(Object.entries(given as object).map(([name, own = { auth: undefined }]) => [name, own]));
  const named = <T extends Member>(all: T[], name: string) => {
    const found = all.find((server) => server.name === name);
    if (!found) throw usage(`the hub has no server named ${String(name)}`);
    return found;
  };
  for (const [name, own] of credentials) check(own, CREDENTIALS, { server: named(members, name).name });
  const servers = members.map((server) => ({
    ...server,
    session: server.open({ ...shared, ...credentials.get(server.name) }, server.name),
  }));
  const hub = { servers, filter, routes: new Map<string, unknown>() };

  async function list(some: typeof servers, listOptions: CallOptions | undefined, tolerant: boolean) {
    const settled = await Promise.allSettled(some.map(({ session }) => session.listTools(listOptions)));
    const outcomes = some.map((server, index) => ({ server, ...settled[index] }));
    const { tools, failures } = enter(() => wasm.merge(hub, outcomes, tolerant));
    return { tools, failures: failures.map(toError) };
  }

  async function listTools(listOptions?: CallOptions) {
    return list(servers, check(listOptions, HUB_LIST), true);
  }

  async function callTool(params: CallToolParams, callOptions?: CallOptions) {
    const { signal, timeout, maxTotalTimeout, headers, cache } = (check(callOptions, CALL) ?? {}) as CallOptions;
    let { server, tool } = enter(() => wasm.route(hub, params?.name, false));
    if (tool === undefined) {
      await list([server], { signal, timeout, maxTotalTimeout, headers, cache }, false);
      ({ server, tool } = enter(() => wasm.route(hub, params.name, true)));
    }
    return server.session.callTool({ ...params, name: tool as string }, callOptions);
  }

  const close = async () => void (await Promise.all(servers.map(({ session }) => session.close())));
  return {
    listTools: (listOptions) => handled(listTools(listOptions)),
    callTool: (params, callOptions) => handled(callTool(params, callOptions)),
    server: (name): Session => named(servers, name).session,
    close,
    [ASYNC_DISPOSE]: close,
  };
}

/**
 * Makes one tool list of several servers, with names of the form `server__tool`. Like a client, it does no I/O.
 *
 * @throws an `McpError` of kind `usage` for a bad option.
 */
export function createHub(servers: Record<string, HubServer>, options?: HubOptions): Hub {
  if (!isObject(servers)) throw usage("createHub() needs an object of servers");
  const filter = check(options, HUB)?.filter;
  const members = Object.entries(servers).map(([name, server]) => member(name, server));
  return scoped((scopeOptions) => openHub(members, filter, scopeOptions));
}
