// Three module-scope clients, each listing tools under the token of whichever request is asking.

import { env } from "cloudflare:workers";
import { createClient } from "mayfly-mcp";
import { serve } from "./routes.mjs";

const clients = env.URLS.map((url) => createClient({ url }));
const toolNames = async (mcp) => (await mcp.listTools()).tools.map(({ name }) => name);

export default serve({
  tools({ token, cleanUp }, _, ctx) {
    const options = { auth: token, ctx: cleanUp === "later" ? ctx : undefined };
    return Promise.all(clients.map((client) => client.session(toolNames, options)));
  },
});
