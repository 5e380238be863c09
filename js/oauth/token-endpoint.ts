// Asks an authorization server for tokens, and revokes them.

import { McpError } from "mayfly-mcp";
import * as oauth from "oauth4webapi";
import type { Members } from "../shape.js";
import { authenticate } from "./client-authentication.js";
import { dpopSigner, importDpopKey } from "./dpop.js";
import { authError, describeRefusal, excerpt, scrubbedCause, usageError } from "./failures.js";
import { passingFailure, send, type Reply } from "./http.js";
import { milliseconds } from "./json.js";
import type { OAuthClient } from "./options.js";
import type { Authority, Tokens } from "./records.js";
import { switchesFor } from "./switches.js";
import { admit, type Reach } from "./url-guard.js";

const SECRET_PARAMS = /(token|code|verifier|secret|assertion)$/;
const LONGEST_MARGIN_MS = 30_000;

/** Who asks whom. */
export interface Parties {
  authority: Authority;
  client?: OAuthClient;
  dpopKey?: JsonWebKey;
}

export type GrantParams = { grant_type: string } & Record<string, string | undefined>;

/** A definite no from the endpoint, as against a failure that may pass. */
export class Refusal extends McpError {
  readonly #oauthError: unknown;

  constructor(reason: string, { status, json }: Reply) {
    super({ kind: "auth", reason, status });
    this.#oauthError = json?.error;
  }

  is(...oauthErrors: string[]): boolean {
    return oauthErrors.includes(this.#oauthError as string);
  }
}

type Compose = (
  server: oauth.AuthorizationServer,
  client: oauth.Client,
  authentication: oauth.ClientAuth,
  options: oauth.TokenEndpointRequestOptions,
) => Promise<Response>;

/** oauth4webapi writes and signs the request. We send it and read the reply, as real replies are looser than it allows. */
async function post(reach: Reach, what: string, { authority, client }: Parties, compose: Compose) {
  let request!: { url: string; body: URLSearchParams; headers: Record<string, string> };
  const authentication = await authenticate(client, authority.endpoints);
  try {
    await compose({ ...authority.endpoints }, { client_id: client?.id ?? "unsent" }, authentication, {
      [oauth.allowInsecureRequests]: true,
      [oauth.customFetch]: (url, { body, headers }) => {
        request = { url, body, headers };
        return Promise.resolve(new Response());
      },
    });
  } catch (thrown) {
    throw usageError(`the request to ${what} could not be signed: ${scrubbedCause(thrown, []).message}`);
  }
  const secrets = [...request.body].filter(([name]) => SECRET_PARAMS.test(name)).map(([, value]) => value);
  secrets.push(client?.secret ?? "", request.headers.authorization?.slice("Basic ".length) ?? "");
  // No signal: a code or a rotating token is spent once it is sent, so the answer must be read.
  const reply = await send({ ...reach, signal: undefined }, { ...request, what, body: `${request.body}`, secrets });
  return { reply, secrets, issuer: authority.issuer };
}

/** Throws unless the reply is a success. `error` counts on any status, as GitHub sends it with 200. */
function check({ reply, secrets, issuer }: { reply: Reply; secrets: string[]; issuer: string }): void {
  const { from, ok, status, json } = reply;
  const passing = passingFailure(reply);
  if (passing) throw passing;
  if (json?.error)
    throw new Refusal(
      `${from} refused: ${describeRefusal(issuer, json.error, json.error_description, secrets)}`,
      reply,
    );
  if (!ok) throw new Refusal(`${from} answered ${status}`, reply);
}

/** Returns the reply's JSON, which has an `access_token`. */
export async function exchange(reach: Reach, parties: Parties, grant: GrantParams) {
  const { issuer, resource } = parties.authority;
  const all = Object.entries({ ...switchesFor(reach, issuer).tokenParams, resource, ...grant });
  const params = all.filter((entry): entry is [string, string] => Boolean(entry[1]));
  const keys = parties.dpopKey && (await importDpopKey(parties.dpopKey));
  const attempt = (nonce?: string) =>
    post(reach, "the token endpoint", parties, (server, client, authentication, options) =>
      oauth.genericTokenEndpointRequest(server, client, authentication, grant.grant_type, params, {
        ...options,
        DPoP: keys && dpopSigner(keys, nonce),
      }),
    );

  let outcome = await attempt();
  const nonce = outcome.reply.headers.get("dpop-nonce");
  if (keys && nonce && outcome.reply.json?.error === "use_dpop_nonce") outcome = await attempt(nonce);
  check(outcome);
  const { from, json, status } = outcome.reply;
  // RFC 6749, A.12. Nothing else is safe in a header.
  if (typeof json?.access_token !== "string" || !/^[\x20-\x7e]+$/.test(json.access_token))
    throw authError(`${from} did not answer with JSON that has a valid access_token`, { status });
  return json as Members & { access_token: string };
}

export async function requestTokens(reach: Reach, parties: Parties, grant: GrantParams): Promise<Tokens> {
  const json = await exchange(reach, parties, grant);
  const type = excerpt(json.token_type ?? "bearer").toLowerCase();
  const bound = type === "dpop" && parties.dpopKey !== undefined;
  if (!bound && type !== "bearer") throw authError(`the token endpoint issued a token of type ${type}`);
  // A refresh has rotated the token by now, and refusing its answer would lose the grant.
  if (!bound && reach.options.dpop && grant.grant_type !== "refresh_token")
    throw authError("the token endpoint issued a bearer token, but the dpop option insists on a bound one");

  const lifetime = milliseconds(json.expires_in);
  return {
    accessToken: json.access_token,
    bound,
    refreshToken: (typeof json.refresh_token === "string" && json.refresh_token) || undefined,
    expiresAt: lifetime && Date.now() + lifetime,
    renewAt: lifetime && Date.now() + lifetime - Math.min(lifetime / 10, LONGEST_MARGIN_MS),
  };
}

/** RFC 7009. */
export async function revoke(reach: Reach, parties: Parties, token: string, type: string): Promise<void> {
  const what = "the revocation endpoint";
  await admit(reach, what, parties.authority.endpoints.revocation_endpoint);
  const additionalParameters = { token_type_hint: type };
  check(
    await post(reach, what, parties, (server, client, authentication, options) =>
      oauth.revocationRequest(server, client, authentication, token, { ...options, additionalParameters }),
    ),
  );
}
