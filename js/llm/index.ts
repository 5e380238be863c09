// `mayfly-mcp/llm`: a session's or a hub's tools, in the shapes that model libraries take. It depends on none of them.

export { aiTools, type AiTool } from "./ai.js";
export { anthropicTools } from "./anthropic.js";
export { openAiChatTools, openAiTools } from "./openai.js";
export type { ModelTools, RunOptions } from "./run.js";
export type { ToolOptions, ToolSource } from "./toolbox.js";
