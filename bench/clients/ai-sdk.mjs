// @ai-sdk/mcp. It has no progress callback, and leaves pages to its caller.

import { createMCPClient } from "@ai-sdk/mcp";

async function listEveryPage(client) {
  const tools = [];
  let cursor;
  do {
    const page = await client.listTools(cursor && { params: { cursor } });
    tools.push(...page.tools);
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

export function create({ url, fetch }) {
  return {
    async session(body) {
      // The one setting that is not the default: workerd refuses `redirect: "error"`.
      const client = await createMCPClient({ transport: { type: "http", url, fetch, redirect: "follow" } });
      try {
        return await body({ call: (params) => client.callTool(params), list: () => listEveryPage(client) });
      } finally {
        await client.close();
      }
    },
  };
}
