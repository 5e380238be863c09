// Seeded schedules of calls, aborts and scope ends against a server that goes wrong at random.

import assert from "node:assert/strict";
import { getEventListeners } from "node:events";
import { createClient, McpError } from "mayfly-mcp";
import { MEMORY_URL } from "../servers/memory.mjs";
import { seeded } from "../support/seeded.mjs";
import { SimulatedServer } from "./simulated-server.mjs";
import { VirtualClock } from "./virtual-clock.mjs";

const MOMENTS = [0, 0, 0, 1, 6, 30, 150, 900, 3000];
const KINDS = ["network", "timeout", "aborted", "closed", "http", "auth", "rpc"];

/** A signal that may fire at some moment. */
function maybeAborting({ random, clock, signals }, odds) {
  const controller = new AbortController();
  if (random.chance(odds)) void clock.sleep(random.pick(MOMENTS)).then(() => controller.abort("gave up"));
  signals.push(controller.signal);
  return controller.signal;
}

async function runCall(world, mcp, scope) {
  const { random, clock, calls, server } = world;
  await clock.sleep(random.pick(MOMENTS));
  const call = { key: `call${calls.length}`, isList: random.chance(0.25), safeToRepeat: random.chance(0.15) };
  calls.push(call);
  const signal = maybeAborting(world, 0.2);
  const options = {
    signal,
    timeout: random.pick([undefined, undefined, 50, 1000]),
    maxTotalTimeout: random.pick([undefined, undefined, 2000]),
    onProgress: () => (call.heardLate ||= call.settled),
  };
  const started = clock.now;
  const ceiling = options.maxTotalTimeout ?? 600_000;
  try {
    const params = { name: "echo", arguments: { key: call.key } };
    call.result = await (call.isList
      ? mcp.listTools(options)
      : mcp.callTool(params, { ...options, safeToRepeat: call.safeToRepeat }));
  } catch (error) {
    call.error = error;
    assert.ok(error instanceof McpError && KINDS.includes(error.kind), String(error));
    if (error.kind === "aborted") assert.ok(signal.aborted || scope.signal.aborted, "aborted, but by no signal");
    if (error.kind === "closed") assert.ok(scope.ending, "closed, but the scope is open");
    // A handshake that the call joins has been under the scope's own timeout since it began.
    const soonest = Math.min(started + (options.timeout ?? Infinity), started + ceiling, scope.opened + 60_000);
    // The probe for a server's revision has only half of the time.
    if (error.kind === "timeout" && !error.reason.includes("server/discover"))
      assert.ok(clock.now >= soonest, `${call.key} timed out early`);
  } finally {
    call.settled = true;
    server.log.push(`${clock.now % 1e6} ${call.key} began at ${started % 1e6}: ${call.error?.message ?? "resolved"}`);
  }
  assert.ok(clock.now - started <= ceiling, `${call.key} outlived its ceiling`);
}

/** Nothing but the scope's end is sure to end this loop. */
async function runSubscription(world, mcp) {
  const filter = { toolsListChanged: true, resourceSubscriptions: ["file:///a"] };
  try {
    for await (const { method } of mcp.listen(filter, { signal: maybeAborting(world, 0.3) }))
      if (world.random.chance(0.5)) return assert.equal(method, "notifications/tools/list_changed");
  } catch (error) {
    assert.ok([...KINDS, "protocol"].includes(error.kind), String(error));
  }
}

async function runScope(world, client) {
  const { random, clock, server } = world;
  await clock.sleep(random.pick(MOMENTS));
  const scope = { signal: maybeAborting(world, 0.1), opened: clock.now, ending: false };
  const exchanges = [];
  const cleanUp = [];
  const options = {
    signal: scope.signal,
    fetch: server.fetchInto(exchanges),
    auth: () => clock.sleep(random.pick([0, 10])).then(() => server.model.tokens[0]),
    ctx: random.chance(0.3) ? { waitUntil: (work) => cleanUp.push(work) } : undefined,
    onElicit: random.chance(0.2) ? () => ({ action: "decline" }) : undefined,
  };
  let calling, listening;
  await client.session(async (mcp) => {
    calling = Promise.all(Array.from({ length: 1 + random.below(4) }, () => runCall(world, mcp, scope)));
    listening = random.chance(0.2) && runSubscription(world, mcp);
    Promise.all([calling, listening]).catch(() => {});
    await (random.chance(0.3) ? clock.sleep(random.pick(MOMENTS)) : calling);
    scope.ending = true;
  }, options);
  await Promise.all(cleanUp);
  await clock.sleep(0);
  assert.deepEqual(
    exchanges.filter(({ open }) => open).map(({ what }) => what),
    [],
    "fetches outlived their scope",
  );
  const last = exchanges.findLast(({ what, session }) => session && what.startsWith("tools/"));
  const isDeleted = exchanges.some(({ what, session }) => what === "DELETE" && session === last?.session);
  assert.ok(isDeleted || !server.model.sessions.has(last?.session), "a live session was left with no DELETE");
  const made = exchanges.length;
  return async () => {
    await Promise.all([calling, listening]);
    assert.equal(exchanges.length, made, "a fetch began after its scope");
  };
}

function checkCall({ key, isList, safeToRepeat, result, error, heardLate }, server) {
  assert.ok(!heardLate, `${key} heard progress after it had settled`);
  if (isList) return assert.equal(result?.tools.length ?? 2, 2, `${key} got part of a list`);
  const runs = server.model.runs.filter((run) => run.key === key).length;
  assert.ok(runs <= 1 || safeToRepeat, `${key} ran ${runs} times`);
  if (result) return assert.deepEqual(result.structuredContent, { key });
  assert.equal(typeof error.mayHaveRun, "boolean");
  if (runs > 0) assert.ok(error.mayHaveRun, `${key} ran, but its error says that it cannot have`);
  if (!server.sentKeys.has(key))
    assert.ok(!error.mayHaveRun, `${key} was never sent, but its error says that it may have run`);
}

async function runSchedule(world) {
  const { random, clock, server, calls, signals } = world;
  const client = createClient({
    url: MEMORY_URL,
    protocol: random.chance(0.2) && !server.overSse ? server.model.revision : "auto",
  });
  const scopes = async () => {
    const lateChecks = await Promise.all(Array.from({ length: 1 + random.below(2) }, () => runScope(world, client)));
    assert.equal(clock.clientTimers, 0, "timers outlived their scope");
    await Promise.all(lateChecks.map((check) => check()));
    return lateChecks;
  };
  for (const check of await clock.runUntil(scopes())) await check();
  for (const call of calls) checkCall(call, server);
  for (const signal of signals)
    assert.equal(getEventListeners(signal, "abort").length, 0, "a listener outlived its scope");
}

/** Runs `count` schedules from seed `first`, and returns how many calls ended in each way. */
export async function simulate(first, count) {
  const outcomes = {};
  const clock = new VirtualClock();
  for (let seed = first; seed < first + count; seed++) {
    const random = seeded(seed);
    const world = { random, clock, server: new SimulatedServer(random, clock), calls: [], signals: [] };
    try {
      await clock.installedFor(seeded(~seed).fraction, () => runSchedule(world));
    } catch (cause) {
      const { model, overSse, log } = world.server;
      throw new Error(
        [`seed ${seed}, ${model.revision}${overSse ? " over HTTP+SSE" : ""}: ${cause.message}`, ...log].join("\n"),
        { cause },
      );
    }
    for (const { error } of world.calls)
      outcomes[error?.kind ?? "resolved"] = (outcomes[error?.kind ?? "resolved"] ?? 0) + 1;
  }
  return outcomes;
}
