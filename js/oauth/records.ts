// What is kept in a store, and the versioned reading and writing of it.

import { McpError } from "mayfly-mcp";
import { excerpt, scrubbedCause, usageError } from "./failures.js";
import type { OAuthClient, OAuthStore } from "./options.js";

const VERSION = 1;
const MAX_SWAPS = 100;
const SECRET_FIELDS = ["accessToken", "refreshToken", "secret", "verifier", "d"];

/** The part of an authorization server's metadata (RFC 8414) that outlives discovery. */
export interface Endpoints {
  issuer: string;
  token_endpoint: string;
  revocation_endpoint?: string;
  token_endpoint_auth_methods_supported?: string[];
  authorization_response_iss_parameter_supported?: boolean;
}

/** Who issues tokens for an MCP server, and what they are asked to be for. */
export interface Authority {
  /** As the MCP server advertises it. */
  issuer: string;
  endpoints: Endpoints;
  resource?: string;
  /** Where the server's challenge said that its metadata is. */
  resourceMetadata?: string;
}

/** A client that the authorization server gave us, or the URL of our metadata document. */
export type ObtainedClient = Pick<OAuthClient, "id" | "secret" | "secretMethod">;

/** What tokens are asked for with. */
export interface Terms {
  authority: Authority;
  /** Absent for the caller's own client, whose credentials are never stored. */
  client?: ObtainedClient;
  /** What was asked for, which may be more than was granted. */
  scopes: string[];
  dpopKey?: JsonWebKey;
  /** Recent consents that `insufficient_scope` led to. */
  stepUps?: { scope: string; at: number }[];
}

export interface Tokens {
  accessToken: string;
  /** The access token needs a DPoP proof. */
  bound: boolean;
  refreshToken?: string;
  expiresAt?: number;
  /** A little before `expiresAt`, so that a token does not expire on its way. */
  renewAt?: number;
}

export type Grant = Terms & Tokens;

interface Kinds {
  grant: Grant;
  "sign-in": Terms & { server: string; verifier: string; redirectUri: string };
  registration: ObtainedClient;
  "first-issuer": { issuer: string };
  lease: { holder: string };
}

type Kept<T> = T & { keepUntil?: number };

function secretsIn(text: string | undefined): string[] {
  const secrets: string[] = [];
  try {
    JSON.parse(text ?? "0", (name, value: unknown) => {
      if (SECRET_FIELDS.includes(name)) secrets.push(String(value));
      return value;
    });
  } catch {
    // A damaged record is hidden whole.
  }
  return text ? [text, ...secrets] : [];
}

function storeError(thrown: unknown, ...values: (string | undefined)[]): McpError {
  if (thrown instanceof McpError) return thrown;
  const cause = scrubbedCause(thrown, values.flatMap(secretsIn));
  return new McpError({ kind: "callback", reason: `the OAuth store failed: ${cause.message}`, cause });
}

/** A damaged or outdated record reads as absent. A later version's is an error, so that it is never overwritten. */
function decode<T>(text: string | undefined): Kept<T> | undefined {
  let record: Kept<T & { version?: unknown }> | undefined;
  try {
    record = JSON.parse(text ?? "null") as typeof record;
  } catch {
    return undefined;
  }
  if (record?.version === undefined) return undefined;
  if (record.version !== VERSION)
    throw usageError(`the OAuth store holds a record of version ${excerpt(record.version)}; upgrade mayfly-mcp`);
  return (record.keepUntil ?? Infinity) > Date.now() ? record : undefined;
}

/** One key of a store. */
export class Slot<Kind extends keyof Kinds> {
  readonly key: string;

  constructor(
    readonly store: OAuthStore,
    kind: Kind,
    ...names: unknown[]
  ) {
    // JSON keeps the names apart, whatever characters they hold.
    this.key = JSON.stringify([kind, ...names]);
  }

  async read(): Promise<Kept<Kinds[Kind]> | undefined> {
    return decode(await this.#text());
  }

  /** Applies `change` atomically, and returns what it replaced and what it left. `change` may run several times. */
  async update(change: (current?: Kept<Kinds[Kind]>) => Kept<Kinds[Kind]> | undefined) {
    for (let swaps = 0; swaps < MAX_SWAPS; swaps++) {
      const text = await this.#text();
      const before = decode<Kinds[Kind]>(text);
      const after = change(before);
      if (after === before) return { before, after };
      const next = after && JSON.stringify({ version: VERSION, ...after });
      try {
        if (await this.store.swap(this.key, text, next, after?.keepUntil)) return { before, after };
      } catch (thrown) {
        throw storeError(thrown, text, next);
      }
    }
    throw storeError(`swap refused ${MAX_SWAPS} times in a row`);
  }

  /** Removes the record and returns it. Of several callers, only one gets it. */
  async take(): Promise<Kinds[Kind] | undefined> {
    return (await this.update(() => undefined)).before;
  }

  async #text(): Promise<string | undefined> {
    try {
      return (await this.store.get(this.key)) ?? undefined;
    } catch (thrown) {
      throw storeError(thrown);
    }
  }
}
