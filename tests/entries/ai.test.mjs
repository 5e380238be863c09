// `aiTools` with the real `ai` package, its mock model and real servers.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import { createTextStreamResponse, generateText, isStepCount, streamText, toTextStream } from "ai";
import { createClient, createHub } from "mayfly-mcp";
import { aiTools } from "mayfly-mcp/llm";
import { startServers } from "../servers/all.mjs";
import { eventually } from "../support/wait.mjs";
import { ANSWER, mockModel } from "./mock-model.mjs";
import { PNG, start } from "./weather-server.mjs";

const [weather, { urls, close }] = await Promise.all([start(), startServers(["stateful"])]);
after(() => Promise.all([weather.close(), close()]));

const settings = { prompt: "What now?", stopWhen: isStepCount(2) };
const outputsIn = ({ prompt }) => prompt.at(-1).content.map(({ output }) => JSON.parse(JSON.stringify(output)));

test("generateText: schemas go out intact, and results, images and errors come back", () =>
  createClient({ url: weather.url }).session(async (mcp) => {
    const { tools } = await aiTools(mcp);
    const model = mockModel([
      ["forecast", { city: "Oslo" }],
      ["radar_image_9fd819b4", { city: "Oslo" }],
      ["forecast", { city: "Atlantis" }],
    ]);
    const { text, steps } = await generateText({ model, tools, ...settings });
    assert.equal(text, ANSWER);

    const [first, second] = model.doGenerateCalls;
    assert.deepEqual(first.tools[0].inputSchema, (await mcp.listTools()).tools[0].inputSchema);
    assert.equal(first.tools[0].description, "Tomorrow's weather");
    const [forecast, radar, failed] = outputsIn(second);
    assert.deepEqual(forecast, { type: "text", value: '{"city":"Oslo","celsius":4,"issued":"2027-01-01T06:00:00Z"}' });
    assert.deepEqual(radar.value, [
      { type: "file", mediaType: "image/png", data: { type: "data", data: PNG } },
      { type: "text", text: '{"zoom":3}' },
    ]);
    assert.equal(failed.type, "error-text");
    assert.match(failed.value, /No such city/);
    assert.deepEqual(steps[0].toolResults[1].output.structuredContent, { zoom: 3 });
    assert.equal(steps[0].content.find(({ type }) => type === "tool-error").error.cause.isError, true);
  }));

test("streamText: a hub's tools run after `respond` has returned", async () => {
  const model = mockModel([
    ["old__echo", { text: "hi" }],
    ["weather__survey", {}],
  ]);
  const progress = [];
  const hub = createHub({ weather: { url: weather.url }, old: { url: urls.stateful } });
  const response = await hub.respond(async (mcp) => {
    const { tools } = await aiTools(mcp, { onProgress: (step, { id }) => progress.push(`${id} ${step.progress}`) });
    const { stream } = streamText({ model, tools, ...settings });
    return createTextStreamResponse({ stream: toTextStream({ stream }) });
  });
  assert.deepEqual(progress, []);
  assert.equal(await response.text(), ANSWER);
  assert.deepEqual(
    outputsIn(model.doStreamCalls[1]).map(({ value }) => value),
    ["hi", "All clear"],
  );
  assert.deepEqual(progress, ["call-1 1", "call-1 2", "call-1 3"]);
});

test("an abort reaches the server while the session is still open", () =>
  createClient({ url: `${urls.stateful}?test=abort` }).session(async (mcp) => {
    const noted = (note) =>
      eventually(async () =>
        (await (await fetch(new URL("/log?test=abort", urls.stateful))).json()).notes.includes(note),
      );
    const controller = new AbortController();
    const { tools } = await aiTools(mcp);
    const generating = generateText({
      model: mockModel([["wait", {}]]),
      tools,
      abortSignal: controller.signal,
      ...settings,
    });
    await noted("started");
    controller.abort();
    await Promise.all([noted("cancelled"), assert.rejects(generating)]);
  }));
