// Sends errors across Workers RPC and a Durable Object call, thrown and returned.

import { DurableObject, WorkerEntrypoint } from "cloudflare:workers";
import { McpError } from "mayfly-mcp";
import { essentials, MAKERS } from "../suite/faults/every-kind.mjs";
import { serve } from "./routes.mjs";

const failing = (Base) =>
  class extends Base {
    async thrown(label) {
      throw await MAKERS[label]();
    }
    returned(label) {
      return MAKERS[label]();
    }
    async asJson(label) {
      return (await MAKERS[label]()).toJSON();
    }
  };
export const Service = failing(WorkerEntrypoint);
export const Durable = failing(DurableObject);

export default serve({
  async cross({ boundary, how, label }, { SERVICE, DURABLE }) {
    const stub = boundary === "RPC" ? SERVICE : DURABLE.get(DURABLE.idFromName("one"));
    const carried = await stub[how](label).catch((error) => error);
    return { essentials: essentials(carried), data: McpError.from(carried).data };
  },
});
