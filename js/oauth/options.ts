// What a caller can set on a provider, and what a store must do.

import type { Fetch } from "mayfly-mcp";

/**
 * Where tokens, open sign-ins and registrations live. Values hold secrets. Reads must see every finished write, and
 * `swap` must be atomic: Workers KV gives neither, so it cannot be a store.
 */
export interface OAuthStore {
  get(key: string): Promise<string | undefined>;
  /**
   * Sets `key` to `next` only if it holds `expected`, and says whether it did. `undefined` stands for no value.
   * The store may forget the value after `keepUntil`, a time as `Date.now()` gives it.
   */
  swap(key: string, expected: string | undefined, next: string | undefined, keepUntil?: number): Promise<boolean>;
}

export type SigningAlgorithm = `${"ES" | "RS" | "PS"}${256 | 384 | 512}` | "Ed25519";

/** A client that was registered beforehand. With neither `secret` nor `privateKey` it is a public client. */
export interface OAuthClient {
  id: string;
  secret?: string;
  /** How `secret` is sent. Default: what the authorization server's metadata offers, Basic first. */
  secretMethod?: "client_secret_basic" | "client_secret_post";
  /** Signs a JWT in place of a secret: a `CryptoKey`, or PKCS #8 PEM text together with `algorithm`. */
  privateKey?: CryptoKey | string;
  algorithm?: SigningAlgorithm;
  /** The `kid` of the signed JWT. */
  keyId?: string;
}

/** Departures from the specification for one authorization server. */
export interface IssuerSwitches {
  /** Go on with S256 although the metadata does not advertise it (Cognito, Entra). */
  assumePkce?: boolean;
  /** The one other `issuer` that the metadata may state (Atlassian). */
  metadataIssuer?: string;
  /**
   * The URL of the one MCP server that `resource`, `authorizeParams` and `tokenParams` apply to. They need it, as they
   * can choose whom a token is for, and any server can name this issuer.
   */
  server?: string | URL;
  /** Sent as `resource` in place of what the server advertises. `false` leaves it out (Entra). */
  resource?: string | false;
  /** Added to the authorization URL, such as Auth0's `audience`. An empty `prompt` leaves that parameter out. */
  authorizeParams?: Record<string, string>;
  /** Added to every token request. */
  tokenParams?: Record<string, string>;
}

/** What every provider takes. */
export interface ProviderOptions {
  /**
   * The only authorization server to deal with, spelled as the MCP server advertises it. Credentials of yours need
   * it, or the MCP server could choose who gets them. "unsafe-first-seen" takes the first one that a server names and
   * pins it in the store.
   */
  issuer?: string;
  /** Space-separated scopes, in place of all that the server lists. Those that a challenge names are added. */
  scope?: string;
  /** Insist on tokens that are bound to a key. Without it, DPoP is used when the server demands it. */
  dpop?: boolean;
  /** Switches by issuer, spelled as the MCP server advertises it. */
  issuers?: Record<string, IssuerSwitches>;
  /** Used for discovery, registration and tokens in place of the global `fetch`. The client's own is never used. */
  fetch?: Fetch | { fetch: Fetch };
  /**
   * Decides on each URL before it is used, redirects included. `allowed` is the default verdict. It is not asked about
   * link-local addresses or other schemes than HTTP and HTTPS, which are always refused.
   */
  allowUrl?(url: URL, context: { allowed: boolean; server: string }): boolean | Promise<boolean>;
  /** Milliseconds for one request, with its redirects and body. Default 30,000. */
  timeout?: number;
  /** Bytes in one response. Default 1 MiB. */
  responseBytes?: number;
}

export interface AuthorizationCodeOptions extends ProviderOptions {
  /** Your own id for the current user, from your own sign-in. Tokens are kept under it. */
  user: string;
  store: OAuthStore;
  /** Your callback route, which calls `finish`. */
  redirectUri: string | URL;
  /** A client that was registered beforehand. Needs `issuer`. */
  client?: OAuthClient;
  /** The HTTPS URL of your client ID metadata document, used where the authorization server takes one. */
  clientMetadataUrl?: string;
  /** Fields for dynamic registration, the last resort, such as `client_name`. */
  clientMetadata?: Record<string, unknown>;
}

/** What the flows without a browser share. */
export interface MachineOptions extends ProviderOptions {
  issuer: string;
  /** Default: memory that belongs to this provider alone. */
  store?: OAuthStore;
}

export interface ClientCredentialsOptions extends MachineOptions {
  /** Needs a `secret` or a `privateKey`. */
  client: OAuthClient;
}

/** A signed statement of identity, or a function that is asked for a current one whenever a token is needed. */
export type Assertion = string | ((context: { issuer: string; signal: AbortSignal }) => string | Promise<string>);

export interface EnterpriseManagedOptions extends MachineOptions {
  /** Your own id for the user whom `assertion` names. Tokens are kept under it. */
  user: string;
  /** What single sign-on gave you for this user. It goes to the identity provider only. */
  assertion: Assertion;
  /** Default "id_token". */
  assertionType?: "id_token" | "saml2";
  /** The company's identity provider, and your client there. */
  identityProvider: { tokenEndpoint: string | URL; client: OAuthClient };
  /** Your client at the MCP server's authorization server. */
  client: OAuthClient;
}

export interface WorkloadIdentityOptions extends MachineOptions {
  /** The JWT that the platform gives this workload. */
  assertion: Assertion;
  /** A name for the workload. Tokens are kept under it, so `store` needs it. */
  workload?: string;
  /** For an authorization server that wants a client as well. */
  client?: OAuthClient;
}
