// This package. Every file here exports the same `create`: what it returns is kept for the life of an isolate.

import { createClient } from "mayfly-mcp";

export function create({ url, fetch }) {
  const client = createClient({ url, fetch });
  return {
    session: (body) =>
      client.session((mcp) =>
        body({
          call: (params, onProgress) => mcp.callTool(params, onProgress && { onProgress }),
          list: async () => (await mcp.listTools()).tools,
        }),
      ),
  };
}
