// Wide workloads for features that only this package has. They have the form of those in workloads.mjs.

import { createClient, createHub } from "mayfly-mcp";
import { clientCredentials } from "mayfly-mcp/oauth";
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

const ISSUER = "https://sign-in.example";
const OAUTH_DOCUMENTS = {
  "/.well-known/oauth-protected-resource/mcp": { resource: url, authorization_servers: [ISSUER] },
  "/.well-known/oauth-authorization-server": { issuer: ISSUER, token_endpoint: `${ISSUER}/token` },
  "/token": { access_token: "stored", token_type: "Bearer", expires_in: 3600 },
};

export const FEATURES = {
  "oauth-token": {
    title: "100 sessions that each load a stored OAuth token and make a small call",
    prepare(_, { scale }) {
      let issued = 0;
      function authorizationServer(target) {
        const { pathname } = new URL(target);
        if (pathname === "/token") issued++;
        return Response.json(OAUTH_DOCUMENTS[pathname]);
      }
      const auth = clientCredentials({
        issuer: ISSUER,
        client: { id: "bench", secret: "bench" },
        fetch: authorizationServer,
      });
      const serve = memoryServer(data.adding());
      const fetch = (target, init) =>
        new Headers(init.headers).get("authorization") === "Bearer stored"
          ? serve(target, init)
          : new Response(null, { status: 401 });
      const client = createClient({ url, fetch, auth });
      return (repeat) =>
        repeat(async () => {
          for (let done = 0; done < 10 * scale; done++)
            await client.session((mcp) => data.smallCall({ call: (params) => mcp.callTool(params) }));
          check(issued, 1);
        });
    },
  },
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
