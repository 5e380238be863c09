// Only 307 and 308 within the origin are followed, and no header of ours goes anywhere else.

import { memoryFetch, resultFor } from "../../servers/memory.mjs";
import { assertRan, callEcho } from "../../support/calls.mjs";
import { modernClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { inBothEras, table } from "../../support/table.mjs";
import { NOT_IN_BROWSER, scenario, withServer } from "./scenario.mjs";

const CREDENTIALS = { auth: "token-1", headers: { "x-api-key": "key-1" } };
const redirect = (status, location) => ({ status, headers: { location } });

table(
  "307 and 308 are followed with the body and the credentials",
  inBothEras({ 307: redirect(307, "$PATH/"), 308: redirect(308, "$PATH/"), relative: redirect(307, "mcp/") }),
  ([revision, fault]) =>
    withServer({ revision, rules: [{ has: "/mcp/" }, fault] }, async (server) => {
      assertRan(await server.session(callEcho, CREDENTIALS));
      const { requests, runs } = await server.untilIdle();
      assert.equal(runs.length, 1);
      for (const { headers } of requests)
        assert.deepEqual([headers.authorization, headers["x-api-key"]], ["Bearer token-1", "key-1"]);
    }),
  NOT_IN_BROWSER,
);

table(
  "a redirect loop ends at the hop limit",
  { "by default": [undefined, 6], "of two": [2, 3], "of none": [0, 1] },
  ([redirects, requests]) =>
    withServer({ rules: [redirect(307, "$PATH")] }, async (server) => {
      const looping = server.session(callEcho, { limits: { redirects } });
      await assert.rejects(looping, { kind: "limit", message: /redirects/ });
      assert.equal((await server.record()).requests.length, requests);
    }),
  NOT_IN_BROWSER,
);

table("a redirect to another origin is refused, and nothing goes there", { 302: 302, 307: 307, 308: 308 }, (status) =>
  withServer({}, (elsewhere) =>
    withServer({ rules: [redirect(status, elsewhere.url)] }, async (server) => {
      await assert.rejects(server.session(callEcho, CREDENTIALS), { kind: /^(http|protocol)$/, message: /redirect/i });
      assert.deepEqual((await elsewhere.record()).trail, []);
    }),
  ),
);

table(
  "every other redirect is refused, naming the location",
  {
    301: [301, "/moved", "/moved"],
    302: [302, "/moved", "/moved"],
    303: [303, "/moved", "/moved"],
    "to http": [307, "http://memory.invalid/mcp", "http://memory.invalid/mcp"],
    "to another port": [307, "https://memory.invalid:8443/mcp", ":8443"],
    "to a subdomain": [308, "https://a.memory.invalid/mcp", "a.memory.invalid"],
    "to a longer host": [307, "https://memory.invalid.other.invalid/", "other.invalid"],
    "with no scheme": [307, "//other.invalid/mcp", "other.invalid"],
    "with backslashes": [307, "/\\other.invalid/mcp", "other.invalid"],
    "behind a user name": [307, "https://memory.invalid@other.invalid/", "other.invalid"],
    "to a blob of the same origin": [307, "blob:https://memory.invalid/1", ""],
    "to data": [307, "data:application/json,{}", ""],
    "to no URL": [307, "https://[", ""],
    "to nowhere": [307, undefined, ""],
  },
  async ([status, location, named]) => {
    const fetch = memoryFetch((_, init) => {
      assert.equal(init.redirect, "manual");
      return new Response(null, { status, headers: location ? { location } : {} });
    });
    const client = modernClient(fetch, CREDENTIALS);
    const error = await assert.rejects(client.session(callEcho), { kind: /^(http|protocol)$/, status });
    assert.ok(error.message.includes(named), error.message);
    assert.equal(fetch.requests.length, 1);
  },
);

table("a second hop is checked like the first", { foreign: "https://other.invalid/" }, async (target) => {
  const hops = { "https://memory.invalid/mcp": "/next", "https://memory.invalid/next": target };
  const fetch = memoryFetch((message, _, url) =>
    hops[url] ? new Response(null, redirect(307, hops[url])) : resultFor(message, {}),
  );
  const client = modernClient(fetch);
  await assert.rejects(client.session(callEcho), { message: /other\.invalid/ });
  assert.deepEqual(
    fetch.requests.map(({ url }) => url),
    Object.keys(hops),
  );
});

scenario(
  "in a browser every redirect is a clear error",
  { rules: [{ has: "/mcp/" }, redirect(307, "$PATH/")] },
  (server) => assert.rejects(server.session(callEcho), { message: /redirect/i }),
  { only: ["chromium"] },
);

test("what a supplied fetch adds to its headers does not pile up over a redirect", async () => {
  const server = memoryFetch((message, _, url) =>
    url.endsWith("/") ? resultFor(message, {}) : new Response(null, redirect(307, `${url}/`)),
  );
  const fetch = (url, init) => ((init.headers.via = `${init.headers.via ?? ""}x`), server(url, init));
  await modernClient(fetch).session(callEcho);
  assert.deepEqual(
    server.requests.map(({ headers }) => headers.get("via")),
    ["x", "x"],
  );
});
