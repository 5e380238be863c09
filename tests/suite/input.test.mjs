// Elicitation, sampling, roots and logs: the same handlers for 2026 input rounds and for older servers' requests.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { FILLED } from "../support/protocol.mjs";
import { declare, WAITS } from "../support/table.mjs";
import { eventually, never, SHORT_MS, sleep } from "../support/wait.mjs";
import { textOf, tool, watch } from "../support/watch.mjs";

const SAMPLE = { role: "assistant", content: { type: "text", text: "Oslo" }, model: "small" };
const ROOTS = { roots: [{ uri: "file:///project", name: "project" }] };
const WITH_DEFAULTS = { action: "accept", content: { name: "Kim", seats: 2 } };

const question = (...questions) => tool("ask", { questions });
const answersIn = (result) => JSON.parse(textOf(result));
const throughJson = (value) => JSON.parse(JSON.stringify(value));

for (const name of ["modern", "stateful"]) {
  const withSession = (options, body, url = servers[name]) =>
    createClient({ url, name: "travel" }).session(body, options);

  test(`${name}: a form, a URL, a sample and roots are asked for in one call`, async () => {
    const server = watch(servers[name]);
    const asked = [];
    const noting = (answer) => (params, context) => {
      asked.push([context.server, params.url ?? params.message ?? params.maxTokens]);
      return params.mode === "url" ? { action: "accept" } : answer;
    };
    const handlers = { onElicit: noting(FILLED), onSample: noting(SAMPLE), onRoots: noting(ROOTS) };
    const call = (mcp) => mcp.callTool(question("form", "url", "sample", "roots"));
    const result = await withSession(handlers, call, server.url);
    assert.deepEqual(answersIn(result), [WITH_DEFAULTS, { action: "accept" }, SAMPLE, ROOTS]);
    assert.deepEqual(asked, [
      ["travel", "Who is travelling?"],
      ["travel", "https://pay.example/1"],
      ["travel", 10],
      ["travel", undefined],
    ]);
    assert.deepEqual((await server.log()).notes, ["answered"]);
    await server.idle();
  });

  test(`${name}: a declined form gets no defaults`, async () => {
    const result = await withSession({ onElicit: () => ({ action: "decline" }) }, (mcp) =>
      mcp.callTool(question("form")),
    );
    assert.deepEqual(answersIn(result), [{ action: "decline" }]);
  });

  test(`${name}: a prompt and a resource can ask too`, () =>
    withSession({ onElicit: () => FILLED }, async (mcp) => {
      assert.equal((await mcp.getPrompt({ name: "interview" })).messages[0].content.text, "interview Kim");
      assert.equal((await mcp.readResource({ uri: "note://locked" })).contents[0].text, "Kim");
    }));

  test(`${name}: only the given handlers are declared`, async () => {
    const server = watch(servers[name]);
    await withSession({ onRoots: () => ROOTS }, (mcp) => mcp.listTools(), server.url);
    const { params } = (await server.requests(name === "modern" ? "tools/list" : "initialize"))[0].message;
    const declared = params.capabilities ?? params._meta["io.modelcontextprotocol/clientCapabilities"];
    assert.deepEqual(
      ["elicitation", "sampling", "roots"].filter((each) => each in declared),
      ["roots"],
    );
  });

  declare(
    `${name}: time in a handler is not the server's idle time`,
    () =>
      withSession({ onElicit: () => sleep(SHORT_MS + 200).then(() => FILLED) }, async (mcp) => {
        await mcp.discover();
        assert.deepEqual(answersIn(await mcp.callTool(question("form"), { timeout: SHORT_MS })), [WITH_DEFAULTS]);
      }),
    WAITS,
  );

  test(`${name}: a handler that throws fails its own call as callback`, () => {
    const onElicit = () => Promise.reject(new RangeError("no screen"));
    return withSession({ onElicit }, async (mcp) => {
      const error = await assert.rejects(mcp.callTool(question("form")), { kind: "callback" });
      assert.equal(error.cause.message, "no screen");
      assert.equal(textOf(await mcp.callTool(tool("echo", { text: "next" }))), "next");
    });
  });

  test(`${name}: a handler's signal fires when its call is aborted`, async () => {
    const controller = new AbortController();
    let given;
    function onElicit(_, { signal }) {
      given = signal;
      controller.abort();
      return never();
    }
    await withSession({ onElicit }, async (mcp) => {
      await assert.rejects(mcp.callTool(question("form"), { signal: controller.signal }), { kind: "aborted" });
      await eventually(() => given.aborted);
    });
  });

  test(`${name}: log messages arrive from logLevel up`, async () => {
    const levelsAt = async (logLevel) => {
      const seen = [];
      const onLog = ({ level, data }, { server }) => seen.push(`${server} ${level} ${data}`);
      await withSession({ logLevel, onLog }, (mcp) => mcp.callTool(tool("log")));
      return seen;
    };
    assert.deepEqual(await levelsAt(undefined), ["travel info at info", "travel error at error"]);
    assert.deepEqual(await levelsAt("error"), ["travel error at error"]);
    assert.equal((await levelsAt("debug")).length, 3);
  });
}

test("deferred input is plain data that another client goes on with, round by round", async () => {
  const server = watch(servers.modern);
  const later = (body) => createClient({ url: server.url }).session(body);
  const deferred = async (body) => throughJson((await assert.rejects(later(body), { kind: "input" })).pending);
  const options = { deferInput: true };

  const first = await deferred((mcp) => mcp.callTool(question("form", "url"), options));
  assert.equal(first.inputRequests["form-0"].params.message, "Who is travelling?");
  const second = await deferred((mcp) => mcp.answer(first, { "form-0": FILLED }, options));
  assert.deepEqual(Object.keys(second.inputRequests), ["url-1"]);
  const result = await later((mcp) => mcp.answer(second, { "url-1": { action: "accept" } }, options));
  assert.deepEqual(answersIn(result), [WITH_DEFAULTS, { action: "accept" }]);
  assert.equal(await server.count("tools/call"), 3);
});

test("deferred input is refused by a client of another URL, and holds no token", async () => {
  const [mine, other] = [watch(servers.modern), watch(servers.dual)];
  const call = (mcp) => mcp.callTool(question("form"), { deferInput: true });
  const { pending } = await assert.rejects(createClient({ url: mine.url, auth: "s3cret" }).session(call), {
    kind: "input",
  });
  assert.ok(!JSON.stringify(pending).includes("s3cret"));
  const answer = (mcp) => mcp.answer(pending, { "form-0": FILLED });
  await assert.rejects(createClient({ url: other.url }).session(answer), { kind: "usage" });
  assert.deepEqual(await other.sent(), []);
});

test("input rounds stop at their limit", () => {
  const client = createClient({ url: servers.modern, onRoots: () => ROOTS, limits: { inputRounds: 2 } });
  return client.session(async (mcp) => {
    assert.equal(answersIn(await mcp.callTool(question("roots", "roots"))).length, 2);
    await assert.rejects(mcp.callTool(question("roots", "roots", "roots")), { kind: "limit", message: /inputRounds/ });
  });
});
