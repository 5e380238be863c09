// Tools for OpenAI's Responses and Chat Completions APIs.

import type { JsonSchema } from "mayfly-mcp";
import { isAllText, textOf, type Part } from "./parts.js";
import { modelTools, type Answer, type ModelApi, type ModelCall, type ModelTools } from "./run.js";
import type { OfferedTool, ToolOptions, ToolSource } from "./toolbox.js";

interface FunctionDefinition {
  name: string;
  description?: string;
  parameters: JsonSchema;
  strict: false;
}

interface FunctionCall {
  name: string;
  arguments: string;
}

type OutputPart =
  | { type: "input_text"; text: string }
  | { type: "input_image"; image_url: string }
  | { type: "input_file"; filename: string; file_data: string };

type ResponsesTool = FunctionDefinition & { type: "function" };
type ResponsesResult = { type: "function_call_output"; call_id: string; output: string | OutputPart[] };
type ChatTool = { type: "function"; function: FunctionDefinition };
type ChatResult = { role: "tool"; tool_call_id: string; content: string };

/** Strict mode takes only a subset of JSON Schema, which servers do not keep to. */
function definition({ name, description, schema }: OfferedTool): FunctionDefinition {
  return { name, description, parameters: schema, strict: false };
}

function modelCall(id: string, call: FunctionCall): ModelCall {
  return { id, name: call.name, input: (): unknown => JSON.parse(call.arguments || "{}") };
}

/** Neither API has a flag for a failed call. */
const marked = ({ parts, isError }: Answer): Part[] => (isError ? [{ text: "Error:" }, ...parts] : parts);

function outputPart(part: Part): OutputPart {
  if ("text" in part) return { type: "input_text", text: part.text };
  const url = `data:${part.mediaType};base64,${part.base64}`;
  if (part.mediaType === "application/pdf") return { type: "input_file", filename: "result.pdf", file_data: url };
  return { type: "input_image", image_url: url };
}

const responses: ModelApi<ResponsesTool, ResponsesResult> = {
  define: (tool) => ({ type: "function", ...definition(tool) }),
  readCall: (item: FunctionCall & { type: string; call_id: string }) =>
    item.type === "function_call" ? modelCall(item.call_id, item) : undefined,
  writeResult(answer) {
    const parts = marked(answer);
    const output = isAllText(parts) ? textOf(parts) : parts.map(outputPart);
    return { type: "function_call_output", call_id: answer.id, output };
  },
};

const chat: ModelApi<ChatTool, ChatResult> = {
  define: (tool) => ({ type: "function", function: definition(tool) }),
  readCall: (item: { type: string; id: string; function: FunctionCall }) =>
    item.type === "function" ? modelCall(item.id, item.function) : undefined,
  writeResult: (answer) => ({ role: "tool", tool_call_id: answer.id, content: textOf(marked(answer)) }),
};

/** For the Responses API. Give `run` a response's `output`, and add its results to the next `input`. */
export function openAiTools(
  mcp: ToolSource,
  options?: ToolOptions,
): Promise<ModelTools<ResponsesTool, ResponsesResult>> {
  return modelTools(responses, mcp, options);
}

/** For Chat Completions, whose tool messages hold only text. Give `run` a message's `tool_calls`. */
export function openAiChatTools(mcp: ToolSource, options?: ToolOptions): Promise<ModelTools<ChatTool, ChatResult>> {
  return modelTools(chat, mcp, options);
}
