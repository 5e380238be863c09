// Scripts the fault server to give fixed results, as a 2026 server.

import { openStage } from "../../servers/fault-control.mjs";
import { servers } from "../../support/portable.mjs";

/** The rule that answers the method `on` with `result`. */
export const giving = (on, result, conditions) => ({
  on,
  result: { resultType: "complete", ...result },
  ...conditions,
});

export const listing = (tools) =>
  giving("tools/list", { tools: tools.map((tool) => ({ inputSchema: { type: "object" }, ...tool })) });

export async function withStage(rules, body) {
  const stage = await openStage(servers.fault, { rules });
  try {
    return await body(stage.url, stage);
  } finally {
    await stage.close();
  }
}
