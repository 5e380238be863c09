// Chooses what a grant is asked for with, its scopes and its key, and bounds how often a user is asked for more.

import type { Challenge } from "mayfly-mcp";
import type { Discovery } from "./discovery.js";
import { createDpopKey } from "./dpop.js";
import { authError, excerpt } from "./failures.js";
import type { Place } from "./place.js";
import type { Authority, Terms } from "./records.js";

const STEP_UP_WINDOW_MS = 60 * 60_000;
const MAX_STEP_UPS = 10;
/** A second try is for the user who left a box unticked. */
const MAX_STEP_UPS_FOR_ONE_SCOPE = 2;

const split = (scope = "") => scope.split(" ").filter(Boolean);

/** What was asked before, with the caller's and the challenge's scopes; failing those two, all that the server lists. */
function chooseScopes(from: { earlier?: string[]; own?: string; challenge?: Challenge; listed: string[] }) {
  const named = [...split(from.own), ...split(from.challenge?.scope)];
  const added = named.length || from.own !== undefined ? named : from.listed;
  return [...new Set([...(from.earlier ?? []), ...added])];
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

export function askedFor({ scopes }: Terms, challenge?: Challenge): boolean {
  const asked = new Set(scopes);
  return split(challenge?.scope).every((scope) => asked.has(scope));
}

/** The recent step-ups with one more for `challenge`. Throws if consent is evidently not helping. */
export function countStepUp(earlier: Terms["stepUps"] = [], challenge?: Challenge): Terms["stepUps"] {
  const scope = split(challenge?.scope).sort().join(" ");
  const recent = earlier.filter(({ at }) => at > Date.now() - STEP_UP_WINDOW_MS);
  const same = recent.filter((stepUp) => stepUp.scope === scope);
  if (same.length >= MAX_STEP_UPS_FOR_ONE_SCOPE || recent.length >= MAX_STEP_UPS) {
    const reason = `the server wants the scope "${excerpt(scope)}" after ${recent.length} new consents within an hour`;
    throw authError(`${reason}; signOut starts afresh`, { status: 403 });
  }
  return [...recent, { scope, at: Date.now() }];
}
