// Stand-ins for the model APIs, for their real SDKs to talk to. Each asks for the forecast, and answers once it has it.

import { ANSWER } from "../entries/mock-model.mjs";

const [id, name, input] = ["call-1", "forecast", { city: "Oslo" }];
const call = { name, arguments: JSON.stringify(input) };

const REPLIES = {
  "https://api.openai.com/v1/responses": (isAnswered) => ({
    object: "response",
    output: [
      isAnswered
        ? { type: "message", role: "assistant", content: [{ type: "output_text", text: ANSWER }] }
        : { type: "function_call", call_id: id, ...call },
    ],
  }),
  "https://api.openai.com/v1/chat/completions": (isAnswered) => ({
    choices: [
      {
        message: {
          role: "assistant",
          ...(isAnswered ? { content: ANSWER } : { tool_calls: [{ type: "function", id, function: call }] }),
        },
      },
    ],
  }),
  "https://api.anthropic.com/v1/messages": (isAnswered) => ({
    role: "assistant",
    content: [isAnswered ? { type: "text", text: ANSWER } : { type: "tool_use", id, name, input }],
  }),
};

/** Nothing, if `url` is not a model API's. */
export function modelReply(url, body) {
  if (!Object.hasOwn(REPLIES, url)) return undefined;
  const { tools, input, messages } = JSON.parse(body);
  const history = JSON.stringify(input ?? messages);
  const isAnswered = history.includes("celsius");
  if (!JSON.stringify(tools).includes(name) || (history.includes(id) && !isAnswered))
    return Response.json({ error: { message: "The forecast tool or its result is missing" } }, { status: 400 });
  return Response.json(REPLIES[url](isAnswered));
}
