// The example Worker, with routes that reach what its pages cannot.

import { createClient } from "mayfly-mcp";
import { authorizationCode, durableObjectStore } from "mayfly-mcp/oauth";
import example from "../../examples/oauth-worker/index.js";
import { roundTrip } from "./round-trip.mjs";
import { tryContract } from "./store-contract.mjs";

export { OAuthDurableObject } from "mayfly-mcp/oauth";

/** Gives up, and so ends the request, as soon as a refresh is on its way. */
function giveUp(store, user, env, ctx) {
  const controller = new AbortController();
  const abortingFetch = (url, init) => {
    if (init.method === "POST") controller.abort();
    return fetch(url, init);
  };
  const auth = authorizationCode({ user, store, redirectUri: "https://unused.example", fetch: abortingFetch });
  return createClient({ url: env.MCP_URL })
    .session((mcp) => mcp.listTools(), { auth, ctx, signal: controller.signal })
    .catch((error) => error.kind);
}

export default {
  async fetch(request, env, ctx) {
    const store = durableObjectStore(env.OAUTH);
    const { pathname, searchParams } = new URL(request.url);
    const probe = {
      "/contract": () => tryContract(store),
      "/round-trip": () => roundTrip(store),
      "/put-briefly": () => store.swap("brief", undefined, "x", Date.now() + 50),
      "/get-brief": () => store.get("brief"),
      "/give-up": () => giveUp(store, searchParams.get("user"), env, ctx),
    }[pathname];
    return probe ? new Response(String(await probe())) : example.fetch(request, env, ctx);
  },
};
