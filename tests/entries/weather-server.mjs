// A server made with @modelcontextprotocol/server 2.x, for both eras: what the docs and the entries' tests talk to.

import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { memorySkillFiles, SkillsExtension } from "@modelcontextprotocol/server/ext/skills";
import { z } from "zod";
import { say } from "../servers/catalog.mjs";
import { startFront } from "../servers/front.mjs";

export const PNG = "iVBORw0KGgo=";
export const MARKUP = '<img src="x" onerror="document.title = 1">';

const manifest = (name, description, rest) => `---\nname: ${name}\ndescription: ${description}\n${rest}`;
export const SKILL_FILES = {
  "packing/SKILL.md": manifest("packing", "Packs for the weather", "---\nRead [the list](lists/rain.md).\n"),
  "packing/lists/rain.md": "An umbrella",
  "packing/lists/Q&A på tur.md": "Blåbær 🫐",
  "packing/map.png": new Uint8Array([137, 80, 78, 71, 0, 255]),
  "sailing/SKILL.md":
    `\uFEFF${manifest("sailing", ">\n  Reads\n  the wind", 'since: 2026-01-01\nmetadata:\n  version: "1.0"\n---\nReef early.')}`.replaceAll(
      "\n",
      "\r\n",
    ),
  "skiing/SKILL.md": manifest("skiing", "Picks a wax", "---\nBlue.\n"),
};

const structured = (value) => ({ ...say(JSON.stringify(value)), structuredContent: value });

function createServer(skills) {
  const mcp = new McpServer({ name: "weather", version: "1.0.0" }, { extensions: [skills] });
  const inputSchema = z.object({ city: z.string() });
  const outputSchema = z.object({ city: z.string(), celsius: z.number(), issued: z.iso.datetime() });
  mcp.registerTool("forecast", { description: "Tomorrow's weather", inputSchema, outputSchema }, ({ city }) =>
    city === "Atlantis"
      ? { ...say("No such city"), isError: true }
      : structured({ city, celsius: 4, issued: "2027-01-01T06:00:00Z" }),
  );
  mcp.registerTool("radar.image", { description: `A map, as in ${MARKUP}`, inputSchema }, () => ({
    content: [{ type: "image", data: PNG, mimeType: "image/png" }],
    structuredContent: { zoom: 3 },
  }));
  mcp.registerTool("survey", { description: "Asks three stations" }, async ({ mcpReq }) => {
    const progressToken = mcpReq._meta?.progressToken;
    for (const progress of progressToken === undefined ? [] : [1, 2, 3])
      await mcpReq.notify({ method: "notifications/progress", params: { progressToken, progress, total: 3 } });
    return say("All clear");
  });
  mcp.registerResource("stations", "weather://stations", {}, ({ href }) => ({
    contents: [{ uri: href, text: "Oslo" }],
  }));
  mcp.registerPrompt("outlook", { argsSchema: inputSchema }, ({ city }) => ({
    messages: [{ role: "user", content: { type: "text", text: `What should I wear in ${city}?` } }],
  }));
  return mcp;
}

export async function start() {
  const skills = await SkillsExtension.load(memorySkillFiles(SKILL_FILES), { pageSize: 2, strict: true });
  const handler = createMcpHandler(() => createServer(skills), { legacy: "stateless" });
  const serve = toNodeHandler(handler);
  return startFront((request, response, message) => serve(request, response, message), { stop: () => handler.close() });
}
