// Gets a client id when the caller has none: a metadata document's URL, or dynamic registration (RFC 7591).

import { classify } from "./address.js";
import type { Discovery } from "./discovery.js";
import { authError, excerpt } from "./failures.js";
import { passingFailure, send } from "./http.js";
import { milliseconds } from "./json.js";
import { withLease } from "./lease.js";
import type { AuthorizationCodeOptions } from "./options.js";
import { Slot, type ObtainedClient, type Terms } from "./records.js";
import type { Reach } from "./url-guard.js";

/**
 * An authorization server that has forgotten a client tells only the user's browser, so new sign-ins move on to a new
 * registration after this long. Grants keep their own copy.
 */
const REUSE_MS = 24 * 60 * 60_000;
const SECRET_METHODS = ["client_secret_basic", "client_secret_post"] as const;

/** Shared by all users: a registration identifies the application. */
const slotOf = ({ store, redirectUri, clientMetadata }: AuthorizationCodeOptions, issuer: string) =>
  new Slot(store, "registration", issuer, String(redirectUri), clientMetadata);

async function register(reach: Reach, options: AuthorizationCodeOptions, { authority, metadata }: Discovery) {
  const redirect = new URL(options.redirectUri);
  const offered = authority.endpoints.token_endpoint_auth_methods_supported;
  const request = {
    client_name: "mayfly-mcp",
    application_type: redirect.protocol === "https:" && classify(redirect) !== "loopback" ? "web" : "native",
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: ["none", ...SECRET_METHODS].find((method) => offered?.includes(method)) ?? "none",
    ...options.clientMetadata,
    redirect_uris: [String(options.redirectUri)],
  };
  const reply = await send(reach, {
    what: "the registration endpoint",
    url: metadata.registration_endpoint,
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
  });
  const { client_id: id, client_secret: secret, client_secret_expires_at: expiry, ...rest } = reply.json ?? {};
  if (!reply.ok || typeof id !== "string" || !id) {
    const why = excerpt([rest.error ?? "no client_id", rest.error_description].filter(Boolean).join(": "));
    const reason = `${reply.from} answered ${reply.status} (${why}); set client, or change clientMetadata`;
    throw passingFailure(reply) ?? authError(reason, { status: reply.status });
  }
  const method = rest.token_endpoint_auth_method;
  return {
    id,
    secret: typeof secret === "string" && method !== "none" ? secret : undefined,
    secretMethod: SECRET_METHODS.find((each) => each === (method ?? request.token_endpoint_auth_method)),
    keepUntil: Math.min(Date.now() + REUSE_MS, milliseconds(expiry) ?? Infinity),
  };
}

/** In the specification's order of preference. Returns nothing when the caller's own client is to be used. */
export async function obtainClient(
  reach: Reach,
  options: AuthorizationCodeOptions,
  found: Discovery,
): Promise<ObtainedClient | undefined> {
  const { issuer } = found.authority;
  const takesDocuments = found.metadata.client_id_metadata_document_supported === true;
  if (options.client) return undefined;
  if (options.clientMetadataUrl && takesDocuments) return { id: options.clientMetadataUrl };
  if (!found.metadata.registration_endpoint) {
    const cure = takesDocuments ? "clientMetadataUrl, or client and issuer" : "client and issuer";
    throw authError(`${excerpt(issuer)} does not register clients by itself; set ${cure}`);
  }

  const slot = slotOf(options, issuer);
  const done = () => slot.read();
  const work = async () => {
    const client = await register(reach, options, found);
    await slot.update(() => client);
    return client;
  };
  const { id, secret, secretMethod } = (await done()) ?? (await withLease(slot, { done, work, signal: reach.signal }));
  return { id, secret, secretMethod };
}

/** For a client that the authorization server no longer knows. */
export async function forgetClient(options: AuthorizationCodeOptions, { authority, client }: Terms): Promise<void> {
  if (client) await slotOf(options, authority.issuer).update((kept) => (kept?.id === client.id ? undefined : kept));
}
