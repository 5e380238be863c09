// The client that the official conformance suite runs. It uses the public API only, and holds no protocol logic.

import assert from "node:assert/strict";
import { createClient } from "mayfly-mcp";

const url = process.argv.at(-1);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const version = process.env.MCP_CONFORMANCE_PROTOCOL_VERSION;
const protocol = version && version !== "2026-07-28" ? version : "auto";

const listTools = (mcp) => mcp.listTools();

const callEveryTool = (args) => async (mcp) => {
  for (const { name } of (await mcp.listTools()).tools) await mcp.callTool({ name, arguments: args });
};

async function loadSkill(mcp) {
  const { listSkills, readSkill, readSkillFile } = await import("mayfly-mcp/skills");
  const [skill] = (await listSkills(mcp)).skills;
  await readSkill(mcp, skill);
  await readSkillFile(mcp, skill, "references/FORMS.md");
}

/** The suite lets a client end with any error here, so the driver itself asks for the right one. */
const refuseSkill = (mcp) => assert.rejects(loadSkill(mcp), { kind: "validation" });

const STEPS = {
  initialize: listTools,
  tools_call: callEveryTool({ a: 2, b: 3 }),
  "elicitation-sep1034-client-defaults": callEveryTool({}),
  "sse-retry": callEveryTool({}),
  "request-metadata": listTools,
  "http-invalid-tool-headers": callEveryTool({ region: "us-west1" }),
  "json-schema-ref-no-deref": listTools,

  async "sep-2322-client-request-state"(mcp) {
    const { tools } = await mcp.listTools();
    const call = (name) => mcp.callTool({ name, arguments: {} });
    whileAsked = () => call("test_mrtr_unrelated");
    for (const { name } of tools) await call(name);
  },

  async "http-standard-headers"(mcp) {
    await callEveryTool({})(mcp);
    for (const { uri } of (await mcp.listResources()).resources) await mcp.readResource({ uri });
    for (const { name } of (await mcp.listPrompts()).prompts) await mcp.getPrompt({ name });
  },

  async "http-custom-headers"(mcp) {
    await mcp.listTools();
    for (const params of context.toolCalls) await mcp.callTool(params);
  },

  async "json-schema-2020-12-preservation"(mcp) {
    const { inputSchema } = (await mcp.listTools()).tools.find(({ name }) => name === "json_schema_2020_12_tool");
    await mcp.callTool({ name: "json_schema_echo", arguments: { schema: inputSchema } });
  },

  "sep-2640-client-no-prefetch": async (mcp) => (await import("mayfly-mcp/skills")).listSkills(mcp),
  "sep-2640-client-verify-digest": refuseSkill,
  "sep-2640-client-verify-size": refuseSkill,
  "sep-2640-client-verify-frontmatter": refuseSkill,
};

/** What the user does elsewhere before answering a form. */
let whileAsked;

const handlers = {
  async onElicit() {
    await whileAsked?.();
    return { action: "accept", content: {} };
  },
  onSample: () => ({ role: "assistant", content: { type: "text", text: "Yes." }, model: "none" }),
  onRoots: () => ({ roots: [] }),
};

if (scenario?.startsWith("auth/")) {
  const { runAuthScenario } = await import("./auth.mjs");
  await runAuthScenario({ scenario, url, context, protocol });
} else {
  if (!STEPS[scenario]) throw new Error(`The driver has no steps for the scenario "${scenario}"`);
  const options = { url, protocol, ...handlers };
  // Only a validator would have a reason to follow a `$ref`.
  if (scenario === "json-schema-ref-no-deref") options.validator = (await import("mayfly-mcp/schema")).validator;
  await createClient(options).session(STEPS[scenario]);
}
