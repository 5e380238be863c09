// A Worker that signs each visitor in to an MCP server, and calls a tool as that visitor.

import { createClient, McpError } from "mayfly-mcp";
import { authorizationCode, durableObjectStore } from "mayfly-mcp/oauth";

export { OAuthDurableObject } from "mayfly-mcp/oauth";

const SIGN_OUT = `<form method="post" action="/sign-out"><button>Sign out</button></form>`;

const escape = (text) => text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

const page = (html, status = 200) =>
  new Response(`<!doctype html><title>MCP sign-in</title>${html}`, {
    status,
    headers: { "content-type": "text/html; charset=utf-8", "cache-control": "no-store" },
  });

async function route(request, env, ctx, user) {
  const { origin, pathname } = new URL(request.url);
  const auth = authorizationCode({
    user,
    store: durableObjectStore(env.OAUTH),
    redirectUri: `${origin}/callback`,
    clientMetadata: { client_name: "mayfly-mcp example" },
  });

  switch (`${request.method} ${pathname}`) {
    case "GET /": {
      const client = createClient({ url: env.MCP_URL });
      const result = await client.session((mcp) => mcp.callTool({ name: env.MCP_TOOL }), { auth, ctx });
      return page(`<pre>${escape(result.content.map((part) => part.text ?? "").join("\n"))}</pre>${SIGN_OUT}`);
    }
    case "GET /callback":
      await auth.finish(request.url);
      return new Response(null, { status: 303, headers: { location: "/" } });
    case "POST /sign-out":
      await auth.signOut(env.MCP_URL);
      return new Response(null, { status: 303, headers: { location: "/" } });
    default:
      return page("Not found", 404);
  }
}

function failurePage(thrown) {
  const error = McpError.from(thrown);
  if (!error) throw thrown;
  if (error.authorizationUrl) return page(`<a href="${escape(error.authorizationUrl)}">Sign in</a>`, 401);
  return page(`<p>${escape(error.message)}</p>`, error.kind === "auth" ? 403 : 502);
}

export default {
  async fetch(request, env, ctx) {
    // A random cookie stands in for your application's own sign-in, which is where a real user id comes from.
    const known = request.headers.get("cookie")?.match(/(?:^|; )visitor=([\da-f-]{36})(?:;|$)/)?.[1];
    const user = known ?? crypto.randomUUID();
    const response = await route(request, env, ctx, user).catch(failurePage);
    if (!known && request.method === "GET") {
      const secure = request.url.startsWith("https:") ? "; Secure" : "";
      response.headers.set("set-cookie", `visitor=${user}; Path=/; HttpOnly; SameSite=Lax${secure}`);
    }
    return response;
  },
};
