// The provider for a user who signs in through a browser.

import { McpError, type AuthProvider } from "mayfly-mcp";
import { checkAuthorizationCode, checkServerUrl } from "./check-options.js";
import { discover } from "./discovery.js";
import { authError, usageError } from "./failures.js";
import { withLease } from "./lease.js";
import type { AuthorizationCodeOptions } from "./options.js";
import { placeOf } from "./place.js";
import { createProvider, type Need } from "./provider.js";
import type { Grant } from "./records.js";
import { refresh } from "./refresh.js";
import { beginSignIn, finishSignIn, type UserAccount } from "./sign-in.js";
import { countStepUp } from "./terms.js";
import { revoke } from "./token-endpoint.js";
import { parseUrl } from "./url-guard.js";

/** One user's authorization, at any number of servers. */
export interface SignInProvider extends AuthProvider {
  /** Opens a sign-in without waiting for a call to need one, and returns the URL to send the user to. */
  begin(server: string | URL): Promise<string>;
  /**
   * Finishes a sign-in from the URL, or the path and query, that your callback route was given. Rejects with `auth`
   * unless this same user began it in the last ten minutes and it is still unused. Returns the MCP server's URL.
   */
  finish(callbackUrl: string | URL): Promise<{ server: string }>;
  /**
   * Forgets the user's tokens for a server, then revokes them if the authorization server offers that. `error` says why
   * revoking failed; the tokens are forgotten all the same.
   */
  signOut(server: string | URL): Promise<{ revoked: boolean; error?: McpError }>;
}

async function obtain(account: UserAccount, need: Need): Promise<Grant> {
  const { reason, challenge, stored } = need;
  const stepUps = reason === "scope" ? countStepUp(stored?.stepUps, challenge) : undefined;
  const refreshed = reason !== "scope" && stored?.refreshToken ? await refresh(need, account.options) : {};
  if (refreshed.grant) return refreshed.grant;

  const found = refreshed.found ?? (await discover(need, challenge, stored?.authority));
  const authorizationUrl = await beginSignIn(account, need, found, { challenge, stored, stepUps });
  const again = `the user must sign in again${refreshed.refusal ? `: ${refreshed.refusal.reason}` : ""}`;
  const why = stepUps ? "the user must consent to more scopes" : stored ? again : "the user must sign in";
  throw authError(why, { authorizationUrl });
}

async function signOut(account: UserAccount, server: string | URL) {
  const place = await placeOf(account, checkServerUrl(server));
  // Under the lease, so that a refresh in flight ends first and its new tokens are the ones revoked.
  const grant = await withLease(place.grant, { work: () => place.grant.take() });
  if (!grant?.authority.endpoints.revocation_endpoint) return { revoked: false };
  const parties = { ...grant, client: grant.client ?? account.options.client };
  try {
    // RFC 7009, section 2.1: revoking a refresh token should end its access tokens too.
    if (grant.refreshToken) await revoke(place, parties, grant.refreshToken, "refresh_token");
    else await revoke(place, parties, grant.accessToken, "access_token");
    return { revoked: true };
  } catch (error) {
    if (error instanceof McpError) return { revoked: false, error };
    throw error;
  }
}

/**
 * The authorization code flow with PKCE, for one user. A call that needs a sign-in rejects with kind `auth` and an
 * `authorizationUrl`. All state is in `store`, so make a provider wherever one is needed: it does no I/O.
 */
export function authorizationCode(options: AuthorizationCodeOptions): SignInProvider {
  options = checkAuthorizationCode(options);
  const account = { flow: "authorization-code", user: options.user, store: options.store, options };
  return {
    ...createProvider(account, (need) => obtain(account, need)),
    async begin(server) {
      const place = await placeOf(account, checkServerUrl(server));
      const stored = await place.grant.read();
      return beginSignIn(account, place, await discover(place, undefined, stored?.authority), { stored });
    },
    async finish(callbackUrl) {
      const url = parseUrl(callbackUrl, new URL(options.redirectUri));
      if (!url) throw usageError("finish takes the callback's URL");
      return { server: await finishSignIn(account, url.searchParams) };
    },
    signOut: (server) => signOut(account, server),
  };
}
