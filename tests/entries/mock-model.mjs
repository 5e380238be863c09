// The `ai` package's mock model, scripted to call tools in its first turn and to answer in its second.

import { simulateReadableStream } from "ai";
import { MockLanguageModelV4 } from "ai/test";

export const ANSWER = "Bring a coat.";
const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };

/** `calls` holds `[toolName, input]` pairs. */
export function mockModel(calls) {
  function turn({ prompt }) {
    const isAnswered = prompt.at(-1).role === "tool";
    const toolCalls = (isAnswered ? [] : calls).map(([toolName, input], index) => ({
      type: "tool-call",
      toolCallId: `call-${index}`,
      toolName,
      input: JSON.stringify(input),
    }));
    return { isAnswered, toolCalls, finishReason: { unified: isAnswered ? "stop" : "tool-calls" } };
  }
  return new MockLanguageModelV4({
    async doGenerate(options) {
      const { isAnswered, toolCalls, finishReason } = turn(options);
      return { content: isAnswered ? [{ type: "text", text: ANSWER }] : toolCalls, finishReason, usage, warnings: [] };
    },
    async doStream(options) {
      const { isAnswered, toolCalls, finishReason } = turn(options);
      const text = ["start", "delta", "end"].map((step) => ({ type: `text-${step}`, id: "text", delta: ANSWER }));
      const chunks = [...(isAnswered ? text : toolCalls), { type: "finish", finishReason, usage }];
      return { stream: simulateReadableStream({ chunks, initialDelayInMs: 20 }) };
    },
  });
}
