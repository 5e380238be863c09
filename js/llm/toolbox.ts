// Lists the tools of a session or a hub under names that every model API accepts, and calls them by those names.

import { McpError } from "mayfly-mcp";
import type {
  CallOptions,
  CallToolResult,
  HubSession,
  HubTool,
  ListToolsResult,
  Progress,
  Session,
  Tool,
} from "mayfly-mcp";
import { isObject, serverOf } from "../shape.js";

export type ToolSource = Pick<Session, "listTools" | "callTool"> | Pick<HubSession, "listTools" | "callTool">;

/** These apply to the list, and to every call. */
export interface ToolOptions extends Pick<CallOptions, "signal" | "timeout" | "maxTotalTimeout" | "_meta"> {
  /** `call` has the model's own id and name for the call. */
  onProgress?(progress: Progress, call: { id: string; name: string }): unknown;
}

export interface OfferedTool {
  name: string;
  server: string | undefined;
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

function leftOut(server: string | undefined, name: string, why: string) {
  const reason = `the tool ${JSON.stringify(name)} is left out: ${why}`;
  return new McpError({ kind: "protocol", server, method: "tools/list", reason });
}

/** OpenAI refuses a whole request over one schema with no `properties`. */
function objectSchema(given: unknown): Tool["inputSchema"] {
  const schema = isObject(given) ? given : {};
  return { ...schema, type: "object", properties: isObject(schema.properties) ? schema.properties : {} };
}

const isText = (value: unknown) => typeof value === "string";

export async function offerTools(mcp: ToolSource, { onProgress, ...options }: ToolOptions = {}) {
  const listed: ListToolsResult & { failures?: unknown } = await mcp.listTools(options);
  // A hub has failures. A session's list is the server's own object, which may have a member of that name too.
  const failures = [listed.failures].flat().filter((failure) => failure instanceof McpError);
  for (const { name, reason } of listed.dropped ?? []) failures.push(leftOut(serverOf(mcp), name, reason));
  const offered = new Map<string, OfferedTool>();
  for (const tool of listed.tools) {
    const server = serverOf(mcp) ?? ("server" in mcp ? (tool as HubTool).server : undefined);
    if (!isText(tool?.name)) {
      failures.push(leftOut(server, "", "it has no name"));
      continue;
    }
    const name = legalName(tool.name);
    if (offered.has(name)) {
      failures.push(leftOut(server, tool.name, "an earlier tool has its name"));
      continue;
    }
    offered.set(name, {
      name,
      server,
      // A model API refuses a whole request over one that is null.
      description: [tool.description, tool.title].find(isText),
      schema: objectSchema(tool.inputSchema),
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
