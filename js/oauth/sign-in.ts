// The two halves of a sign-in, which may run in different isolates: the authorization URL, and the callback.

import type { Challenge } from "mayfly-mcp";
import * as oauth from "oauth4webapi";
import type { Discovery } from "./discovery.js";
import { dpopSigner, importDpopKey } from "./dpop.js";
import { authError, describeRefusal, excerpt, switchName } from "./failures.js";
import { strings } from "./json.js";
import type { AuthorizationCodeOptions } from "./options.js";
import { namesOf, placeOf, type Account, type Place } from "./place.js";
import { Slot, type Authority, type Terms } from "./records.js";
import { forgetClient, obtainClient } from "./registration.js";
import { switchesFor } from "./switches.js";
import { newTerms } from "./terms.js";
import { Refusal, requestTokens } from "./token-endpoint.js";
import { admit } from "./url-guard.js";

const SIGN_IN_MS = 10 * 60_000;

export interface UserAccount extends Account {
  options: AuthorizationCodeOptions;
}

/** The user is in the key, so nobody else can finish a sign-in, or use it up. */
const slotOf = (account: UserAccount, state: string | null) =>
  new Slot(account.store, "sign-in", ...namesOf(account), state);

function requirePkce(place: Place, { authority: { issuer }, metadata }: Discovery): void {
  const methods = metadata.code_challenge_methods_supported;
  if (strings(methods).includes("S256") || switchesFor(place, issuer).assumePkce) return;
  throw authError(
    `${excerpt(issuer)} does not advertise PKCE with S256 (code_challenge_methods_supported is ${excerpt(methods)}); ` +
      `if it does support it, set ${switchName(issuer, "assumePkce")}`,
  );
}

/** Stores a new open sign-in, and returns the URL to send the user to. */
export async function beginSignIn(
  account: UserAccount,
  place: Place,
  found: Discovery,
  { challenge, stored, stepUps }: { challenge?: Challenge; stored?: Terms; stepUps?: Terms["stepUps"] },
): Promise<string> {
  const { options } = account;
  requirePkce(place, found);
  const url = await admit(place, "the authorization endpoint", found.metadata.authorization_endpoint);
  const client = await obtainClient(place, options, found);
  const terms = { ...(await newTerms(place, found, challenge, stored)), client, stepUps };

  const scopes = new Set(terms.scopes);
  // Never alone, as it would displace the authorization server's default scopes.
  if (scopes.size && strings(found.metadata.scopes_supported).includes("offline_access")) scopes.add("offline_access");
  const state = oauth.generateRandomState();
  const verifier = oauth.generateRandomCodeVerifier();
  const redirectUri = String(options.redirectUri);
  const params = {
    // OpenID Connect Core, section 11: `offline_access` is ignored without it.
    prompt: scopes.has("offline_access") ? "consent" : undefined,
    ...switchesFor(place, found.authority.issuer).authorizeParams,
    response_type: "code",
    client_id: (client ?? options.client)?.id,
    redirect_uri: redirectUri,
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
    resource: found.authority.resource,
    scope: [...scopes].join(" "),
    dpop_jkt: terms.dpopKey && (await dpopSigner(await importDpopKey(terms.dpopKey)).calculateThumbprint()),
  };
  for (const [name, value] of Object.entries(params)) if (value) url.searchParams.set(name, value);

  const open = { ...terms, server: place.server, verifier, redirectUri, keepUntil: Date.now() + SIGN_IN_MS };
  await slotOf(account, state).update(() => open);
  return url.href;
}

/** RFC 9207: `iss` is compared as plain text, before anything else in the callback is believed. */
function readCode(params: URLSearchParams, { issuer, endpoints }: Authority): string {
  const repeated = ["state", "iss", "code"].find((name) => params.getAll(name).length > 1);
  if (repeated) throw authError(`the callback has more than one ${repeated}`);
  const { iss, code, error, error_description: description } = Object.fromEntries(params);
  const expected = excerpt(endpoints.issuer);
  if (iss === undefined && endpoints.authorization_response_iss_parameter_supported)
    throw authError(`the callback has no iss, although ${expected} always sends it`);
  if (iss !== undefined && iss !== endpoints.issuer)
    throw authError(`the callback is from ${excerpt(iss)}, but the sign-in began at ${expected}`);
  if (error) throw authError(`the sign-in was refused: ${describeRefusal(issuer, error, description, [code ?? ""])}`);
  if (!code) throw authError("the callback has no code");
  return code;
}

/** Uses up the open sign-in that the callback names, stores its grant, and returns the MCP server's URL. */
export async function finishSignIn(account: UserAccount, params: URLSearchParams): Promise<string> {
  const { options } = account;
  const open = await slotOf(account, params.get("state")).take();
  if (!open)
    throw authError(
      "the callback matches no open sign-in: it expired, was used, or was begun by another user or with other options",
    );
  const { authority, client, scopes, dpopKey, stepUps } = open;
  const place = await placeOf(account, open.server);
  try {
    const tokens = await requestTokens(
      place,
      { authority, client: client ?? options.client, dpopKey },
      {
        grant_type: "authorization_code",
        code: readCode(params, authority),
        code_verifier: open.verifier,
        redirect_uri: open.redirectUri,
      },
    );
    // With nothing to renew it by, a token is used to its very end.
    const renewAt = tokens.refreshToken ? tokens.renewAt : tokens.expiresAt;
    await place.grant.update(() => ({ authority, client, scopes, dpopKey, stepUps, ...tokens, renewAt }));
    return open.server;
  } catch (thrown) {
    if (thrown instanceof Refusal && thrown.is("invalid_client")) await forgetClient(options, open);
    throw thrown;
  }
}
