// A Worker on the build that can trap.

import * as build from "../../target/trap-dist/workerd.js";
import { assert } from "../support/assert.mjs";
import { serve } from "./routes.mjs";
import * as trapping from "./trapping.mjs";

const strays = [];
globalThis.addEventListener("unhandledrejection", ({ reason }) => strays.push(String(reason)));
globalThis.addEventListener("error", ({ error }) => strays.push(String(error)));

export default serve({
  scenario: ({ name, url }) => trapping[name](build, url),
  trap: ({ url }) => build.createClient({ url }).session(trapping.trap),
  abortInCallback: ({ url }, _, ctx) =>
    build.createClient({ url }).session((mcp) => mcp.callTool(trapping.SLOW, { onProgress: () => ctx.abort() })),
  call: ({ url }) => build.createClient({ url }).session(trapping.assertWorks),
  strays: () => strays,
  async bystander({ url }) {
    const client = build.createClient({ url });
    await client.session(async (mcp) => {
      await trapping.assertWorks(mcp);
      await assert.rejects(mcp.callTool(trapping.SLOW, { timeout: 3000 }), trapping.INTERNAL);
    });
    await client.session(trapping.assertWorks);
  },
});
