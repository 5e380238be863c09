// Lists a server's tools, or calls one. MCP_TOKEN, if set, is sent as a bearer token.
//   node mcp.mjs URL [TOOL [JSON]]
//   deno run --allow-net --allow-env=MCP_TOKEN mcp.mjs URL [TOOL [JSON]]

import process from "node:process";
import { createClient } from "mayfly-mcp";

const [url, name, json = "{}"] = process.argv.slice(2);

/** A server's text must not steer the terminal. */
const plain = (text) => text.replace(/[^\P{Cc}\n\t]/gu, "\uFFFD");

async function list(mcp) {
  const { tools } = await mcp.listTools();
  for (const tool of tools) console.log(plain(`${tool.name}\t${tool.description ?? ""}`));
}

async function call(mcp) {
  const onProgress = ({ progress, total }) => console.error(plain(`${progress} of ${total ?? "?"}`));
  const result = await mcp.callTool({ name, arguments: JSON.parse(json) }, { onProgress });
  for (const part of result.content) console.log(plain(part.type === "text" ? part.text : `[${part.type}]`));
  if (result.isError) process.exitCode = 1;
}

try {
  if (!url) throw new Error("Usage: mcp.mjs URL [TOOL [JSON]]");
  await createClient({ url, auth: process.env.MCP_TOKEN }).session(name ? call : list);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
