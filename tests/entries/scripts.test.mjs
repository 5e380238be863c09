// examples/script under Node and Deno, and examples/opentelemetry, as their opening comments say to run them.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { start } from "./weather-server.mjs";

const server = await start();
after(() => server.close());

const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
const logOf = async (id) => (await (await fetch(new URL(`/log?test=${id}`, server.url))).json()).requests;

function run([program, ...args]) {
  const env = { ...process.env, MCP_TOKEN: "token", DENO_NO_UPDATE_CHECK: "1", NO_COLOR: "1" };
  return new Promise((resolve) =>
    execFile(program, args, { env }, (error, stdout, stderr) => resolve({ code: error?.code ?? 0, stdout, stderr })),
  );
}

const RUNTIMES = {
  node: [process.execPath],
  deno: [path("node_modules/.bin/deno"), "run", "--no-lock", "--allow-net=127.0.0.1", "--allow-env=MCP_TOKEN"],
};

for (const [name, command] of Object.entries(RUNTIMES)) {
  test(`the script lists, calls and fails under ${name}`, async () => {
    const script = (...args) =>
      run([...command, path("examples/script/mcp.mjs"), `${server.url}?test=${name}`, ...args]);
    assert.match((await script()).stdout, /^forecast\tTomorrow's weather\n/);
    assert.deepEqual(await script("survey"), { code: 0, stdout: "All clear\n", stderr: "1 of 3\n2 of 3\n3 of 3\n" });
    assert.deepEqual(await script("forecast", '{"city":"Atlantis"}'), {
      code: 1,
      stdout: "No such city\n",
      stderr: "",
    });
    assert.equal((await logOf(name))[0].headers.authorization, "Bearer token");
  });
}

async function traced(tool) {
  const { stdout } = await run([
    process.execPath,
    path("examples/opentelemetry/main.mjs"),
    `${server.url}?test=${tool}`,
    tool,
  ]);
  return stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

test("OpenTelemetry: a call is a child span, and the server gets the trace context", async () => {
  const [call, turn] = await traced("survey");
  assert.deepEqual([call.name, call.traceId, call.parentId], ["tools/call", turn.traceId, turn.spanId]);
  assert.deepEqual(turn.events, ["mcp.request", "mcp.response"]);
  const [{ message }] = await logOf("survey");
  assert.equal(message.params._meta.traceparent, `00-${turn.traceId}-${turn.spanId}-01`);
});

test("OpenTelemetry: a failed call's span has its kind", async () => {
  const [call] = await traced("missing");
  assert.deepEqual([call.status.code, call.attributes["error.type"]], [2, "rpc"]);
});
