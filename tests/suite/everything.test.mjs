// The reference server, over Streamable HTTP and over the HTTP+SSE transport of 2024-11-05.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { eventually } from "../support/wait.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const RESOURCE = "demo://resource/dynamic/text/1";
const allText = ({ content }) => content.map(({ text }) => text).join("\n");

/** HTTP+SSE posts to a URL of the server's choosing, so a header names the test. */
function setUp(name, options) {
  const server = watch(servers[name]);
  return { server, client: createClient({ url: servers[name], headers: { "x-test": server.id }, ...options }) };
}

for (const name of ["everything", "everythingSse"]) {
  async function withSession(body, options) {
    const { server, client } = setUp(name, options);
    await client.session(body);
    await server.idle();
  }

  test(`${name}: tools, with each kind of content and with progress`, () =>
    withSession(async (mcp) => {
      assert.match(textOf(await mcp.callTool(tool("get-sum", { a: 2, b: 3 }))), /is 5/);
      assert.ok((await mcp.listTools()).tools.some(({ outputSchema }) => outputSchema));
      const kinds = async (params) => (await mcp.callTool(params)).content.map(({ type }) => type);
      assert.ok((await kinds(tool("get-tiny-image"))).includes("image"));
      assert.ok((await kinds(tool("get-resource-links"))).includes("resource_link"));
      assert.ok((await kinds(tool("get-resource-reference"))).includes("resource"));
      const weather = await mcp.callTool(tool("get-structured-content", { location: "Chicago" }));
      assert.equal(typeof weather.structuredContent.temperature, "number");
      const steps = [];
      const onProgress = ({ progress }) => steps.push(progress);
      await mcp.callTool(tool("trigger-long-running-operation", { duration: 0.03, steps: 3 }), { onProgress });
      assert.deepEqual(steps, [1, 2, 3]);
    }));

  test(`${name}: resources, prompts and completion`, () =>
    withSession(async (mcp) => {
      const [{ uri }] = (await mcp.listResources()).resources;
      assert.equal((await mcp.readResource({ uri })).contents[0].uri, uri);
      assert.match((await mcp.listResourceTemplates()).resourceTemplates[0].uriTemplate, /\{resourceId\}/);
      assert.ok((await mcp.listPrompts()).prompts.some((prompt) => prompt.name === "completable-prompt"));
      const { completion } = await mcp.complete({
        ref: { type: "ref/prompt", name: "completable-prompt" },
        argument: { name: "name", value: "E" },
        context: { arguments: { department: "Sales" } },
      });
      assert.deepEqual(completion.values, ["Eve"]);
      const prompt = await mcp.getPrompt({
        name: "completable-prompt",
        arguments: { department: "Sales", name: "Eve" },
      });
      assert.match(prompt.messages[0].content.text, /Eve to the head of the Sales/);
    }));

  test(`${name}: elicitation, sampling and roots`, () =>
    withSession(
      async (mcp) => {
        const call = async (...params) => allText(await mcp.callTool(tool(...params)));
        assert.match(await call("trigger-elicitation-request"), /Kim[^]*dark and stormy night/);
        assert.match(await call("trigger-url-elicitation", { url: "https://pay.example/1" }), /decline/);
        assert.match(await call("trigger-sampling-request", { prompt: "A city?" }), /Oslo/);
        assert.match(await call("get-roots-list"), /file:\/\/\/project/);
      },
      {
        onElicit: ({ mode }) =>
          mode === "url" ? { action: "decline" } : { action: "accept", content: { name: "Kim" } },
        onSample: () => ({ role: "assistant", content: { type: "text", text: "Oslo" }, model: "small" }),
        onRoots: () => ({ roots: [{ uri: "file:///project" }] }),
      },
    ));

  test(`${name}: resource updates and log messages that belong to no call`, () => {
    const logs = [];
    return withSession(
      async (mcp) => {
        const changes = mcp.listen({ resourceSubscriptions: [RESOURCE] });
        await changes.ready;
        await mcp.callTool(tool("toggle-subscriber-updates"));
        const { value } = await changes[Symbol.asyncIterator]().next();
        assert.deepEqual([value.method, value.params.uri], ["notifications/resources/updated", RESOURCE]);
        await mcp.callTool(tool("toggle-subscriber-updates"));
        await eventually(() => logs.some((data) => data.includes(RESOURCE)));
      },
      { onLog: ({ data }) => logs.push(data) },
    );
  });
}

const SSE_SESSION = ["GET", "initialize", "notifications/initialized", "tools/call"];
const echo = async (mcp) => assert.equal(textOf(await mcp.callTool(tool("echo", { message: "hi" }))), "Echo: hi");

test("HTTP+SSE is found with no setting, and remembered", async () => {
  const { server, client } = setUp("everythingSse");
  await client.session(echo);
  assert.deepEqual((await server.sent()).slice(2), SSE_SESSION);
  await client.session(echo);
  assert.deepEqual(await server.sent(), SSE_SESSION);
  await server.idle();
});

test("transport pins HTTP+SSE, or rules it out", async () => {
  const { server, client } = setUp("everythingSse", { transport: "sse" });
  await client.session(echo);
  assert.deepEqual(await server.sent(), SSE_SESSION);
  const other = setUp("everythingSse", { transport: "streamable-http" });
  await assert.rejects(other.client.session(echo), { kind: "http", status: 404 });
  assert.equal(await other.server.count("GET"), 0);
});
