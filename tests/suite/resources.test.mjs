// Resources, templates, prompts, completion and _meta: the same code on both eras.

import { createClient } from "mayfly-mcp";
import { assert, servers, test } from "../support/portable.mjs";
import { tool, watch } from "../support/watch.mjs";

const names = (items) => items.map(({ name }) => name);
const COMPLETION = { ref: { type: "ref/prompt", name: "greet" }, argument: { name: "city", value: "Os" } };

for (const name of ["modern", "stateful", "statelessJson"]) {
  const withSession = (body) => createClient({ url: watch(servers[name], { pageSize: 2 }).url }).session(body);

  test(`${name}: resources, templates and prompts are listed from all pages`, () =>
    withSession(async (mcp) => {
      assert.deepEqual(names((await mcp.listResources()).resources), ["plain", "blåbær", "image"]);
      assert.deepEqual(names((await mcp.listResourceTemplates()).resourceTemplates), ["city", "day", "user"]);
      assert.deepEqual(names((await mcp.listPrompts()).prompts), ["greet", "interview", "thank"]);
    }));

  test(`${name}: text and binary resources are read, and a missing one keeps the server's data`, () =>
    withSession(async (mcp) => {
      const read = async (uri) => (await mcp.readResource({ uri })).contents[0];
      assert.deepEqual(await read("note://plain"), {
        uri: "note://plain",
        mimeType: "text/plain",
        text: "A plain note",
      });
      assert.equal((await read("note://blåbær")).text, "Blueberries");
      assert.equal((await read("note://image")).blob, "iVBORw0KGgo=");
      await assert.rejects(read("note://none"), { kind: "rpc", code: -32602, data: { uri: "note://none" } });
    }));

  test(`${name}: a prompt takes arguments, which can be completed`, () =>
    withSession(async (mcp) => {
      assert.deepEqual((await mcp.complete(COMPLETION)).completion.values, ["Oslo", "Osaka"]);
      const { messages } = await mcp.getPrompt({ name: "greet", arguments: { city: "Oslo" } });
      assert.deepEqual(messages, [{ role: "user", content: { type: "text", text: "greet Oslo" } }]);
    }));

  test(`${name}: _meta passes through on every method`, async () => {
    const server = watch(servers[name]);
    const options = { _meta: { "example.com/option": { deep: [1, null] } } };
    const _meta = { "example.com/param": "p" };
    await createClient({ url: server.url }).session(async (mcp) => {
      await mcp.discover();
      for (const list of ["listTools", "listResources", "listResourceTemplates", "listPrompts"])
        await mcp[list](options);
      await mcp.callTool({ ...tool("echo", { text: "" }), _meta }, options);
      await mcp.readResource({ uri: "note://plain", _meta }, options);
      await mcp.getPrompt({ name: "greet", _meta }, options);
      await mcp.complete({ ...COMPLETION, _meta }, options);
      await mcp.request("example/reverse", { text: "", _meta }, options);
    });
    const messages = (await server.requests()).flatMap(({ message }) => message ?? []).slice(-9);
    for (const { method, params } of messages) {
      assert.deepEqual(params._meta["example.com/option"], { deep: [1, null] }, method);
      assert.equal(params._meta["example.com/param"], method.endsWith("/list") ? undefined : "p", method);
    }
  });
}

test("a result's _meta reaches the caller", async () => {
  const { _meta } = await createClient({ url: servers.modern }).session((mcp) => mcp.getPrompt({ name: "greet" }));
  assert.equal(_meta["io.modelcontextprotocol/serverInfo"].name, "sdk2");
});
