// oidc-provider in front of an MCP server from the official SDK, whose one tool says who called it.

import { createHash, generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import Provider from "oidc-provider";

const HOUR = 3600;

async function listen() {
  const server = createServer({ keepAliveTimeout: 600_000 });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, origin: `http://127.0.0.1:${server.address().port}` };
}

function createProvider(issuer, resource, clients, state) {
  const signingKey = generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" });
  const lifetime = () => state.lifetimes.shift() ?? HOUR;
  return new Provider(issuer, {
    clients,
    jwks: { keys: [signingKey] },
    cookies: { keys: ["for tests"] },
    clockTolerance: 0,
    rotateRefreshToken: true,
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    ttl: {
      AccessToken: lifetime,
      ClientCredentials: lifetime,
      ...Object.fromEntries(["Grant", "Interaction", "RefreshToken", "Session"].map((name) => [name, HOUR])),
    },
    features: {
      clientCredentials: { enabled: true },
      dPoP: { enabled: true, nonceSecret: Buffer.alloc(32, 7), requireNonce: () => true },
      registration: { enabled: true },
      revocation: { enabled: true, allowedPolicy: (_context, client, token) => client.clientId === token.clientId },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo(_context, asked) {
          if (asked !== resource) throw new Error(`Unknown resource ${asked}`);
          return { scope: "tools", audience: resource };
        },
      },
    },
  });
}

/** Whether the request presents `token` in the way that it was issued for. */
function isPresentedRightly({ headers }, token) {
  if (!token.jkt) return headers.authorization.startsWith("Bearer ");
  if (!headers.authorization.startsWith("DPoP ")) return false;
  const { crv, kty, x, y } = JSON.parse(Buffer.from(headers.dpop.split(".")[0], "base64url")).jwk;
  return createHash("sha256").update(JSON.stringify({ crv, kty, x, y })).digest("base64url") === token.jkt;
}

function whoami({ authInfo }) {
  const mcp = new McpServer({ name: "protected", version: "1.0.0" });
  mcp.registerTool("whoami", {}, () => ({ content: [{ type: "text", text: authInfo.extra.who }] }));
  return mcp;
}

/**
 * `state.lifetimes` are the seconds that the next access tokens last, `state.tokenDelayMs` holds back token replies,
 * `state.refused` are tokens that the MCP server no longer takes, and `state.grants` lists the token requests.
 */
export async function startRealServers({ clients = [] } = {}) {
  const [authorization, resource] = await Promise.all([listen(), listen()]);
  const url = `${resource.origin}/mcp`;
  const state = { lifetimes: [], tokenDelayMs: 0, refused: new Set(), grants: [], issued: [] };

  const provider = createProvider(authorization.origin, url, clients, state);
  provider.use(async (context, next) => {
    await next();
    // Its pages import a web font.
    if (typeof context.body === "string") context.body = context.body.replace(/@import url\(.*?\);/g, "");
    if (context.path !== "/token") return;
    state.grants.push(`${context.oidc.params?.grant_type} ${context.body.error ?? "ok"}`);
    if (context.body.access_token) state.issued.push(context.body);
    await sleep(state.tokenDelayMs);
  });
  authorization.server.on("request", provider.callback());

  const handler = createMcpHandler(whoami);
  resource.server.on("request", async (request, response) => {
    if (request.url === "/metadata") {
      const metadata = { resource: url, authorization_servers: [authorization.origin], scopes_supported: ["tools"] };
      return response.end(JSON.stringify(metadata));
    }
    const value = request.headers.authorization?.split(" ")[1];
    const token = value && ((await provider.AccessToken.find(value)) ?? (await provider.ClientCredentials.find(value)));
    if (token?.aud !== url || state.refused.has(value) || !isPresentedRightly(request, token)) {
      return response
        .writeHead(401, { "www-authenticate": `Bearer resource_metadata="${resource.origin}/metadata"` })
        .end();
    }
    request.auth = { token: value, scopes: [token.scope], extra: { who: token.accountId ?? token.clientId } };
    await toNodeHandler(handler)(request, response);
  });

  async function close() {
    for (const { server } of [authorization, resource]) server.close().closeAllConnections();
    await handler.close();
  }
  return { url, issuer: authorization.origin, provider, state, close };
}

/** Fills in oidc-provider's login and consent forms without a browser, and returns the callback's URL. */
export async function consent(authorizationUrl, login) {
  const cookies = new Map();
  let url = new URL(authorizationUrl);
  let body;
  for (const { origin } = url; url.origin === origin;) {
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    const html = await response.text();
    if (response.status >= 400) throw new Error(`oidc-provider answered ${response.status}: ${html.slice(-600)}`);
    const prompt = html.match(/name="prompt" value="(\w+)"/)?.[1];
    body = prompt && new URLSearchParams({ prompt, login, password: "any" });
    if (!prompt) url = new URL(response.headers.get("location"), url);
  }
  return url.href;
}
