// Never run: types.test.mjs compiles it, to show that the entries fit the real SDKs with no cast.

import type Anthropic from "@anthropic-ai/sdk";
import { generateText, streamText, type LanguageModel, type ToolSet } from "ai";
import { createClient, createHub, type HubSession, type Session } from "mayfly-mcp";
import { readServers } from "mayfly-mcp/config";
import { aiTools, anthropicTools, openAiChatTools, openAiTools } from "mayfly-mcp/llm";
import { validator } from "mayfly-mcp/schema";
import type OpenAI from "openai";

export async function withAi(mcp: Session | HubSession, model: LanguageModel, own: ToolSet) {
  const { tools } = await aiTools(mcp);
  await generateText({ model, tools, prompt: "" });
  streamText({ model, tools: { ...own, ...tools }, prompt: "" });
  // @ts-expect-error -- if this compiles, the types here are `any` and prove nothing
  await generateText({ model, tools: (await openAiTools(mcp)).tools, prompt: "" });
}

export async function withResponses(mcp: HubSession, openai: OpenAI) {
  const { tools, run } = await openAiTools(mcp);
  const response = await openai.responses.create({ model: "", tools, input: "" });
  await openai.responses.create({ model: "", tools, input: await run(response.output) });
  // @ts-expect-error -- another API's results
  await openai.chat.completions.create({ model: "", messages: await run(response.output) });
}

export async function withChat(mcp: Session, openai: OpenAI) {
  const { tools, run } = await openAiChatTools(mcp);
  const { choices } = await openai.chat.completions.create({ model: "", tools, messages: [] });
  await openai.chat.completions.create({ model: "", tools, messages: await run(choices[0]?.message.tool_calls) });
}

export async function withAnthropic(mcp: Session, anthropic: Anthropic) {
  const { tools, run } = await anthropicTools(mcp);
  const settings = { model: "", max_tokens: 1, tools };
  const { content } = await anthropic.messages.create({ ...settings, messages: [] });
  await anthropic.messages.create({ ...settings, messages: [{ role: "user", content: await run(content) }] });
  // @ts-expect-error -- another API's definitions
  await anthropic.messages.create({ ...settings, messages: [], tools: (await openAiChatTools(mcp)).tools });
}

interface WorkerEnv {
  TOKEN: string;
}
export const hubFrom = (text: string, env: WorkerEnv) => createHub(readServers(text, env));
export const validating = createClient({ url: "https://weather.example/mcp", validator });
