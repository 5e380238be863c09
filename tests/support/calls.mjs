// The calls that every scripted server answers, and what it answers with.

import { assert } from "./assert.mjs";

export const ECHO = { name: "echo", arguments: { n: 1 } };
export const RAN = [{ type: "text", text: "ran" }];

export const callEcho = (mcp) => mcp.callTool(ECHO);
export const listTools = (mcp) => mcp.listTools();
export const assertRan = (result) => assert.deepEqual(result.content, RAN);
