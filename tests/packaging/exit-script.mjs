// Leaves calls, streams and subscriptions running in scopes that end, and prints the timers that are left at exit.

import process from "node:process";

const timers = new Set();
const { setTimeout: set, clearTimeout: clear } = globalThis;
globalThis.setTimeout = (callback, ...rest) => {
  const timer = set((...args) => (timers.delete(timer), callback(...args)), ...rest);
  // Node's own fetch keeps timers that do not hold the process open.
  if (new Error().stack.split("\n")[2].includes("/dist/")) timers.add(timer);
  return timer;
};
globalThis.clearTimeout = (timer) => (timers.delete(timer), clear(timer));

const { createClient } = await import("mayfly-mcp");
let mostTimers = 0;

for (const url of process.argv.slice(2)) {
  await using mcp = createClient({ url, onRoots: () => ({ roots: [] }) }).open();
  await mcp.listen({ toolsListChanged: true }).ready;
  mcp.callTool({ name: "wait" }).catch(() => {});
  mostTimers = Math.max(mostTimers, timers.size);
  await mcp.listTools();
  mostTimers = Math.max(mostTimers, timers.size);
}
console.log(JSON.stringify({ usedTimers: mostTimers > 0, timersLeft: timers.size }));
