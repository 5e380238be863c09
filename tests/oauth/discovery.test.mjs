// Finding the authorization server, and the switches for those that depart from the specification.

import assert from "node:assert/strict";
import { test } from "node:test";
import { failure, json, World } from "./mock-world.mjs";

const begin = async (world, options) => new URL(await world.provider(options).begin(world.url));
const withSwitches = (world, switches) => ({ issuers: { [world.issuer]: switches } });

test("Keycloak behind a CDN: any 4xx or HTML page is a miss, and the URLs are tried in order", async () => {
  const world = new World({ issuer: "https://as.example/realms/main" });
  world.challenge = "Bearer";
  world.routes = {
    [world.resourceUrl]: () => new Response("<html>"),
    "https://mcp.example/.well-known/oauth-protected-resource": () => json(world.resource),
    "https://as.example/.well-known/oauth-authorization-server/realms/main": () => json({}, 403),
    "https://as.example/.well-known/openid-configuration/realms/main": () => json({}, 429),
    "https://as.example/realms/main/.well-known/openid-configuration": () => json(world.metadata),
  };
  await world.signIn();
  assert.deepEqual(
    world.requests.slice(1, 6).map(({ url }) => url),
    Object.keys(world.routes),
  );
});

test("a server with no metadata gets the fixed paths of 2025-03-26, but an outage does not", async () => {
  const world = new World();
  world.routes[world.resourceUrl] = () => json({}, 503);
  await assert.rejects(begin(world), { kind: "http", status: 503, retryable: true });
  world.routes[world.resourceUrl] = () => json({}, 404);
  await assert.rejects(world.call(world.provider()), { kind: "auth", message: /challenge names was not found/ });
  world.routes["https://mcp.example/register"] = () => json({ client_id: "old" }, 201);
  assert.match((await begin(world)).href, /^https:\/\/mcp.example\/authorize\?.*code_challenge=/);
});

test("the resource is sent byte for byte if it is the server or a parent, and refused otherwise", async () => {
  const world = new World();
  for (const resource of ["https://mcp.example", "https://mcp.example/", "HTTPS://MCP.example:443/mcp/"]) {
    world.resource.resource = resource;
    assert.equal((await begin(world)).searchParams.get("resource"), resource);
  }
  const others = ["https://mcp.example/m", "https://mcp.example/mcp/a", "https://mcp.example/mcp?tenant=b", 7];
  for (const resource of [...others, "https://mcp.example.other.example/mcp", "http://mcp.example/mcp", "api://x"]) {
    world.resource.resource = resource;
    await assert.rejects(begin(world), { kind: "auth", message: /not this server.*issuers\["https:.*"\]\.resource/ });
  }
});

test("Entra: the resource can be replaced or left out, for one server only", async () => {
  for (const resource of ["api://app", false]) {
    const world = new World();
    const options = withSwitches(world, { server: world.url, resource });
    assert.equal((await begin(world, options)).searchParams.get("resource"), resource || null);
    const auth = await world.signIn(world.provider(options));
    world.accessTokens.clear();
    await world.call(auth);
    const sent = world.sentTo(world.tokenUrl).map(({ params }) => params.resource);
    assert.deepEqual(sent, Array(2).fill(resource || undefined));

    const elsewhere = withSwitches(world, { server: "https://other.example/mcp", resource });
    assert.equal((await begin(world, elsewhere)).searchParams.get("resource"), world.url);
  }
});

test("Auth0: extra parameters reach both endpoints, for one server only", async () => {
  const world = new World();
  const extra = { authorizeParams: { audience: "a&b" }, tokenParams: { audience: "a&b" } };
  const options = withSwitches(world, { server: world.url, ...extra });
  assert.equal((await begin(world, options)).searchParams.get("audience"), "a&b");
  await world.signIn(world.provider(options));
  assert.equal(world.sentTo(world.tokenUrl)[0].params.audience, "a&b");
  const elsewhere = withSwitches(world, { server: "https://other.example/mcp", ...extra });
  assert.equal((await begin(world, elsewhere)).searchParams.get("audience"), null);
});

test("a refusal of the resource or the audience names its switch", async () => {
  const world = new World();
  for (const [body, message] of [
    [{ error: "invalid_target" }, /issuers\["https:\/\/as.example"\]\.resource/],
    [{ error: "access_denied", error_description: "No audience parameter" }, /\]\.authorizeParams and tokenParams/],
  ]) {
    world.routes[world.tokenUrl] = () => json(body, 400);
    await assert.rejects(world.signIn(), { kind: "auth", message });
  }
});

test("Cognito: without advertised PKCE the sign-in is refused, until that one issuer is excused", async () => {
  const world = new World();
  world.metadata.code_challenge_methods_supported = ["plain"];
  await assert.rejects(begin(world), { message: /is \["plain"\].*issuers\["https:\/\/as.example"\]\.assumePkce/ });
  delete world.metadata.code_challenge_methods_supported;
  await assert.rejects(begin(world, { issuers: { "https://other.example": { assumePkce: true } } }), /assumePkce/);
  const url = await begin(world, withSwitches(world, { assumePkce: true }));
  assert.equal(url.searchParams.get("code_challenge_method"), "S256");
});

test("Atlassian: another issuer in the metadata is refused, until that one value is accepted", async () => {
  const world = new World();
  const options = withSwitches(world, { metadataIssuer: "https://cf.as.example" });
  world.metadata.issuer = "https://as.example/";
  await assert.rejects(begin(world, options), /another issuer/);
  world.metadata.issuer = "https://cf.as.example";
  await assert.rejects(begin(world), { kind: "auth", message: /as.example states.*cf.as.example.*\.metadataIssuer/ });
  assert.equal(await world.call(await world.signIn(world.provider(options))), "ann");
});

test("GitHub: JSON is asked for, and an error counts on a 200", async () => {
  const world = new World();
  world.routes[world.tokenUrl] = ({ headers }) =>
    headers.accept === "application/json" ? json({ error: "bad_verification_code" }) : new Response("error=form");
  await assert.rejects(world.signIn(), { kind: "auth", message: /bad_verification_code/ });
});

test("the caller's client is offered to its own issuer only, wherever that is in the list", async () => {
  const world = new World();
  const options = { issuer: world.issuer, client: { id: "app", secret: "hunter2" } };
  world.resource.authorization_servers = ["https://other.example", world.issuer];
  assert.equal((await begin(world, options)).origin, world.issuer);
  world.resource.authorization_servers = ["https://other.example"];
  await assert.rejects(begin(world, options), { kind: "auth", message: /other.example, but.*as.example/ });
  assert.ok(!world.requests.some(({ url }) => url.includes("other.example")));
});

test("whatever value a metadata or token member has, the outcome is a result or a plain McpError", async () => {
  const odd = [null, 0, -1, 1e308, "", "x", "a\nb", true, [], [null, 7], {}, { toString: 1 }];
  const members = {
    resource: ["resource", "authorization_servers", "scopes_supported"],
    metadata: [...Object.keys(new World().metadata), "scopes_supported", "token_endpoint_auth_methods_supported"],
    token: ["access_token", "token_type", "expires_in", "refresh_token", "error", "error_description"],
    client: ["client_id", "client_secret", "client_secret_expires_at", "error", "token_endpoint_auth_method"],
  };
  for (const [part, names] of Object.entries(members)) {
    for (const [name, value] of names.flatMap((name) => odd.map((value) => [name, value]))) {
      const world = new World();
      const spoil = async (_request, usual) => json({ ...(await usual().json()), [name]: value });
      const { resourceUrl, metadataUrl, tokenUrl, metadata } = world;
      const urls = { resource: resourceUrl, metadata: metadataUrl, token: tokenUrl };
      world.routes[urls[part] ?? metadata.registration_endpoint] = spoil;
      const auth = world.provider();
      const flow = async () => {
        await auth.finish(world.consent(await auth.begin(world.url)));
        await auth.signOut(world.url);
      };
      await flow().catch((error) => assert.equal(error.kind, "auth", `${name}=${JSON.stringify(value)}: ${error}`));
    }
  }
});

test("the client's own headers and fetch are not used for other hosts", async () => {
  const world = new World();
  const seen = [];
  const fetch = (url, init) => (seen.push(url), world.fetch(url, init));
  await failure(world.call(world.provider(), "whoami", { fetch, headers: { "x-api-key": "k" } }));
  const withKey = world.requests.filter(({ headers }) => headers["x-api-key"]).map(({ url }) => url);
  assert.deepEqual([seen, withKey], [[world.url], [world.url]]);
  assert.ok(world.sentTo(world.metadataUrl).length);
});
