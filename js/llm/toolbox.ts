// Lists the tools of a session or a hub under names that every model API accepts, and calls them by those names.

import { McpError } from "mayfly-mcp";
import type { CallOptions, CallToolResult, HubSession, ListToolsResult, Progress, Session, Tool } from "mayfly-mcp";

export type ToolSource = Pick<Session, "listTools" | "callTool"> | Pick<HubSession, "listTools" | "callTool">;

/** These apply to the list, and to every call. */
export interface ToolOptions extends Pick<CallOptions, "signal" | "timeout" | "maxTotalTimeout" | "_meta"> {
  /** `call` has the model's own id and name for the call. */
  onProgress?(progress: Progress, call: { id: string; name: string }): unknown;
}

export interface OfferedTool {
  name: string;
  description: string | undefined;
  schema: Tool["inputSchema"];
  call(id: string, input: unknown, signal?: AbortSignal): Promise<CallToolResult>;
}

/** OpenAI's rule, and within Anthropic's. `__proto__` would not survive as a key. */
const LEGAL_NAME = /^(?!__proto__$)[\w-]{1,64}$/;

/** A changed name ends in the FNV-1a hash of the old one, so it never depends on the other tools. */
function legalName(name: string): string {
  if (LEGAL_NAME.test(name)) return name;
  let hash = 0x811c9dc5;
  for (const byte of new TextEncoder().encode(name)) hash = Math.imul(hash ^ byte, 0x01000193);
  return `${name.slice(0, 55).replace(/[^\w-]/g, "_")}_${(hash >>> 0).toString(16).padStart(8, "0")}`;
}

const leftOut = (name: string, why: string) =>
  new McpError({
    kind: "protocol",
    method: "tools/list",
    reason: `the tool ${JSON.stringify(name)} is left out: ${why}`,
  });

export async function offerTools(mcp: ToolSource, { onProgress, ...options }: ToolOptions = {}) {
  const listed: ListToolsResult & { failures?: McpError[] } = await mcp.listTools(options);
  const failures = listed.failures ?? listed.dropped?.map(({ name, reason }) => leftOut(name, reason)) ?? [];
  const offered = new Map<string, OfferedTool>();
  for (const tool of listed.tools) {
    const name = legalName(tool.name);
    if (offered.has(name)) {
      failures.push(leftOut(tool.name, "an earlier tool has its name"));
      continue;
    }
    offered.set(name, {
      name,
      description: tool.description ?? tool.title,
      // OpenAI refuses a whole request over one schema with no `properties`.
      schema: { ...tool.inputSchema, type: "object", properties: tool.inputSchema?.properties ?? {} },
      call: (id, input, signal) =>
        mcp.callTool(
          { name: tool.name, arguments: input as object },
          {
            ...options,
            signal: signal && options.signal ? AbortSignal.any([signal, options.signal]) : (signal ?? options.signal),
            onProgress: onProgress && ((progress) => onProgress(progress, { id, name })),
          },
        ),
    });
  }
  return { offered, failures };
}
