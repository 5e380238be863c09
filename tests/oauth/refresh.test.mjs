// Refreshing a rotating token: once, through the store, and without losing it.

import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { inspect } from "node:util";
import { failure, gate, json, skipTime, World } from "./mock-world.mjs";

const HOUR = 3_600_000;

async function signedIn(options) {
  const world = new World();
  return { world, auth: await world.signIn(world.provider(options?.(world))) };
}

/** Lets the next token request rotate the token, then holds its reply back until `release`. */
function holdTokenReply(world) {
  const [arrived, released] = [gate(), gate()];
  world.routes[world.tokenUrl] = async (_request, usual) => {
    delete world.routes[world.tokenUrl];
    const response = usual();
    arrived.open();
    await released.opened;
    return response;
  };
  return { arrived: arrived.opened, release: released.open };
}

test("five calls that get 401 together cause one refresh", async () => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  await world.session(auth, (mcp) => Promise.all([1, 2, 3, 4, 5].map(() => mcp.callTool({ name: "whoami" }))));
  assert.equal(world.refreshes.length, 1);
});

test("when every token is refused there is one refresh, then auth", async () => {
  const { world, auth } = await signedIn();
  world.routes[world.url] = () => json({}, 401);
  const message = /audience.*authorizeParams.*HTTP 401/;
  await assert.rejects(world.call(auth), { kind: "auth", status: 401, mayHaveRun: false, message });
  assert.equal(world.refreshes.length, 1);
});

test("twenty providers that meet an expired token refresh it once, before sending it", async (t) => {
  const { world } = await signedIn();
  for (const round of [1, 2]) {
    skipTime(t, 2 * HOUR);
    world.requests = [];
    const names = await Promise.all(Array.from({ length: 20 }, () => world.call(world.provider())));
    assert.deepEqual(names, Array(20).fill("ann"), `round ${round}`);
    assert.deepEqual([world.refreshes.length, world.sentTo(world.url).length], [1, 20]);
    assert.equal(world.refreshes[0].params.resource, world.url);
  }
});

test("a passing failure is reported as what it is, and deletes nothing", async () => {
  const { world } = await signedIn();
  world.accessTokens.clear();
  const cases = [
    [() => json({ error: "invalid_grant" }, 503), { kind: "http", status: 503 }],
    [() => json({}, 429, { "retry-after": "120" }), { kind: "http", retryAfterMs: 120_000 }],
    [() => json({ error: "temporarily_unavailable" }, 400), { kind: "http" }],
    [() => Promise.reject(new TypeError("fetch failed")), { kind: "network" }],
    [() => new Promise(() => {}), { kind: "timeout" }, { timeout: 300 }],
  ];
  for (const [route, fields, options] of cases) {
    world.routes[world.tokenUrl] = route;
    await assert.rejects(world.call(world.provider(options)), { ...fields, retryable: true, mayHaveRun: false });
  }
  world.routes = {};
  assert.equal(await world.call(world.provider()), "ann");
});

test("a token with time left is used when its early renewal fails", async (t) => {
  const { world, auth } = await signedIn();
  skipTime(t, HOUR - 25_000);
  world.routes[world.tokenUrl] = () => json({}, 503);
  assert.equal(await world.call(auth), "ann");
  assert.equal(world.refreshes.length, 1);
});

test("a dead grant leads to a sign-in for the same scopes, and is not tried again", async () => {
  const { world, auth } = await signedIn();
  world.needs = { save: "write" };
  await world.signIn(auth, "ann", "save");
  for (const grant of world.accessTokens.values()) grant.revoked = true;
  assert.match((await failure(world.call(auth))).message, /sign in again.*invalid_grant/);
  const { authorizationUrl } = await failure(world.call(auth));
  assert.equal(new URL(authorizationUrl).searchParams.get("scope"), "read write");
  assert.equal(world.refreshes.length, 1);
});

test("a wrong client secret keeps the grant, and asks for no sign-in", async () => {
  const { world, auth } = await signedIn(({ issuer }) => ({ issuer, client: { id: "app", secret: "hunter2" } }));
  world.accessTokens.clear();
  world.routes[world.tokenUrl] = () => json({ error: "invalid_client" }, 401);
  const error = await failure(world.call(auth));
  assert.deepEqual([error.kind, error.authorizationUrl], ["auth", undefined]);
  world.routes = {};
  assert.equal(await world.call(auth), "ann");
});

test("a refresh token that does not rotate is kept", async () => {
  const { world, auth } = await signedIn();
  world.routes[world.tokenUrl] = () => {
    const token = `plain-${world.refreshes.length}`;
    world.accessTokens = new Map([[token, { who: "ann" }]]);
    return json({ access_token: token, token_type: "bearer", refresh_token: null, expires_in: "60", id_token: "odd" });
  };
  for (let round = 0; round < 2; round++) {
    world.accessTokens.clear();
    assert.equal(await world.call(auth), "ann");
  }
  assert.deepEqual(
    world.refreshes.map(({ params }) => params.refresh_token),
    ["refresh-3", "refresh-3"],
  );
});

test("an abort in the middle of a refresh does not lose the rotated token", async () => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  const { arrived, release } = holdTokenReply(world);
  const controller = new AbortController();
  const call = failure(world.call(auth, "whoami", { signal: controller.signal }));
  await arrived;
  controller.abort();
  assert.equal((await call).kind, "aborted");
  assert.equal(world.refreshes[0].signal.aborted, false);
  release();
  assert.equal(await world.call(auth), "ann");
  assert.equal(world.refreshes.length, 1);
});

test("a store that fails twice does not lose the rotated token", async () => {
  const { world } = await signedIn();
  world.accessTokens.clear();
  let failures = 2;
  const swap = (key, expected, next, until) =>
    next?.includes("refreshToken") && failures-- > 0
      ? Promise.reject(new Error("busy"))
      : world.store.swap(key, expected, next, until);
  assert.equal(await world.call(world.provider({ store: { ...world.store, swap } })), "ann");
  assert.equal(failures, -1);
});

test("a holder that dies blocks the rest for eight seconds at most", async (t) => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  const died = gate();
  const swap = async (...change) => {
    await world.store.swap(...change);
    died.open();
    return new Promise(() => {});
  };
  const controller = new AbortController();
  const dying = world.provider({ store: { ...world.store, swap } });
  const dead = failure(world.call(dying, "whoami", { signal: controller.signal }));
  await died.opened;
  controller.abort();
  await dead;

  const waiting = world.call(auth, "whoami", { timeout: 5_000 });
  await sleep(100);
  assert.equal(world.refreshes.length, 0);
  skipTime(t, 8_000);
  assert.equal(await waiting, "ann");
});

test("a slow holder that lives keeps its lease", async (t) => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  let extended = gate();
  const swap = (...change) => world.store.swap(...change).finally(() => extended.open());
  const { arrived, release } = holdTokenReply(world);
  const slow = world.call(world.provider({ store: { ...world.store, swap } }));
  await arrived;
  for (let round = 0; round < 3; round++) {
    extended = gate();
    skipTime(t, 1_000);
    await extended.opened;
  }
  // Nine seconds have passed, and the lease was for eight.
  const other = world.call(auth);
  await sleep(100);
  release();
  assert.deepEqual(await Promise.all([slow, other]), ["ann", "ann"]);
  assert.equal(world.refreshes.length, 1);
});

test("a holder that stalled past its lease does not send the spent token", async (t) => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  world.routes[world.metadataUrl] = async () => {
    world.routes = {};
    skipTime(t, 9_000);
    await world.call(auth);
  };
  await assert.rejects(world.call(world.provider()), { kind: "timeout", retryable: true });
  assert.equal(world.refreshes.length, 1);
  assert.equal(await world.call(auth), "ann");
});

test("signing out during a refresh revokes the new token and leaves none behind", async () => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  const { arrived, release } = holdTokenReply(world);
  const call = world.call(auth);
  await arrived;
  const signedOut = auth.signOut(world.url);
  release();
  await Promise.all([call, signedOut]);
  const [grant] = world.accessTokens.values();
  assert.equal(world.sentTo(world.metadata.revocation_endpoint)[0].params.token, grant.latest);
  assert.ok((await failure(world.call(auth))).authorizationUrl);
});

test("when the server moves to another issuer, nothing old is sent there", async () => {
  const { world, auth } = await signedIn();
  world.accessTokens.clear();
  world.requests = [];
  world.moveTo("https://new.example");
  assert.equal(await world.call(await world.signIn(auth)), "ann");
  const sent = world.requests.filter(({ url }) => url.startsWith("https://new.example"));
  assert.doesNotMatch(JSON.stringify(sent), /client-1\b|refresh-/);
});

test("an expired grant is refreshed although the resource metadata has moved", async (t) => {
  const { world, auth } = await signedIn();
  skipTime(t, 2 * HOUR);
  world.accessTokens.clear();
  world.resourceUrl = "https://mcp.example/moved.json";
  world.challenge = `Bearer resource_metadata="${world.resourceUrl}"`;
  assert.equal(await world.call(auth), "ann");

  // A challenge that does not repeat the location leaves the known one in force.
  world.accessTokens.clear();
  world.challenge = "Bearer";
  assert.equal(await world.call(auth), "ann");
});

test("no error shows a code, verifier, refresh token or client secret, whoever echoes it", async () => {
  const secret = "s3cr3t/+ &é";
  const echo = ({ body, params, headers }) => `${headers.authorization ?? ""} ${body} ${Object.values(params)}`;
  const faults = [
    (request) => json({ error: "invalid_request", error_description: echo(request).slice(-280) }, 400),
    (request) => json({ error: echo(request) }),
    (request) => Promise.reject(Object.assign(new Error(echo(request)), { request })),
  ];
  for (const secretMethod of ["client_secret_basic", "client_secret_post"]) {
    for (const fault of faults) {
      const { world, auth } = await signedIn(({ issuer }) => ({ issuer, client: { id: "app", secret, secretMethod } }));
      world.accessTokens.clear();
      world.routes[world.tokenUrl] = fault;
      const errors = [
        await failure(world.call(auth)),
        await failure(auth.finish(world.consent(await auth.begin(world.url)))),
      ];
      const shown = inspect(errors, { depth: 9 }) + JSON.stringify(errors);
      const { params, headers } = world.sentTo(world.tokenUrl).at(-1);
      assert.match(shown, /\[hidden\]/);
      for (const hidden of ["s3cr3t", "refresh-", params.code, params.code_verifier, headers.authorization?.slice(6)])
        assert.ok(!hidden || !shown.includes(hidden), `${hidden} in ${shown}`);
    }
  }
});

test("a store's error does not show the record that it was given", async () => {
  const world = new World();
  const callback = world.consent(await world.provider().begin(world.url));
  const swap = (key, expected, next) =>
    next ? Promise.reject(new Error(`bad row ${JSON.stringify(next).slice(-200)}`)) : world.store.swap(key, expected);
  const error = await failure(world.provider({ store: { ...world.store, swap } }).finish(callback));
  assert.deepEqual([error.kind, /bad row/.test(error.message)], ["callback", true]);
  assert.doesNotMatch(inspect(error), /access-\d|refresh-\d/);
});

test("an outage of the server's metadata is not taken for a move to the origin's", async (t) => {
  const { world, auth } = await signedIn();
  const root = "https://mcp.example/.well-known/oauth-protected-resource";
  world.routes[root] = () => json({ ...world.resource, resource: "https://mcp.example" });
  world.routes[world.resourceUrl] = () => json({}, 503);
  skipTime(t, HOUR);
  const error = await failure(world.call(auth));
  assert.deepEqual([error.kind, error.retryable, error.authorizationUrl], ["http", true, undefined]);
  world.routes[root] = () => json(world.resource);
  assert.equal(await world.call(auth), "ann");
});
