// @modelcontextprotocol/client, negotiating automatically once and then reusing that verdict.

import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

export function create({ url, fetch }) {
  let prior;
  return {
    async session(body) {
      const client = new Client({ name: "bench", version: "1.0.0" }, { versionNegotiation: { mode: "auto" } });
      const transport = new StreamableHTTPClientTransport(new URL(url), { fetch });
      await client.connect(transport, { prior });
      prior ??=
        client.getProtocolEra() === "modern"
          ? { kind: "modern", discover: client.getDiscoverResult() }
          : { kind: "legacy" };
      try {
        return await body({
          call: (params, onprogress) => client.callTool(params, onprogress && { onprogress }),
          list: async () => (await client.listTools()).tools,
        });
      } finally {
        if (transport.sessionId) await transport.terminateSession();
        await client.close();
      }
    },
  };
}
