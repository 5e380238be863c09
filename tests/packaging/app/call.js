// What every bundler's app does: it uses each entry of the package, and calls a real server.

import { createClient } from "mayfly-mcp";
import { readServers } from "mayfly-mcp/config";
import * as llm from "mayfly-mcp/llm";
import * as oauth from "mayfly-mcp/oauth";
import { validator } from "mayfly-mcp/schema";
import * as skills from "mayfly-mcp/skills";

export async function call(url) {
  if ([llm, oauth, skills].some((entry) => Object.values(entry).length === 0)) throw new Error("An entry is empty");
  const { real } = readServers(JSON.stringify({ mcpServers: { real: { url } } }), {});
  const echo = (mcp) => mcp.callTool({ name: "echo", arguments: { text: "it works" } });
  return (await createClient({ ...real, validator }).session(echo)).content[0].text;
}

export const answer = async (request) => new Response(await call(new URL(request.url).searchParams.get("server")));
