// Wide workloads for features that only this package has. They have the form of those in workloads.mjs.

import { createClient, createHub } from "mayfly-mcp";
import { validator } from "mayfly-mcp/schema";
import * as data from "./fixtures.mjs";
import { check, SERVER_URL as url } from "./fixtures.mjs";
import { memoryServer } from "./server.mjs";

const ROWS_SCHEMA = {
  type: "object",
  properties: { rows: { type: "array", items: { $ref: "#/$defs/row" } } },
  $defs: {
    row: {
      type: "object",
      properties: {
        id: { type: "integer", minimum: 0 },
        name: { type: "string" },
        email: { type: "string", pattern: "^[^@]+@[^@]+$" },
        balance: { type: "number" },
        active: { type: "boolean" },
        tags: { type: "array", items: { enum: ["retail", "eu"] }, uniqueItems: true },
      },
      required: ["id", "name"],
      additionalProperties: false,
    },
  },
};

export const FEATURES = {
  hub: {
    title: "A session that lists a hub of 20 servers with 50 tools each",
    prepare(_, { scale }) {
      const fetch = memoryServer(data.listing(data.toolsOf(50)));
      const hub = createHub(
        Object.fromEntries(Array.from({ length: 2 * scale }, (_, at) => [`s${at}`, { url, fetch }])),
      );
      return (repeat) =>
        repeat(() => hub.session(async (mcp) => data.checkTools((await mcp.listTools()).tools, 100 * scale)));
    },
  },
  "cache-hit": {
    title: "A session that finds 2,000 tools in the cache",
    prepare(_, { scale }) {
      const serve = memoryServer(data.listing(data.toolsOf(200 * scale), { ttlMs: 3_600_000 }));
      let requests = 0;
      const client = createClient({ url, fetch: (...request) => (requests++, serve(...request)) });
      return (repeat) =>
        repeat(async () => {
          data.checkTools((await client.session((mcp) => mcp.listTools())).tools, 200 * scale);
          check(requests, 1);
        });
    },
  },
  validation: {
    title: "20,000 rows, validated",
    prepare(_, { scale }) {
      const rows = data.rowsOf(2000 * scale);
      const [tool] = data.toolsOf(1);
      const fetch = memoryServer({
        ...data.listing([{ ...tool, outputSchema: ROWS_SCHEMA }]),
        ...data.streaming({ content: [], structuredContent: { rows } }),
      });
      let checked;
      const client = createClient({ url, fetch, validator: (schema, value) => validator(schema, (checked = value)) });
      return (repeat) =>
        client.session((mcp) =>
          repeat(async () => check((await mcp.callTool({ name: tool.name })).structuredContent, checked)),
        );
    },
  },
};
