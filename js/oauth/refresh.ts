// Refreshes a user's grant, once however many requests need it, and without ever losing a rotated token.

import { discover, type Discovery } from "./discovery.js";
import { createDpopKey } from "./dpop.js";
import { withLease } from "./lease.js";
import type { AuthorizationCodeOptions } from "./options.js";
import { pause } from "./pause.js";
import type { Need } from "./provider.js";
import type { Grant } from "./records.js";
import { forgetClient } from "./registration.js";
import { sameAuthority } from "./terms.js";
import { Refusal, requestTokens } from "./token-endpoint.js";

const SAVE_TRIES = 5;
const SAVE_PAUSE_MS = 200;

/** Without a `grant`, the user must sign in. */
export interface Refreshed {
  grant?: Grant;
  found?: Discovery;
  refusal?: Refusal;
}

/** Replaces `old`, unless the user has signed out or in meanwhile. Returns what is stored now. */
async function replace(need: Need, old: Grant, next: Grant): Promise<Grant | undefined> {
  for (let tries = 1; ; tries++) {
    try {
      return (await need.grant.update((current) => (current?.accessToken === old.accessToken ? next : current))).after;
    } catch (thrown) {
      // `next` may hold the only copy of the refresh token.
      if (tries === SAVE_TRIES) throw thrown;
      await pause(SAVE_PAUSE_MS * tries);
    }
  }
}

export function refresh(need: Need, options: AuthorizationCodeOptions): Promise<Refreshed> {
  let old: Grant;

  async function done(): Promise<Refreshed | undefined> {
    const current = await need.grant.read();
    if (current && need.isMetBy(current)) return { grant: current };
    if (!current?.refreshToken) return {};
    old = current;
    return undefined;
  }

  async function work(confirm: () => Promise<void>): Promise<Refreshed> {
    const found = await discover(need, need.challenge, old.authority);
    if (!sameAuthority(found.authority, old.authority)) return { found };
    // A server that has begun to demand DPoP would refuse every renewed bearer token.
    const dpopKey = old.dpopKey ?? (found.needsDpop ? await createDpopKey() : undefined);
    const terms = { ...old, authority: found.authority, dpopKey };
    const params = { grant_type: "refresh_token", refresh_token: old.refreshToken };
    await confirm();
    try {
      const tokens = await requestTokens(need, { ...terms, client: old.client ?? options.client }, params);
      const refreshToken = tokens.refreshToken ?? old.refreshToken;
      return { grant: await replace(need, old, { ...terms, ...tokens, refreshToken }), found };
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      if (refusal.is("invalid_client")) {
        // The caller's own credentials are wrong. A sign-in cannot cure that, and the grant is good once they are right.
        if (!old.client) throw refusal;
        await forgetClient(options, old);
      }
      // The record stays, so that the next sign-in asks for the same scopes. The second name is GitHub's.
      if (refusal.is("invalid_grant", "bad_refresh_token"))
        await replace(need, old, { ...old, refreshToken: undefined });
      return { found, refusal };
    }
  }

  return withLease(need.grant, { done, work, signal: need.signal });
}
