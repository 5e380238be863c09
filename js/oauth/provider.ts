// What every flow shares: answers the core from the store, and presents the token.

import type { AuthProvider, Challenge } from "mayfly-mcp";
import { MetadataMissing } from "./discovery.js";
import { dpopHeaders, importDpopKey } from "./dpop.js";
import { placeOf, type Account, type Place } from "./place.js";
import type { Grant } from "./records.js";
import { askedFor } from "./terms.js";

/** Past it, a session with an older token sends it as a bearer token, is refused, and asks again. */
const MAX_REMEMBERED_KEYS = 1_000;

/** A request for a token that the store could not answer. */
export interface Need extends Place {
  reason: "start" | "refused" | "scope";
  challenge?: Challenge;
  signal: AbortSignal;
  stored?: Grant;
  /** Whether a grant, such as one that another request has just stored, answers it. */
  isMetBy(grant: Grant): boolean;
}

/** `obtain` gets and stores a grant, or throws. */
export function createProvider(account: Account, obtain: (need: Need) => Promise<Grant>): AuthProvider {
  const dpopKeys = new Map<string, { jwk: JsonWebKey; imported?: CryptoKeyPair }>();

  function handOut({ accessToken, bound, dpopKey }: Grant): string {
    if (bound && dpopKey && dpopKeys.get(accessToken)?.jwk.d !== dpopKey.d) {
      dpopKeys.set(accessToken, { jwk: dpopKey });
      if (dpopKeys.size > MAX_REMEMBERED_KEYS) dpopKeys.delete(dpopKeys.keys().next().value as string);
    }
    return accessToken;
  }

  return {
    async token({ reason, rejected, challenge, url, signal }) {
      const place = await placeOf(account, url);
      const isMetBy = (grant: Grant) =>
        grant.accessToken !== rejected &&
        Date.now() < (grant.renewAt ?? Infinity) &&
        (reason !== "scope" || askedFor(grant, challenge));

      const stored = await place.grant.read();
      if (!stored && reason === "start") return undefined;
      if (stored && isMetBy(stored)) return handOut(stored);
      try {
        return handOut(await obtain({ ...place, reason, challenge, signal, stored, isMetBy }));
      } catch (thrown) {
        if (reason !== "start" || !stored) throw thrown;
        // Either the token has time left, or sending it will draw a challenge that says where the metadata has moved.
        if (Date.now() < (stored.expiresAt ?? 0) || thrown instanceof MetadataMissing) return handOut(stored);
        throw thrown;
      }
    },

    hint: "a renewed token was refused too; if the server wants another audience, set issuers[issuer].resource, or authorizeParams and tokenParams",
    signsTokenOnly: true,

    async sign(request) {
      const key = dpopKeys.get(request.token);
      if (!key) return { authorization: `Bearer ${request.token}` };
      key.imported ??= await importDpopKey(key.jwk);
      return dpopHeaders(key.imported, request);
    },
  };
}
