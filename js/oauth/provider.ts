// What every flow shares: answers the core from the store, and presents the token.

import type { AuthProvider, Challenge } from "mayfly-mcp";
import { MetadataMissing, type Dealings, type Discovery } from "./discovery.js";
import { createDpopKey, dpopHeaders, importDpopKey } from "./dpop.js";
import type { OAuthClient, OAuthStore, ProviderOptions } from "./options.js";
import { Slot, type Authority, type Grant, type Terms } from "./records.js";
import { askedFor, chooseScopes } from "./scopes.js";
import { serverId } from "./switches.js";

/** Past it, a session with an older token sends it as a bearer token, is refused, and asks again. */
const MAX_REMEMBERED_KEYS = 1_000;

/** Whose tokens a provider deals in. */
export interface Account {
  flow: string;
  user?: string;
  /** A digest of whatever else decides whose token it is. */
  fingerprint?(): Promise<string>;
  store: OAuthStore;
  options: ProviderOptions & { client?: OAuthClient };
}

export interface Place extends Dealings {
  grant: Slot<"grant">;
}

/** A request for a token that the store could not answer. */
export interface Need extends Place {
  reason: "start" | "refused" | "scope";
  challenge?: Challenge;
  signal: AbortSignal;
  stored?: Grant;
  /** Whether a grant, such as one that another request has just stored, answers it. */
  isMetBy(grant: Grant): boolean;
}

/** The part of a key that says whose record it is. */
export const namesOf = ({ flow, user, options: { issuer, client, scope, dpop = false } }: Account) => [
  flow,
  user,
  issuer,
  client?.id,
  scope,
  dpop,
];

/**
 * The issuer is in the key as far as the options name it. One that discovery chose is in the record, so that a stored
 * token costs one read, and `sameAuthority` keeps it from any other issuer.
 */
export async function placeOf(account: Account, url: string | URL): Promise<Place> {
  const { user, store, options } = account;
  const server = serverId(url);
  const fingerprint = account.fingerprint ? [await account.fingerprint()] : [];
  const grant = new Slot(store, "grant", ...namesOf(account), server, ...fingerprint);
  return { options, server, store, credentialsId: options.client?.id ?? user, grant };
}

export const sameAuthority = (a: Authority, b: Authority) => a.issuer === b.issuer && a.resource === b.resource;

/** The terms of a new grant. Nothing carries over from another issuer's. */
export async function newTerms(place: Place, found: Discovery, challenge?: Challenge, old?: Terms): Promise<Terms> {
  const { authority, listedScopes: listed } = found;
  const earlier = old && sameAuthority(old.authority, authority) ? old : undefined;
  return {
    authority,
    scopes: chooseScopes({ earlier: earlier?.scopes, own: place.options.scope, challenge, listed }),
    dpopKey: found.needsDpop || earlier?.dpopKey ? await createDpopKey() : undefined,
  };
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
      const need: Need = { ...place, reason, challenge, signal, stored, isMetBy };
      try {
        return handOut(stored && isMetBy(stored) ? stored : await obtain(need));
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
