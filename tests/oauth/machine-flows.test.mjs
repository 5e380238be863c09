// Client credentials, enterprise-managed authorization, workload identity and DPoP.

import assert from "node:assert/strict";
import { createHash, createPublicKey, generateKeyPairSync, verify } from "node:crypto";
import { test } from "node:test";
import { clientCredentials, enterpriseManaged, workloadIdentity } from "mayfly-mcp/oauth";
import { json, skipTime, World } from "./mock-world.mjs";

const client = { id: "my-app", secret: "a:b c-d" };
const ID_JAG = "urn:ietf:params:oauth:token-type:id-jag";
const service = ({ issuer, fetch }, options) => clientCredentials({ issuer, fetch, client, ...options });

test("a service gets one token for many sessions, and a new one before it expires", async (t) => {
  const world = new World();
  const auth = service(world);
  await Promise.all([1, 2, 3, 4, 5].map(() => world.call(auth)));
  const [{ params }, ...more] = world.sentTo(world.tokenUrl);
  assert.deepEqual([params, more], [{ grant_type: "client_credentials", resource: world.url, scope: "read" }, []]);
  assert.match(world.sentTo(world.url)[0].body, /io.modelcontextprotocol\/oauth-client-credentials/);
  skipTime(t, 3_590_000);
  await world.call(auth);
  assert.equal(world.sentTo(world.tokenUrl).length, 2);
});

test("a secret goes by Basic, or in the body where only that is offered, and is never stored", async () => {
  const world = new World();
  const written = [];
  const store = { ...world.store, swap: (...change) => (written.push(change), world.store.swap(...change)) };
  await world.call(service(world, { store }));
  world.metadata.token_endpoint_auth_methods_supported = ["client_secret_post"];
  await world.call(service(world));
  const [basic, post] = world.sentTo(world.tokenUrl);
  assert.equal(atob(basic.headers.authorization.slice(6)), "my-app:a%3Ab%20c-d");
  assert.deepEqual([post.headers.authorization, post.params.client_secret], [undefined, client.secret]);
  assert.ok(written.length && !written.join().includes(client.secret));
});

test("tenants that share a store and a client id never get each other's token", async () => {
  const world = new World();
  const tenant = (organization, secret = client.secret) =>
    service(world, {
      store: world.store,
      client: { ...client, secret },
      issuers: { [world.issuer]: { server: world.url, tokenParams: { organization } } },
    });
  world.routes[world.tokenUrl] = ({ headers, params }) => {
    if (atob(headers.authorization.slice(6)).endsWith(":guess")) return json({ error: "invalid_client" }, 401);
    world.accessTokens.set(params.organization, { who: params.organization });
    return json({ access_token: params.organization });
  };
  for (const name of ["north", "south", "north"]) assert.equal(await world.call(tenant(name)), name);
  assert.equal(world.sentTo(world.tokenUrl).length, 2);
  await assert.rejects(world.call(tenant("north", "guess")), { kind: "auth", message: /invalid_client/ });
});

test("a service steps up to the union once, and does not ask again for what it was not given", async () => {
  const world = new World();
  const auth = service(world);
  world.needs = { save: "write" };
  await world.call(auth);
  await world.call(auth, "save");
  assert.equal(world.sentTo(world.tokenUrl)[1].params.scope, "read write");
  for (const grant of world.accessTokens.values()) grant.scope = "read";
  await assert.rejects(world.call(auth, "save"), { kind: "auth", message: /lacks the scope "write"/ });
  assert.equal(world.sentTo(world.tokenUrl).length, 2);
});

for (const issuer of ["https://as.example", "unsafe-first-seen"]) {
  test(`with issuer ${issuer}, a server that names another gets no credentials`, async () => {
    const world = new World();
    const auth = service(world, { issuer });
    await world.call(auth);
    world.accessTokens.clear();
    world.moveTo("https://other.example");
    await assert.rejects(world.call(auth), { kind: "auth", message: /provider's issuer is https:\/\/as.example/ });
    assert.equal(world.sentTo(world.tokenUrl).length, 0);
  });
}

test("a key that does not fit its algorithm is a usage error that does not show it", async () => {
  const world = new World();
  const privateKey = generateKeyPairSync("ed25519").privateKey.export({ type: "pkcs8", format: "pem" });
  await assert.rejects(world.call(service(world, { client: { id: "app", privateKey, algorithm: "ES256" } })), {
    kind: "usage",
    reason: 'client.privateKey is not a PKCS #8 key ("BEGIN PRIVATE KEY") for ES256',
  });
});

test("enterprise: the ID token goes to the identity provider only, and each user has a token of their own", async () => {
  const world = new World();
  const { issuer, fetch, store } = world;
  const identityProvider = { tokenEndpoint: "https://idp.internal/token", client: { id: "sso" } };
  const as = (user) =>
    enterpriseManaged({ issuer, fetch, store, client, identityProvider, user, assertion: () => `id-of-${user}` });
  let type = ID_JAG;
  world.routes[identityProvider.tokenEndpoint] = ({ params }) =>
    json({ access_token: params.subject_token.replace("id", "jag"), issued_token_type: type, token_type: "N_A" });
  for (const user of ["ann", "bob", "ann"]) await world.call(as(user));

  const { audience, resource, requested_token_type: asked } = world.sentTo(identityProvider.tokenEndpoint)[0].params;
  assert.deepEqual([audience, resource, asked], [issuer, world.url, ID_JAG]);
  type = "urn:ietf:params:oauth:token-type:access_token";
  await assert.rejects(world.call(as("cy")), { kind: "auth", message: /in place of an ID-JAG/ });
  const sent = world.sentTo(world.tokenUrl).map(({ params }) => params.assertion);
  assert.deepEqual(sent, ["jag-of-ann", "jag-of-bob"]);
});

test("workload: the JWT is asked for afresh, a refusal is not retried, and a throw is a callback error", async () => {
  const world = new World();
  const { issuer, fetch } = world;
  let count = 0;
  const auth = workloadIdentity({ issuer, fetch, assertion: (context) => `jwt-${++count}-for-${context.issuer}` });
  await world.call(auth);
  world.accessTokens.clear();
  world.routes[world.tokenUrl] = ({ params }) => json({ error: "invalid_grant", error_description: params.assertion });
  await assert.rejects(world.call(auth), { kind: "auth", message: /invalid_grant \(\[hidden\]\)/ });
  const sent = world.sentTo(world.tokenUrl).map(({ params }) => [params.assertion, params.client_id]);
  assert.deepEqual(sent, [
    [`jwt-1-for-${issuer}`, undefined],
    [`jwt-2-for-${issuer}`, undefined],
  ]);
  const broken = workloadIdentity({ issuer, fetch, assertion: () => Promise.reject(new Error("no file")) });
  await assert.rejects(world.call(broken), { kind: "callback", message: /no file/ });
});

/** Checks the signature, and returns the claims with the key's `x`. */
function readProof({ headers }) {
  const [header, payload, signature] = headers.dpop.split(".");
  const { jwk } = JSON.parse(Buffer.from(header, "base64url"));
  const key = { key: createPublicKey({ key: jwk, format: "jwk" }), dsaEncoding: "ieee-p1363" };
  assert.ok(verify("sha256", Buffer.from(`${header}.${payload}`), key, Buffer.from(signature, "base64url")));
  assert.equal(jwk.d, undefined);
  return { ...JSON.parse(Buffer.from(payload, "base64url")), x: jwk.x };
}

test("DPoP: demanded by the server, with each side's nonce, and with one key across providers", async () => {
  const world = new World();
  world.resource.dpop_bound_access_tokens_required = true;
  world.routes[world.tokenUrl] = (request) =>
    readProof(request).nonce === "as" ? undefined : json({ error: "use_dpop_nonce" }, 400, { "dpop-nonce": "as" });
  await world.signIn();
  world.routes[world.url] = (request) =>
    readProof(request).nonce === "rs"
      ? undefined
      : json({}, 401, { "www-authenticate": 'DPoP error="use_dpop_nonce"', "dpop-nonce": "rs" });
  await world.call(world.provider());
  world.accessTokens.clear();
  await world.call(world.provider());

  const proofs = world.requests.filter(({ headers }) => headers.dpop).map(readProof);
  assert.equal(new Set(proofs.map(({ x }) => x)).size, 1);
  assert.equal(new Set(proofs.map(({ jti }) => jti)).size, proofs.length);
  const [scheme, token] = world.requests.at(-1).headers.authorization.split(" ");
  const { htm, htu, ath } = proofs.at(-1);
  const hash = createHash("sha256").update(token).digest("base64url");
  assert.deepEqual([scheme, htm, htu, ath], ["DPoP", "POST", world.url, hash]);
});

test("DPoP: a nonce is tried once, and dpop: true takes no bearer token", async () => {
  const world = new World();
  const auth = service(world, { dpop: true });
  world.routes[world.tokenUrl] = () => json({ error: "use_dpop_nonce" }, 400, { "dpop-nonce": crypto.randomUUID() });
  await assert.rejects(world.call(auth), { kind: "auth", message: /use_dpop_nonce/ });
  assert.equal(world.sentTo(world.tokenUrl).length, 2);
  world.routes[world.tokenUrl] = () => json({ access_token: "plain", token_type: "Bearer" });
  await assert.rejects(world.call(auth), { kind: "auth", message: /insists on a bound one/ });
});

test("DPoP: a bearer grant is bound at its next refresh once the server demands that", async () => {
  const world = new World();
  const auth = await world.signIn();
  world.resource.dpop_bound_access_tokens_required = true;
  world.routes[world.url] = ({ headers }) => (headers.dpop ? undefined : json({}, 401, { "www-authenticate": "DPoP" }));
  assert.equal(await world.call(auth), "ann");
  assert.equal(await world.call(world.provider()), "ann");
  assert.deepEqual(
    world.refreshes.map((request) => readProof(request).x),
    [readProof(world.requests.at(-1)).x],
  );
});

test("a service's stored token costs no digest after the provider's first", async (t) => {
  const world = new World();
  const auth = service(world);
  await world.call(auth);
  const digest = t.mock.method(crypto.subtle, "digest");
  assert.equal(await world.call(auth), "machine");
  assert.equal(digest.mock.callCount(), 0);
});
