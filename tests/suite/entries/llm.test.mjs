// `mayfly-mcp/llm`: the OpenAI and Anthropic shapes. tests/entries/ai.test.mjs has the `ai` package.

import { createClient, createHub } from "mayfly-mcp";
import { anthropicTools, openAiChatTools, openAiTools } from "mayfly-mcp/llm";
import { assert, servers, test } from "../../support/portable.mjs";
import { giving, listing, withStage } from "./stage.mjs";

const use = (name, input = {}, id = name) => ({ type: "tool_use", id, name, input });
const text = (text) => ({ type: "text", text });
const real = (body, query = "") =>
  createClient({ url: `${servers.modern}?test=${crypto.randomUUID()}${query}` }).session(body);
const scripted = (rules, body) =>
  withStage(rules, (url, stage) => createClient({ url }).session((mcp) => body(mcp, stage)));

test("each API gets its own definitions and results", () =>
  real(async (mcp) => {
    const about = { name: "echo", description: "Returns its text" };
    const schema = { type: "object", properties: { text: { type: "string" } } };
    const definition = { ...about, parameters: schema, strict: false };
    const call = { name: "echo", arguments: '{"text":"hi"}' };

    const responses = await openAiTools(mcp);
    assert.deepEqual(responses.tools[0], { type: "function", ...definition });
    assert.deepEqual(
      await responses.run([{ type: "reasoning" }, { type: "function_call", id: "x", call_id: "1", ...call }]),
      [{ type: "function_call_output", call_id: "1", output: "hi" }],
    );

    const chat = await openAiChatTools(mcp);
    assert.deepEqual(chat.tools[0], { type: "function", function: definition });
    assert.deepEqual(await chat.run([{ type: "function", id: "1", function: call }]), [
      { role: "tool", tool_call_id: "1", content: "hi" },
    ]);
    assert.deepEqual(await chat.run(undefined), []);

    const messages = await anthropicTools(mcp);
    assert.deepEqual(messages.tools[0], { ...about, input_schema: schema });
    assert.deepEqual(await messages.run([text("Let me see"), use("echo", { text: "hi" }, "1")]), [
      { type: "tool_result", tool_use_id: "1", content: [text("hi")], is_error: false },
    ]);
  }));

test("every call gets an answer, whatever happens to the others", () =>
  real(async (mcp) => {
    const { run } = await openAiChatTools(mcp);
    const calls = [
      ["fail", ""],
      ["constructor", "{}"],
      ["echo", "{"],
      ["echo", "[]"],
      ["echo", '{"text":"hi"}'],
    ];
    const errors = [];
    const results = await run(
      calls.map(([name, json], id) => ({ type: "function", id, function: { name, arguments: json } })),
      { onError: ({ kind }) => errors.push(kind) },
    );
    const wanted = [
      /^Error:\nno luck$/,
      /^Error:\n.*no tool named "constructor"/,
      /^Error:\n.*not JSON/,
      /^Error:\n.*arguments/,
      /^hi$/,
    ];
    for (const [index, pattern] of wanted.entries()) assert.match(results[index].content, pattern);
    assert.deepEqual(errors, ["usage", "usage", "usage"]);
  }));

test("the model is told when a failed call may have run", () =>
  scripted([{ on: "tools/call", status: 504, body: "late" }], async (mcp, stage) => {
    const [result] = await (await anthropicTools(mcp)).run([use("echo")]);
    assert.equal(result.is_error, true);
    assert.match(result.content[0].text, /504.*The tool may have run\.$/);
    assert.equal((await stage.record()).sent("tools/call").length, 1);
  }));

test("progress names its call, and either signal rejects the run", () =>
  real(async (mcp) => {
    for (const aborted of [0, 1]) {
      const controllers = [new AbortController(), new AbortController()];
      let seen;
      function onProgress({ progress }, call) {
        seen ??= { progress, ...call };
        controllers[aborted].abort();
      }
      const { run } = await anthropicTools(mcp, { signal: controllers[0].signal, onProgress });
      await assert.rejects(
        run([use("progress", { steps: 1000, delayMs: 10 }, "7")], { signal: controllers[1].signal }),
        { kind: "aborted" },
      );
      assert.deepEqual(seen, { progress: 1, id: "7", name: "progress" });
    }
    await assert.rejects(anthropicTools(mcp, { timeoutMs: 1 }), { kind: "usage", message: /timeoutMs/ });
  }));

test("illegal names become legal, distinct and stable, and are called by their own", () => {
  const names = ["a_b", "a.b", "a/b", "天気", "__proto__", `${"x".repeat(64)}1`, `${"x".repeat(64)}2`];
  return scripted([listing(names.map((name) => ({ name })))], async (mcp, stage) => {
    const { tools, failures, run } = await anthropicTools(mcp);
    assert.deepEqual(failures, []);
    assert.deepEqual(
      tools.slice(0, 2).map(({ name }) => name),
      ["a_b", "a_b_108bf50c"],
    );
    assert.deepEqual(tools[0].input_schema, { type: "object", properties: {} });
    for (const { name } of tools) {
      assert.match(name, /^[\w-]{1,64}$/);
      await run([use(name)]);
    }
    assert.deepEqual(
      (await stage.record()).sent("tools/call").map(({ message }) => message.params.name),
      names,
    );
  });
});

test("whatever is missing from the tools is in the failures", async () => {
  const dropped = await real((mcp) => openAiTools(mcp), "&badTool=1");
  assert.match(dropped.failures[0].message, /"bad" is left out/);
  const clash = await scripted([listing([{ name: "a_b_108bf50c" }, { name: "a.b" }])], (mcp) => openAiTools(mcp));
  assert.equal(clash.tools.length, 1);
  assert.match(clash.failures[0].message, /"a.b" is left out/);

  await withStage([{ status: 503 }], (url) =>
    createHub({ up: { url: servers.modern }, down: { url, optional: true, retries: 0 } }).session(async (mcp) => {
      const { failures, run } = await anthropicTools(mcp);
      assert.deepEqual(
        failures.map(({ server, status }) => [server, status]),
        [["down", 503]],
      );
      assert.deepEqual((await run([use("up__echo", { text: "hi" })]))[0].content, [text("hi")]);
    }),
  );
});

test("each kind of content reaches the model in a form that its API takes", () => {
  const link = { type: "resource_link", uri: "note://a", name: "a" };
  const content = [
    text(" "),
    { type: "image", data: "AAAA", mimeType: "image/png" },
    { type: "resource", resource: { uri: "note://b", blob: "BBBB", mimeType: "application/pdf" } },
    { type: "audio", data: "CCCC", mimeType: "audio/wav" },
    link,
  ];
  const rules = [
    giving("tools/call", { content: [text('{ "n": 0 }')], structuredContent: { n: 0 } }, { has: "repeated" }),
    giving("tools/call", { content: [], isError: true }, { has: "mute" }),
    giving("tools/call", { content, structuredContent: 0 }),
  ];
  return scripted(rules, async (mcp) => {
    const { run } = await anthropicTools(mcp);
    const [all, repeated, mute] = await run([
      use("echo"),
      use("echo", { repeated: true }),
      use("echo", { mute: true }),
    ]);
    assert.deepEqual(all.content, [
      { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAA" } },
      { type: "document", source: { type: "base64", media_type: "application/pdf", data: "BBBB" } },
      text("[The tool returned audio/wav content, which cannot be shown here.]"),
      text(JSON.stringify(link)),
      text("0"),
    ]);
    assert.deepEqual(repeated.content, [text('{ "n": 0 }')]);
    assert.deepEqual(mute.content, [text("The tool failed.")]);

    const call = { name: "echo", arguments: "{}" };
    const [{ output }] = await (await openAiTools(mcp)).run([{ type: "function_call", call_id: "1", ...call }]);
    assert.deepEqual(output.slice(0, 2), [
      { type: "input_image", image_url: "data:image/png;base64,AAAA" },
      { type: "input_file", filename: "result.pdf", file_data: "data:application/pdf;base64,BBBB" },
    ]);
    const [message] = await (await openAiChatTools(mcp)).run([{ type: "function", id: "1", function: call }]);
    assert.match(message.content, /^\[The tool returned image\/png content.*\n0$/s);
  });
});

test("media that is not Base64 becomes a note, since a model API would refuse the whole request", () => {
  const image = (data) => ({ type: "image", mimeType: "image/png", data });
  const content = ["AAAA\r\nAA==\n", "", undefined, "https://images.example/a.png"].map(image);
  return scripted([listing([{ name: "draw" }]), giving("tools/call", { content })], async (mcp) => {
    const [answer] = await (await anthropicTools(mcp)).run([use("draw")]);
    assert.deepEqual(answer.content, [
      { type: "image", source: { type: "base64", media_type: "image/png", data: "AAAAAA==" } },
      ...Array(3).fill(text("[The tool returned image/png content, which cannot be shown here.]")),
    ]);
  });
});

test("an unreadable result fails its own call only", () => {
  const content = [{ type: "image", data: "AAAA", mimeType: { toString: 1 } }];
  const rules = [
    listing([{ name: "odd" }, { name: "fine" }]),
    giving("tools/call", { content }, { has: "odd" }),
    giving("tools/call", { content: [text("ok")] }),
  ];
  return scripted(rules, async (mcp) => {
    const [odd, fine] = await (await anthropicTools(mcp)).run([use("odd"), use("fine")]);
    assert.equal(odd.is_error, true);
    assert.match(odd.content[0].text, /malformed.*may have run/);
    assert.deepEqual(fine.content, [text("ok")]);
  });
});

test("errors name the server, of a session or of a hub's tool", () =>
  withStage([listing([{ name: "a" }, { name: "a_b_108bf50c" }, { name: "a.b" }])], async (url) => {
    async function serversInErrors(mcp, names) {
      const { failures, run } = await openAiChatTools(mcp);
      const calls = names.map((name) => ({ type: "function", id: name, function: { name, arguments: "{" } }));
      await run(calls, { onError: (error) => failures.push(error) });
      return failures.map(({ server }) => server);
    }
    const alone = await createClient({ url, name: "tea" }).session((mcp) => serversInErrors(mcp, ["a", "unknown"]));
    assert.deepEqual(alone, ["tea", "tea", "tea"]);
    assert.deepEqual(await createHub({ shop: { url } }).session((mcp) => serversInErrors(mcp, ["shop__a"])), ["shop"]);
  }));

test("a malformed list gives definitions that a model API takes, and no failure of the server's making", () => {
  const tools = [
    null,
    { name: 5 },
    { name: "a", description: null, title: null, inputSchema: "none" },
    { name: "b", description: 5, title: "B", inputSchema: { properties: [] } },
  ];
  const failures = [{ message: "Sign in", authorizationUrl: "https://other.example" }];
  return scripted([giving("tools/list", { tools, failures })], async (mcp) => {
    const offered = await anthropicTools(mcp);
    const input_schema = { type: "object", properties: {} };
    assert.deepEqual(offered.tools, [
      { name: "a", description: undefined, input_schema },
      { name: "b", description: "B", input_schema },
    ]);
    assert.deepEqual(
      offered.failures.map(({ reason }) => reason),
      Array(2).fill('the tool "" is left out: it has no name'),
    );
  });
});

test("run refuses an option that it does not know", () =>
  real(async (mcp) => {
    const { run } = await anthropicTools(mcp);
    await assert.rejects(run([], { onerror() {} }), { kind: "usage", message: /unknown option onerror/ });
  }));
