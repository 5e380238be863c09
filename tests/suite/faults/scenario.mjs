// Gives a test a scripted server of its own.

import { createClient } from "mayfly-mcp";
import { openStage } from "../../servers/fault-control.mjs";
import { meteredFetch } from "../../support/metered-fetch.mjs";
import { servers } from "../../support/portable.mjs";
import { declare } from "../../support/table.mjs";

/** In a browser the target of a redirect is hidden, and a harmless request always goes first. */
export const NOT_IN_BROWSER = { skip: ["chromium"] };

/** Runs `body` with a scripted server, which can also make clients of itself. */
export async function withServer(script, body) {
  const server = await openStage(servers.fault, script);
  server.client = (options) => createClient({ url: server.url, name: "faulty", ...options });
  server.session = (work, options) => server.client(options).session(work);
  try {
    return await body(server);
  } finally {
    await server.close();
  }
}

export function scenario(name, script, body, options) {
  declare(name, () => withServer(script, body), options);
}

/** A `fetch` that has the server cut a tool call's reply once its first chunk is read. An earlier cut could lose it. */
export function cutOnceRead(server) {
  const cutting = meteredFetch(() => server.change({ to: "tools/call", end: "cut" }));
  return (url, init) => (init.body?.includes('"tools/call"') ? cutting : fetch)(url, init);
}
