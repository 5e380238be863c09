// A Worker that watches async contexts, and one of whose requests wrongly lends its session to another.

import { DurableObject } from "cloudflare:workers";
import { createClient } from "mayfly-mcp";
import { sleep } from "../support/wait.mjs";
import { observeContexts } from "./contexts.mjs";
import { serve } from "./routes.mjs";

const ECHO = { name: "echo" };
let lent;
let returned;

/** The requests to one Durable Object share its I/O, so it may keep a session between them. */
export class Keeper extends DurableObject {
  call(url) {
    this.mcp ??= createClient({ url }).open();
    return this.mcp.callTool(ECHO);
  }
}

export default serve({
  callKeeper: ({ url }, { KEEPER }) => KEEPER.getByName("one").call(url),

  callAfterResponding({ url }, _, ctx) {
    ctx.waitUntil(createClient({ url }).session((mcp) => mcp.callTool(ECHO).then(() => mcp.callTool(ECHO))));
  },

  contexts: ({ url, sharing }) => observeContexts(url, sharing),

  /** With `stay`, this request lives on, and uses its session again after the borrower has. */
  async lend({ url, stay, busy }) {
    const mcp = createClient({ url }).open();
    await mcp.callTool(ECHO);
    if (busy) mcp.callTool({ name: "slow" });
    [lent, returned] = [mcp, false];
    if (!stay) return;
    while (!returned) await sleep(10);
    return mcp.callTool(ECHO).finally(() => mcp.close());
  },

  async borrow({ url }) {
    while (!lent) await sleep(10);
    const mcp = lent;
    const outcomes = await Promise.allSettled([mcp.callTool(ECHO), mcp.listen({ toolsListChanged: true }).ready]);
    [lent, returned] = [undefined, true];
    const own = await createClient({ url }).session((fresh) => fresh.callTool(ECHO));
    return { errors: outcomes.map(({ reason }) => reason), own };
  },

  async closeBorrowed() {
    await lent.close();
    lent = undefined;
  },
});
