// A small MCP server, made with the official server SDK, for the example Worker to call.

import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const STEPS = ["Boiling water", "Steeping", "Pouring"];
const say = (text) => ({ content: [{ type: "text", text }] });

function createTeaHouse() {
  const server = new McpServer({ name: "tea-house", version: "1.0.0" });
  server.registerTool("menu", { description: "Lists the teas" }, () => say("assam, oolong, sencha"));
  server.registerTool(
    "brew",
    { description: "Brews a tea, and reports each step", inputSchema: z.object({ tea: z.string() }) },
    async ({ tea }, { mcpReq }) => {
      const progressToken = mcpReq._meta?.progressToken;
      for (const [index, message] of STEPS.entries()) {
        const params = { progressToken, progress: index + 1, total: STEPS.length, message };
        if (progressToken !== undefined) await mcpReq.notify({ method: "notifications/progress", params });
        await sleep(300);
      }
      return say(`Your ${tea} is ready.`);
    },
  );
  return server;
}

export async function startDemoServer() {
  const server = createServer(toNodeHandler(createMcpHandler(createTeaHouse)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
