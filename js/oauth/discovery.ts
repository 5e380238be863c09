// Finds an MCP server's authorization server and reads its metadata (RFC 9728, RFC 8414).

import { McpError, type Challenge } from "mayfly-mcp";
import type { Members } from "../shape.js";
import { authError, excerpt, switchName } from "./failures.js";
import { passingFailure, send } from "./http.js";
import { strings } from "./json.js";
import type { Place } from "./place.js";
import { Slot, type Authority } from "./records.js";
import { switchesFor } from "./switches.js";
import { admit, parseUrl, type Reach } from "./url-guard.js";

export const FIRST_SEEN = "unsafe-first-seen";

export interface Discovery {
  authority: Authority;
  /** All of the authorization server's metadata. */
  metadata: Members;
  /** The scopes that the MCP server lists. */
  listedScopes: string[];
  needsDpop: boolean;
}

export class MetadataMissing extends McpError {
  constructor() {
    super({ kind: "auth", reason: "the resource metadata that the server's challenge names was not found" });
  }
}

const trimmedPath = (url: URL) => url.pathname.replace(/\/$/, "");

/**
 * The first document that has `member`. A 4xx or a page of something else is a miss. If all miss, an outage among them
 * is thrown: it must not look as if the server had no metadata. Nor must it look as if the server had moved, so a
 * document after an outage counts only if it `fits`.
 */
async function firstDocument(
  reach: Reach,
  what: string,
  member: string,
  urls: string[],
  fits?: (found: Members) => boolean,
) {
  let outage: McpError | undefined;
  for (const url of new Set(urls)) {
    try {
      const reply = await send(reach, { what, url });
      if (reply.ok && reply.json?.[member] !== undefined && (!outage || !fits || fits(reply.json))) return reply.json;
      outage ??= passingFailure(reply);
    } catch (thrown) {
      // In a browser, a 404 without CORS headers looks like this.
      if (!(thrown instanceof McpError) || thrown.kind !== "network") throw thrown;
      outage ??= thrown;
    }
  }
  if (outage) throw outage;
  return undefined;
}

async function readResourceMetadata(reach: Reach, named: string | undefined, known?: Authority) {
  const server = new URL(reach.server);
  const root = `${server.origin}/.well-known/oauth-protected-resource`;
  const urls = [...(named ? [named] : []), root + trimmedPath(server), root];
  // A guessed URL may fail for good, as a 404 without CORS headers does, and must not hide a real move.
  const fits = ({ resource, authorization_servers: issuers }: Members) =>
    !named ||
    !known ||
    (strings(issuers).includes(known.issuer) &&
      (resource === known.resource || switchesFor(reach, known.issuer).resource !== undefined));
  const document = await firstDocument(reach, "the resource metadata", "resource", urls, fits);
  if (!document && named) throw new MetadataMissing();
  return document;
}

async function readIssuerMetadata(reach: Reach, issuer: string): Promise<Members | undefined> {
  const url = await admit(reach, "the authorization server", issuer);
  const path = trimmedPath(url);
  return firstDocument(reach, "the authorization server's metadata", "issuer", [
    `${url.origin}/.well-known/oauth-authorization-server${path}`,
    `${url.origin}/.well-known/openid-configuration${path}`,
    `${url.origin}${path}/.well-known/openid-configuration`,
  ]);
}

/** The issuer that "unsafe-first-seen" has pinned for the caller's own client or workload. */
const firstIssuer = ({ account: { store, options, user } }: Place) =>
  new Slot(store, "first-issuer", options.client?.id ?? user);

function notTheIssuer(offered: string[], wanted: string): McpError {
  const names = excerpt(offered.join(", "));
  return authError(`the server's authorization server is ${names}, but the provider's issuer is ${excerpt(wanted)}`);
}

/** The caller's issuer; else the one that issued the current tokens, one with switches, or the first. */
async function chooseIssuer(place: Place, offered: string[], current?: string): Promise<string> {
  const { issuer, issuers = {} } = place.options;
  const wanted = issuer === FIRST_SEEN ? (await firstIssuer(place).read())?.issuer : issuer;
  const chosen = [wanted, current, ...Object.keys(issuers), offered[0]].find((each) => each && offered.includes(each));
  if (!chosen) throw authError("the resource metadata names no authorization server");
  if (wanted && chosen !== wanted) throw notTheIssuer(offered, wanted);
  return chosen;
}

async function pinIssuer(place: Place, issuer: string): Promise<void> {
  const { after } = await firstIssuer(place).update((pinned) => pinned ?? { issuer });
  if (after && after.issuer !== issuer) throw notTheIssuer([issuer], after.issuer);
}

/** A resource may be the server's URL or a parent of it. Otherwise the server would get tokens meant for another. */
function covers(resource: unknown, server: URL): resource is string {
  const url = parseUrl(resource);
  if (!url || url.origin !== server.origin || url.hash || (url.search && url.search !== server.search)) return false;
  return `${server.pathname}/`.startsWith(`${trimmedPath(url)}/`);
}

function chooseResource(reach: Reach, issuer: string, advertised: unknown): string | undefined {
  const { resource } = switchesFor(reach, issuer);
  if (resource !== undefined) return resource || undefined;
  if (covers(advertised, new URL(reach.server))) return advertised;
  throw authError(
    `the resource metadata is for ${excerpt(advertised)}, which is not this server; ` +
      `to use that resource all the same, set ${switchName(issuer, "resource")}`,
  );
}

/** Revision 2025-03-26 has fixed paths for a server without metadata, and demands PKCE of it. */
const defaultMetadata = (issuer: string, origin: string): Members => ({
  issuer,
  authorization_endpoint: `${origin}/authorize`,
  token_endpoint: `${origin}/token`,
  registration_endpoint: `${origin}/register`,
  code_challenge_methods_supported: ["S256"],
});

/** Always asks afresh, so that a server which has moved to another issuer is noticed. */
export async function discover(place: Place, challenge?: Challenge, known?: Authority): Promise<Discovery> {
  const { origin, pathname } = new URL(place.server);
  const resourceMetadata = challenge?.resourceMetadata ?? known?.resourceMetadata;
  const described = await readResourceMetadata(place, resourceMetadata, known);
  // With no resource metadata the origin is the issuer (2025-03-26), and nobody has said how that is spelled.
  const offered = described ? strings(described.authorization_servers) : [origin, `${origin}/`];
  const issuer = await chooseIssuer(place, offered, known?.issuer);
  const advertised = described ? described.resource : origin + (pathname === "/" ? "" : pathname);
  const resource = chooseResource(place, issuer, advertised);

  const metadata =
    (await readIssuerMetadata(place, issuer)) ?? (described ? undefined : defaultMetadata(issuer, origin));
  if (!metadata) throw authError(`the authorization server ${excerpt(issuer)} has no metadata at any well-known URL`);
  const accepted: unknown[] = [...(described ? [issuer] : offered), switchesFor(place, issuer).metadataIssuer];
  if (!accepted.includes(metadata.issuer))
    throw authError(
      `the metadata of ${excerpt(issuer)} states another issuer, ${excerpt(metadata.issuer)}; ` +
        `to accept it, set ${switchName(issuer, "metadataIssuer")}`,
    );
  const { revocation_endpoint: revocation, token_endpoint_auth_methods_supported: methods } = metadata;
  const endpoints = {
    issuer: metadata.issuer as string,
    token_endpoint: (await admit(place, "the token endpoint", metadata.token_endpoint)).href,
    revocation_endpoint: typeof revocation === "string" ? revocation : undefined,
    token_endpoint_auth_methods_supported: methods === undefined ? undefined : strings(methods),
    authorization_response_iss_parameter_supported: metadata.authorization_response_iss_parameter_supported === true,
  };
  if (place.options.issuer === FIRST_SEEN) await pinIssuer(place, issuer);

  const schemes = challenge?.schemes ?? [];
  return {
    authority: { issuer, endpoints, resource, resourceMetadata },
    metadata,
    listedScopes: strings(described?.scopes_supported),
    needsDpop:
      place.options.dpop === true ||
      described?.dpop_bound_access_tokens_required === true ||
      (schemes.includes("dpop") && !schemes.includes("bearer")),
  };
}
