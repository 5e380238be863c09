// Tools for the `ai` package.

import type { CallToolResult, McpError } from "mayfly-mcp";
import { isAllText, partsOf, textOf } from "./parts.js";
import { offerTools, type OfferedTool, type ToolOptions, type ToolSource } from "./toolbox.js";

type AiPart =
  { type: "text"; text: string } | { type: "file"; mediaType: string; data: { type: "data"; data: string } };

/** Fits `ai`'s `Tool`. */
export interface AiTool {
  type: "dynamic";
  description?: string;
  inputSchema: { "~standard": { version: 1; vendor: string; validate(value: unknown): { value: unknown } } };
  /** Resolves to the server's whole result. For `isError`, throws an `Error` whose `cause` is that result. */
  execute(input: unknown, options: { toolCallId: string; abortSignal?: AbortSignal }): Promise<CallToolResult>;
  toModelOutput(options: { output: unknown }): { type: "text"; value: string } | { type: "content"; value: AiPart[] };
}

function toModelOutput({ output }: { output: unknown }): ReturnType<AiTool["toModelOutput"]> {
  const parts = partsOf(output as CallToolResult);
  if (isAllText(parts)) return { type: "text", value: textOf(parts) };
  const value = parts.map((part): AiPart =>
    "text" in part
      ? { type: "text", text: part.text }
      : { type: "file", mediaType: part.mediaType, data: { type: "data", data: part.base64 } },
  );
  return { type: "content", value };
}

function aiTool({ description, schema, call }: OfferedTool): AiTool {
  // `ai` reads the marked form first and passes the schema on intact. Its type for that form has a private symbol,
  // so the object is a Standard Schema too. Neither form checks anything: that is for the server.
  const inputSchema = {
    [Symbol.for("vercel.ai.schema")]: true,
    jsonSchema: schema,
    validate: undefined,
    "~standard": { version: 1 as const, vendor: "mayfly-mcp", validate: (value: unknown) => ({ value }) },
  };
  return {
    type: "dynamic",
    description,
    inputSchema,
    toModelOutput,
    async execute(input, { toolCallId, abortSignal }) {
      const result = await call(toolCallId, input, abortSignal);
      if (result.isError) throw new Error(textOf(partsOf(result)), { cause: result });
      return result;
    },
  };
}

/**
 * Lists the tools for `generateText` and `streamText`. They work while the session lives, so use `respond` with
 * `streamText`. `failures` says which optional servers and which tools are missing from `tools`.
 */
export async function aiTools(
  mcp: ToolSource,
  options?: ToolOptions,
): Promise<{ tools: Record<string, AiTool>; failures: McpError[] }> {
  const { offered, failures } = await offerTools(mcp, options);
  return { tools: Object.fromEntries(Array.from(offered, ([name, tool]) => [name, aiTool(tool)])), failures };
}
