// The work that is timed, for Node and workerd alike. Every result is checked.
// `prepare(create, { scale, delayedUrl })` builds the data, and returns `batch(repeat)`; `repeat(step)` is the timed loop.

import * as data from "./fixtures.mjs";
import { check, REGION, SERVER_URL, smallCall } from "./fixtures.mjs";
import { jsonReply, memoryServer, resultJson } from "./server.mjs";

const MB = 1_000_000;

const connect = (create, methods, server) =>
  create({ url: SERVER_URL, fetch: memoryServer(methods, server), era: server?.era });

/** Repeats `step` inside one open session. */
function inOneSession(create, methods, step) {
  const client = connect(create, methods);
  return (repeat) => client.session((mcp) => repeat(() => step(mcp)));
}

const sessions = (server) => (create) => {
  const client = connect(create, data.adding(server.era), server);
  return (repeat) => repeat(() => client.session(smallCall));
};

function readText(create, text, chunkBytes) {
  return inOneSession(create, data.streaming(data.textResult(text), chunkBytes), async (mcp) => {
    const received = (await mcp.call({ name: "read", arguments: {} })).content[0].text;
    check(received.length, text.length);
    check(received.slice(-100), text.slice(-100));
  });
}

function readRows(create, count) {
  const methods = data.streaming({ content: [], structuredContent: { rows: data.rowsOf(count) } });
  return inOneSession(create, methods, async (mcp) => {
    check((await mcp.call({ name: "query", arguments: {} })).structuredContent.rows[count - 1].id, count - 1);
  });
}

function list(create, tools, paging) {
  return inOneSession(create, data.listing(tools, paging), async (mcp) =>
    data.checkTools(await mcp.list(), tools.length),
  );
}

function progress(create, total) {
  return inOneSession(create, data.progressing(total), async (mcp) => {
    let seen = 0;
    await mcp.call({ name: "work", arguments: {} }, ({ progress }) => void (seen += progress));
    check(seen, (total * (total + 1)) / 2);
  });
}

/** Those that do a workload which names none. */
export const USUAL_CLIENTS = ["mayfly", "official", "ai-sdk", "floor"];
const WITH_GUARDED_FLOOR = [...USUAL_CLIENTS, "guarded-floor"];
const WITH_PROGRESS = ["mayfly", "official", "floor"];

/** A target is `faster` times the best peer's speed, or at most `overFloor` times the floor's time. */
export const TABLE = {
  "session-2026": {
    title: "A session with one small call, 2026 server",
    faster: 3,
    clients: WITH_GUARDED_FLOOR,
    prepare: sessions({ era: 2026 }),
  },
  "session-2025": {
    title: "The same, 2025 server",
    faster: 2,
    clients: WITH_GUARDED_FLOOR,
    prepare: sessions({ era: 2025 }),
  },
  "session-2025-stateful": {
    title: "The same, 2025 server with a session id to delete",
    faster: 2,
    clients: WITH_GUARDED_FLOOR,
    prepare: sessions({ era: 2025, stateful: true }),
  },
  call: {
    title: "A further small call",
    faster: 2,
    clients: WITH_GUARDED_FLOOR,
    prepare: (create) => inOneSession(create, data.adding(), smallCall),
  },
  list: { title: "A list of 500 tools", faster: 1.7, prepare: (create) => list(create, data.toolsOf(500)) },
  progress: {
    title: "5,000 progress events",
    faster: 10,
    clients: WITH_PROGRESS,
    prepare: (create) => progress(create, 5000),
  },
  text: {
    title: "4 MB of text over SSE in 16 KB chunks",
    overFloor: 1.2,
    prepare: (create) => readText(create, data.repeatTo(4 * MB)),
  },
  rows: {
    title: "20,000 rows over SSE in 16 KB chunks",
    overFloor: 1.2,
    prepare: (create) => readRows(create, 20_000),
  },
};

/** A new client each time, over real HTTP. */
export const FIRST_RESULT = {
  "first-result": {
    title: "A cold first result over a link with 20 ms of delay, 2026 server",
    prepare:
      (create, { delayedUrl }) =>
      (repeat) =>
        repeat(() => create({ url: delayedUrl }).session(smallCall)),
  },
};

/** Timed at `scale` 1 and 10. Titles give the larger size. */
export const WIDE = {
  arguments: {
    title: "Arguments of 20,000 rows",
    prepare(create, { scale }) {
      const rows = data.rowsOf(2000 * scale);
      const count = ({ id, params }) => jsonReply(id, resultJson(data.textResult(`${params.arguments.rows.length}`)));
      return inOneSession(create, { "tools/call": count }, async (mcp) => {
        check((await mcp.call({ name: "insert", arguments: { rows } })).content[0].text, `${rows.length}`);
      });
    },
  },
  "tiny-chunks": {
    title: "200 KB of text in 16-byte chunks",
    prepare: (create, { scale }) => readText(create, data.repeatTo(20_000 * scale), 16),
  },
  "non-ascii": {
    title: "2 million characters of non-ASCII text",
    prepare: (create, { scale }) => readText(create, "蜉蝣は一日を生きる。Подёнка 🦋\n".repeat(10_000 * scale)),
  },
  "many-events": {
    title: "20,000 progress events",
    clients: WITH_PROGRESS,
    prepare: (create, { scale }) => progress(create, 2000 * scale),
  },
  pages: {
    title: "5,000 tools over 50 pages",
    prepare: (create, { scale }) => list(create, data.toolsOf(500 * scale), { pageSize: 100 }),
  },
  "header-tools": {
    title: "5,000 tools with `x-mcp-header`",
    prepare: (create, { scale }) => list(create, data.toolsOf(500 * scale, REGION)),
  },
  "header-call": {
    title: "A call that mirrors a header, among 5,000 listed tools",
    clients: ["mayfly", "official", "ai-sdk"],
    prepare(create, { scale }) {
      const tools = data.toolsOf(500 * scale, REGION);
      const echo = ({ id }, { headers }) =>
        jsonReply(id, resultJson(data.textResult(new Headers(headers).get("mcp-param-region"))));
      const client = connect(create, { ...data.listing(tools), "tools/call": echo });
      const params = { name: tools.at(-1).name, arguments: { query: "mayfly", region: "eu" } };
      return (repeat) =>
        client.session(async (mcp) => {
          await mcp.list();
          await repeat(async () => check((await mcp.call(params)).content[0].text, "eu"));
        });
    },
  },
  concurrent: {
    title: "1,000 concurrent calls",
    prepare: (create, { scale }) =>
      inOneSession(create, data.adding(), (mcp) =>
        Promise.all(Array.from({ length: 100 * scale }, () => smallCall(mcp))),
      ),
  },
};
