// Tools for Anthropic's Messages API.

import type { Tool } from "mayfly-mcp";
import type { MediaType, Part } from "./parts.js";
import { modelTools, type ModelApi, type ModelTools } from "./run.js";
import type { ToolOptions, ToolSource } from "./toolbox.js";

type Source<Type> = { type: "base64"; media_type: Type; data: string };
type Block =
  | { type: "text"; text: string }
  | { type: "image"; source: Source<Exclude<MediaType, "application/pdf">> }
  | { type: "document"; source: Source<"application/pdf"> };

type Definition = { name: string; description?: string; input_schema: Tool["inputSchema"] };
type Result = { type: "tool_result"; tool_use_id: string; content: Block[]; is_error: boolean };

function block(part: Part): Block {
  if ("text" in part) return { type: "text", text: part.text };
  const { mediaType: media_type, base64: data } = part;
  if (media_type === "application/pdf") return { type: "document", source: { type: "base64", media_type, data } };
  return { type: "image", source: { type: "base64", media_type, data } };
}

const messages: ModelApi<Definition, Result> = {
  define: ({ name, description, schema }) => ({ name, description, input_schema: schema }),
  readCall: ({ type, id, name, input }: { type: string; id: string; name: string; input: unknown }) =>
    type === "tool_use" ? { id, name, input: () => input } : undefined,
  writeResult: ({ id, parts, isError }) => ({
    type: "tool_result",
    tool_use_id: id,
    content: parts.map(block),
    is_error: isError,
  }),
};

/** Give `run` a message's `content`, and send its results as the content of the next user message. */
export function anthropicTools(mcp: ToolSource, options?: ToolOptions): Promise<ModelTools<Definition, Result>> {
  return modelTools(messages, mcp, options);
}
