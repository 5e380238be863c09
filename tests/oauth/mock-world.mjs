// An MCP server and its authorization server as one recording `fetch` that connects nowhere. For faults.

import { createClient } from "mayfly-mcp";
import { authorizationCode, memoryStore } from "mayfly-mcp/oauth";

export const json = (body, status = 200, headers = {}) => Response.json(body, { status, headers });
export const redirect = (location, status = 302) => new Response(null, { status, headers: { location } });

/** Resolves to the error, and fails if there is none. */
export const failure = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(value)}`)),
    (error) => error,
  );

export class World {
  /** Every request, as `{ url, method, headers, body, params }`. */
  requests = [];
  /** Overrides by URL. One that returns nothing leaves the request to `usual`, which it can also call. */
  routes = {};
  /** The grant behind each access token that the MCP server takes. */
  accessTokens = new Map();
  lifetime = 3600;
  /** The scope that each tool needs. */
  needs = {};
  store = memoryStore();
  #codes = new Map();
  #refreshTokens = new Map();
  #serial = 0;

  constructor({ url = "https://mcp.example/mcp", issuer = "https://as.example" } = {}) {
    this.url = url;
    this.resourceUrl = `${new URL(url).origin}/.well-known/oauth-protected-resource/mcp`;
    this.resource = { resource: url, scopes_supported: ["read"] };
    this.challenge = `Bearer resource_metadata="${this.resourceUrl}"`;
    this.moveTo(issuer);
  }

  moveTo(issuer) {
    const { origin, pathname } = new URL(issuer);
    this.issuer = issuer;
    this.tokenUrl = `${origin}/token`;
    this.resource.authorization_servers = [issuer];
    this.metadataUrl = `${origin}/.well-known/oauth-authorization-server${pathname.replace(/\/$/, "")}`;
    this.metadata = {
      issuer,
      authorization_endpoint: `${origin}/authorize`,
      token_endpoint: this.tokenUrl,
      registration_endpoint: `${origin}/register`,
      revocation_endpoint: `${origin}/revoke`,
      code_challenge_methods_supported: ["S256"],
    };
  }

  fetch = async (url, init = {}) => {
    const { method = "GET", signal } = init;
    const body = await new Response(init.body).text();
    const params = Object.fromEntries(new URLSearchParams(body));
    const request = { url, method, headers: Object.fromEntries(new Headers(init.headers)), body, params, signal };
    this.requests.push(request);
    const usual = () => this.#usual(request);
    return (await this.routes[url]?.(request, usual)) ?? usual();
  };

  sentTo(url) {
    return this.requests.filter((request) => request.url === url);
  }

  get refreshes() {
    return this.requests.filter(({ params }) => params.grant_type === "refresh_token");
  }

  provider(options) {
    const { store, fetch } = this;
    return authorizationCode({ user: "ann", store, fetch, redirectUri: "https://app.example/callback", ...options });
  }

  session(auth, body, options) {
    return createClient({ url: this.url, fetch: this.fetch, protocol: "2026-07-28" }).session(body, {
      auth,
      ...options,
    });
  }

  /** Resolves to the name of whoever the server took the caller for. */
  async call(auth, name = "whoami", options = {}) {
    return (await this.session(auth, (mcp) => mcp.callTool({ name }), options)).content[0].text;
  }

  /** Plays the browser, and returns the callback's URL. */
  consent(authorizationUrl, who = "ann") {
    const { redirect_uri: redirectUri, state, scope } = Object.fromEntries(new URL(authorizationUrl).searchParams);
    const code = `code-${++this.#serial}`;
    this.#codes.set(code, { who, scope });
    return `${redirectUri}?${new URLSearchParams({ code, state, iss: this.metadata.issuer })}`;
  }

  async signIn(auth = this.provider(), who = "ann", tool = undefined) {
    const error = await failure(this.call(auth, tool));
    if (!error.authorizationUrl) throw error;
    await auth.finish(this.consent(error.authorizationUrl, who));
    return auth;
  }

  #usual(request) {
    if (request.url === this.url) return this.#mcp(request);
    if (request.url === this.resourceUrl) return json(this.resource);
    if (request.url === this.metadataUrl) return json(this.metadata);
    if (request.url === this.tokenUrl) return this.#token(request);
    if (request.url === this.metadata.registration_endpoint)
      return json({ client_id: `client-${++this.#serial}` }, 201);
    return new Response(null, { status: request.url === this.metadata.revocation_endpoint ? 200 : 404 });
  }

  #mcp({ headers, body }) {
    const grant = this.accessTokens.get(headers.authorization?.split(" ")[1]);
    if (!grant || grant.revoked) return json({}, 401, { "www-authenticate": this.challenge });
    const { id, params } = JSON.parse(body);
    const scope = this.needs[params.name];
    if (scope && !grant.scope?.split(" ").includes(scope))
      return json({}, 403, { "www-authenticate": `${this.challenge}, error="insufficient_scope", scope="${scope}"` });
    const result = { content: [{ type: "text", text: grant.who }], tools: [{ name: grant.who, inputSchema: {} }] };
    const hints = { resultType: "complete", ttlMs: 60_000, cacheScope: "private" };
    return json({ jsonrpc: "2.0", id, result: { ...result, ...hints } });
  }

  /** Refresh tokens rotate, and using one twice revokes its grant. */
  #token({ params, headers }) {
    let grant = { who: "machine", scope: params.scope };
    if (params.code) grant = this.#codes.get(params.code);
    if (params.refresh_token) grant = this.#refreshTokens.get(params.refresh_token);
    if (grant && params.refresh_token && params.refresh_token !== grant.latest) grant.revoked = true;
    if (!grant || grant.revoked) return json({ error: "invalid_grant" }, 400);
    this.#codes.delete(params.code);
    const accessToken = `access-${++this.#serial}`;
    grant.latest = `refresh-${this.#serial}`;
    this.accessTokens.set(accessToken, grant);
    this.#refreshTokens.set(grant.latest, grant);
    const type = headers.dpop ? "DPoP" : "Bearer";
    return json({
      access_token: accessToken,
      token_type: type,
      refresh_token: grant.latest,
      expires_in: this.lifetime,
    });
  }
}

/** Moves `Date.now()` on for the rest of the test `t`. */
export function skipTime(t, ms) {
  const before = Date.now.mock ? Date.now() - (performance.timeOrigin + performance.now()) : 0;
  const now = () => Math.round(performance.timeOrigin + performance.now() + before + ms);
  if (Date.now.mock) Date.now.mock.mockImplementation(now);
  else t.mock.method(Date, "now", now);
}

/** A promise and the function that resolves it. */
export function gate() {
  let open;
  return { opened: new Promise((resolve) => (open = resolve)), open };
}
