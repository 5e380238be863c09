// Declares tests that each run against a scripted server of their own.

import { createClient } from "mayfly-mcp";
import { openStage } from "../../servers/fault-control.mjs";
import { assert, servers, test } from "../../support/portable.mjs";

export { eventually, sleep } from "../../servers/fault-control.mjs";

/** Just inside the runner's own limit, which could not name the row. */
const ROW_TIMEOUT_MS = 18_000;

export const MODERN = "2026-07-28";
export const OLDER = "2025-11-25";
export const ERAS = [MODERN, OLDER];
export const ECHO = { name: "echo", arguments: { n: 1 } };
export const RAN = [{ type: "text", text: "ran" }];
/** In a browser the target of a redirect is hidden, and a harmless request always goes first. */
export const NOT_IN_BROWSER = { skip: ["chromium"] };

/** For a test that spends its time waiting for a deadline or a back-off. */
export const WAITS = {};
/** A deadline that a test means to pass, after an exchange or two that even a loaded machine finishes sooner. */
export const SHORT_MS = 2000;

export const never = () => new Promise(() => {});
export const callEcho = (mcp) => mcp.callTool(ECHO);
export const listTools = (mcp) => mcp.listTools();
export const assertRan = (result) => assert.deepEqual(result.content, RAN);

/** Script text for a JSON-RPC error. `id` is JSON text, or `$ID` for the request's own. */
export const rpcError = (id, code, message, data) =>
  `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code, message, data })}}`;
export const notification = (method, params) => `data: ${JSON.stringify({ jsonrpc: "2.0", method, params })}\n\n`;
export const progress = (value) =>
  `data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":$PROGRESS,"progress":${value}}}\n\n`;
export const serverRequest = (id, method, params = {}) =>
  `data: {"jsonrpc":"2.0","id":${id},"method":"${method}","params":${JSON.stringify(params)}}\n\n`;
export const RESPONSE = "data: $R\n\n";
export const FORM = { message: "Name?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };

/** Runs `body` with a scripted server, which can also make clients of itself. */
export async function withServer(script, body) {
  const server = await openStage(servers.fault, script);
  server.client = (options) => createClient({ url: server.url, name: "faulty", ...options });
  server.session = (work, options) => server.client(options).session(work);
  try {
    return await body(server);
  } finally {
    await server.close();
  }
}

const waiting = [];
let waited;

/** Tests marked WAITS all run during the first of them, so that their waits overlap. Each reports its own outcome. */
function declare(name, run, options) {
  if (options !== WAITS) return test(name, run, options);
  const index = waiting.push(run) - 1;
  test(name, async () => {
    waited ??= Promise.allSettled(waiting.map((each) => each()));
    const { status, reason } = (await waited)[index];
    if (status === "rejected") throw reason;
  });
}

export function scenario(name, script, body, options) {
  declare(name, () => withServer(script, body), options);
}

/** One test whose named rows run side by side, so that their waits overlap. It reports every row that fails. */
export function table(name, rows, body, options) {
  const run = async () => {
    const failures = [];
    const unfinished = new Set(Object.keys(rows));
    const runRow = async ([label, row]) => {
      try {
        await body(row);
      } catch (error) {
        failures.push(`${label}: ${error?.message ?? error}`);
      }
      unfinished.delete(label);
    };
    let timer;
    const patience = new Promise((resolve) => (timer = setTimeout(resolve, ROW_TIMEOUT_MS)));
    await Promise.race([Promise.all(Object.entries(rows).map(runRow)), patience]);
    clearTimeout(timer);
    for (const label of unfinished) failures.push(`${label}: did not end`);
    if (failures.length) throw new Error(failures.join("\n"));
  };
  declare(name, run, options);
}

/** Each row once for each era, as `[revision, row]`. */
export const inBothEras = (rows = { "": {} }) =>
  Object.fromEntries(
    ERAS.flatMap((revision) => Object.entries(rows).map(([label, row]) => [`${revision} ${label}`, [revision, row]])),
  );

/** A diagnostics hook that keeps what it is given. */
export function diagnostics() {
  const events = [];
  return {
    events,
    onDiagnostic: (event) => void events.push(event),
    ofType: (type) => events.filter((event) => event.type === type),
  };
}
