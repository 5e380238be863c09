// A token source is asked once for each refused token, and users who share a client never meet.

import { assertRan, callEcho, ECHO, listTools } from "../../support/calls.mjs";
import { mapStore } from "../../support/map-store.mjs";
import { assert } from "../../support/portable.mjs";
import { MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table } from "../../support/table.mjs";
import { scenario, withServer } from "./scenario.mjs";

/** Hands out token-0, token-1 and so on, and keeps what it was asked. */
function tokenSource() {
  const auth = async (why) => `token-${auth.asked.push(why) - 1}`;
  auth.asked = [];
  return auth;
}

for (const when of ["first", "later"])
  table(`five ${when} calls that get 401 together cause one refresh`, inBothEras(), ([revision]) =>
    withServer({ revision, tokens: [when === "first" ? "token-1" : "token-0"] }, async (server) => {
      const auth = tokenSource();
      const body = async (mcp) => {
        if (when === "later") await listTools(mcp).then(() => server.change({ tokens: ["token-1"] }));
        (await Promise.all(Array.from({ length: 5 }, () => callEcho(mcp)))).forEach(assertRan);
      };
      await server.session(body, { auth });
      const asked = auth.asked.map(({ rejected, challenge }) => [rejected, challenge?.error]);
      assert.deepEqual(asked, [
        [undefined, undefined],
        ["token-0", "invalid_token"],
      ]);
      assert.equal((await server.untilIdle()).runs.length, 5);
    }),
  );

scenario("a 401 that arrives after the refresh causes no second one", { tokens: ["token-1"] }, async (server) => {
  const auth = tokenSource();
  const heldBack = [];
  let sibling;
  async function holdingSlow(url, init) {
    const response = await fetch(url, init);
    if (init.body.includes('"slow"')) await sibling.then(() => heldBack.push(response.status));
    return response;
  }
  const body = (mcp) => Promise.all([mcp.callTool({ name: "slow" }), (sibling = callEcho(mcp))]);
  await server.session(body, { auth, fetch: holdingSlow, protocol: MODERN });
  assert.deepEqual([heldBack, auth.asked.length], [[401, 200], 2]);
});

table(
  "when every token is refused there is one refresh, then `auth`",
  inBothEras({ call: callEcho, list: listTools }),
  ([revision, call]) =>
    withServer({ revision, tokens: [] }, async (server) => {
      const auth = tokenSource();
      await assert.rejects(server.session(call, { auth }), { kind: "auth", status: 401, mayHaveRun: false });
      assert.deepEqual([auth.asked.length, (await server.record()).requests.length], [2, 2]);
    }),
);

scenario("after `auth`, the next call asks again", { tokens: ["token-2"] }, (server) =>
  server.session(
    async (mcp) => {
      await assert.rejects(callEcho(mcp), { kind: "auth" });
      assertRan(await callEcho(mcp));
    },
    { auth: tokenSource() },
  ),
);

scenario("aborting the call that asked for the token leaves the others theirs", {}, (server) => {
  const controller = new AbortController();
  const auth = async ({ signal }) => {
    await server.record();
    controller.abort();
    await server.record();
    signal.throwIfAborted();
    return "token";
  };
  const body = async (mcp) => {
    const [first, second] = [mcp.callTool(ECHO, { signal: controller.signal }), callEcho(mcp)];
    await assert.rejects(first, { kind: "aborted", mayHaveRun: false });
    assertRan(await second);
  };
  return server.session(body, { auth });
});

table(
  "any legal challenge is read",
  {
    "two schemes": ['Basic realm="a, b", Bearer scope="read write"', { scheme: "Bearer", scope: "read write" }],
    "odd case and spacing": ["bearer  Error = invalid_token ,, scope=x", { error: "invalid_token", scope: "x" }],
    escapes: ['Bearer error_description="say \\"hi\\", \\\\"', { errorDescription: 'say "hi", \\' }],
    "a token68 first": ["Negotiate YWJj==, Bearer scope=x", { scheme: "Bearer", scope: "x" }],
    "an unclosed quote": ['Bearer realm="oops', { scheme: "Bearer" }],
  },
  ([header, expected]) =>
    withServer({ rules: [{ status: 401, headers: { "www-authenticate": header } }] }, async (server) => {
      const { challenge } = await assert.rejects(server.session(callEcho), { kind: "auth" });
      for (const key in expected) assert.equal(challenge[key], expected[key]);
    }),
);

const bearer = (user) => ({ authorization: `Bearer ${user}` });
const adding = (user) => (url, init) => {
  const headers = new Headers(init.headers);
  headers.set("authorization", `Bearer ${user()}`);
  return fetch(url, { ...init, headers });
};
/** Each gives the client's options and the scope's. `user()` is whoever is calling now. */
const ATTACHMENTS = {
  "a string": (user) => [{}, { auth: user() }],
  "a string over the client's": (user) => [{ auth: "service" }, { auth: user() }],
  "a header over the client's token": (user) => [{ auth: "service" }, { headers: bearer(user()) }],
  "a scope's token source": (user) => [{}, { auth: user }],
  "the client's token source": (user) => [{ auth: user }, {}],
  "a provider": (user) => [{ auth: { token: async () => user() } }, {}],
  "a provider that signs": (user) => [
    { auth: { token: async () => user(), sign: async ({ token }) => bearer(token) } },
    {},
  ],
  "a scope's fetch": (user) => [{}, { fetch: adding(user) }],
  "the client's fetch": (user) => [{ fetch: adding(user) }, {}],
  "a service binding": (user) => [{ fetch: { fetch: adding(user) } }, {}],
};

const PRIVATE = { personal: 2, hints: { ttlMs: 60_000, cacheScope: "private" } };
async function assertOwnView(mcp, user, options) {
  const { tools } = await mcp.listTools(options);
  const { contents } = await mcp.readResource({ uri: "file:///me" }, options);
  assert.deepEqual([...tools.map(({ name }) => name), contents[0].text], [`${user}_0`, `${user}_1`, `for ${user}`]);
}

table("two users who share a client never see each other's", inBothEras(ATTACHMENTS), ([revision, attach]) =>
  withServer({ revision, ...PRIVATE }, async (server) => {
    let user;
    const client = server.client({ ...attach(() => user)[0], cacheStore: mapStore(), cacheTtl: 60_000 });
    for (user of ["ann", "bob", "ann"]) await client.session((mcp) => assertOwnView(mcp, user), attach(() => user)[1]);
    assert.equal((await server.untilIdle()).mixUps, 0);
  }),
);

scenario("a call's own headers keep its private entries apart", PRIVATE, (server) =>
  server.session(async (mcp) => {
    for (const user of ["ann", "bob"]) await assertOwnView(mcp, user, { headers: bearer(user) });
  }),
);

scenario("a private entry is kept under the token that fetched it", { ...PRIVATE, tokens: ["bob"] }, async (server) => {
  const client = server.client();
  await client.session((mcp) => assertOwnView(mcp, "bob"), { auth: ({ rejected }) => (rejected ? "bob" : "expired") });
  await assert.rejects(client.session(listTools, { auth: "expired" }), { kind: "auth" });
});

scenario("two users at once each have a session of their own", { revision: OLDER, ...PRIVATE }, async (server) => {
  const client = server.client();
  await Promise.all(["ann", "bob"].map((auth) => client.session((mcp) => assertOwnView(mcp, auth), { auth })));
  const { mixUps, sent } = await server.untilIdle();
  assert.deepEqual([mixUps, sent("DELETE").length], [0, 2]);
});
