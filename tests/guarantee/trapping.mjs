// What must hold around a wasm trap, for Node and workerd alike. The build that can trap is passed in.

import { assert } from "../support/assert.mjs";
import { eventually, sleep } from "../support/wait.mjs";

export const SLOW = { name: "slow" };
export const INTERNAL = { name: "McpError", kind: "internal" };
export const trap = (mcp) => assert.rejects(mcp.request("mayfly/trap"), INTERNAL);
export const assertWorks = async (mcp) => assert.equal((await mcp.callTool({ name: "echo" })).content[0].text, "ran");

/** Traps while other sessions wait on a stream, a fetch, a token source and a subscription. */
export async function trapAmongLiveCalls({ createClient, McpError }, url) {
  const client = createClient({ url });
  await client.session(assertWorks);
  const late = [];
  const untilAfterTheTrap = () => new Promise((resolve, reject) => late.push({ resolve, reject }));
  const streaming = client.open();
  const sessions = [streaming, client.open({ fetch: untilAfterTheTrap }), client.open({ auth: untilAfterTheTrap })];

  await assertWorks(streaming);
  const subscription = streaming.listen({ toolsListChanged: true });
  await subscription.ready;
  let progressed = false;
  const calls = sessions.map((mcp) => mcp.callTool(SLOW, { onProgress: () => (progressed = true) }));
  const rejections = [...calls, subscription[Symbol.asyncIterator]().next()].map((each) =>
    assert.rejects(each, INTERNAL),
  );
  await eventually(() => progressed && late.length === 2);

  const error = await client.session(trap);
  assert.equal(McpError.from(structuredClone(error)).kind, "internal");
  assert.equal((await Promise.all(rejections))[0].mayHaveRun, true);
  // What the old instance waited for now arrives, and must find no closure of it to call.
  late[0].reject(new Error("late"));
  late[1].resolve("late");
  await sleep(20);

  await client.session(assertWorks);
  await assertWorks(streaming);
  await Promise.all(sessions.map((mcp) => mcp.close()));
}

/** The inner trap unwinds through the outer call's poll. */
export async function trapInsideCallback({ createClient }, url) {
  const client = createClient({ url });
  await client.session(async (mcp) => {
    await assertWorks(mcp);
    let inner;
    await assert.rejects(mcp.callTool(SLOW, { onProgress: () => void (inner = trap(mcp)) }), INTERNAL);
    await inner;
  });
  await client.session(assertWorks);
}

/** Without a fresh instance each time, about 250 traps use up the shadow stack. */
export async function trapRepeatedly({ createClient }, url) {
  const client = createClient({ url });
  for (let traps = 0; traps < 400; traps++) await client.session(trap);
  await client.session(assertWorks);
}
