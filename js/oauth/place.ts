// Says whose tokens a provider deals in, and where in the store those for one MCP server are.

import type { OAuthClient, OAuthStore, ProviderOptions } from "./options.js";
import { Slot } from "./records.js";
import type { Reach } from "./url-guard.js";

/** Whose tokens a provider deals in. */
export interface Account {
  flow: string;
  user?: string;
  /** A digest of whatever else decides whose token it is. */
  fingerprint?(): Promise<string>;
  store: OAuthStore;
  options: ProviderOptions & { client?: OAuthClient };
}

/** One account at one MCP server. */
export interface Place extends Reach {
  account: Account;
  grant: Slot<"grant">;
}

/** The one spelling under which a server's records are kept. */
export const serverId = (url: string | URL) => new URL(url).href.split("#", 1)[0] as string;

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
  const server = serverId(url);
  const fingerprint = account.fingerprint ? [await account.fingerprint()] : [];
  const grant = new Slot(account.store, "grant", ...namesOf(account), server, ...fingerprint);
  return { account, options: account.options, server, grant };
}
