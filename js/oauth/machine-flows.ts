// The providers that need no browser: client credentials, enterprise-managed authorization and workload identity.

import type { AuthProvider } from "mayfly-mcp";
import { calculatePKCECodeChallenge } from "oauth4webapi";
import { checkClientCredentials, checkEnterpriseManaged, checkWorkloadIdentity } from "./check-options.js";
import { discover } from "./discovery.js";
import { authError, calling, excerpt, usageError } from "./failures.js";
import { withLease } from "./lease.js";
import type {
  Assertion,
  ClientCredentialsOptions,
  EnterpriseManagedOptions,
  MachineOptions,
  WorkloadIdentityOptions,
} from "./options.js";
import { createProvider, type Need } from "./provider.js";
import type { Terms } from "./records.js";
import { memoryStore } from "./stores/memory.js";
import { askedFor, newTerms } from "./terms.js";
import { exchange, requestTokens, type GrantParams } from "./token-endpoint.js";

const JWT_BEARER = "urn:ietf:params:oauth:grant-type:jwt-bearer";
const TOKEN_TYPE = "urn:ietf:params:oauth:token-type:";

type Options = MachineOptions & Partial<Pick<EnterpriseManagedOptions, "client" | "identityProvider">>;

/**
 * Tenants that share a store can differ only in these, and a stored token must not go to one who could not have got it.
 * PKCE's challenge is a SHA-256 digest as text.
 */
const fingerprintOf = ({ client, identityProvider, issuers }: Options) =>
  calculatePKCECodeChallenge(JSON.stringify([client, identityProvider, issuers]));

/** A provider that can get a new token whenever it likes, by the grant that `grantParams` describes. */
function machineProvider(
  { flow, user, options }: { flow: string; user?: string; options: Options },
  grantParams: (terms: Terms, need: Need) => GrantParams | Promise<GrantParams>,
): AuthProvider {
  // The text is kept and not the promise, which on Workers would belong to the request that made it.
  let digest: string | undefined;
  const fingerprint = async () => (digest ??= await fingerprintOf(options));
  return createProvider({ flow, user, options, fingerprint, store: options.store ?? memoryStore() }, (need) => {
    const { reason, challenge, signal } = need;
    let { stored } = need;

    async function done() {
      stored = await need.grant.read();
      return stored && need.isMetBy(stored) ? stored : undefined;
    }

    async function work() {
      if (reason === "scope" && stored && askedFor(stored, challenge))
        throw authError(`the token lacks the scope "${excerpt(challenge?.scope ?? "")}", and asking again cannot help`);
      const terms = await newTerms(need, await discover(need, challenge, stored?.authority), challenge, stored);
      const params = { scope: terms.scopes.join(" "), ...(await grantParams(terms, need)) };
      const tokens = await requestTokens(need, { ...terms, client: options.client }, params);
      const grant = { ...terms, ...tokens, refreshToken: undefined };
      await need.grant.update(() => grant);
      return grant;
    }

    return withLease(need.grant, { done, work, signal });
  });
}

async function readAssertion(assertion: Assertion, { authority }: Terms, { signal }: Need): Promise<string> {
  if (typeof assertion === "string") return assertion;
  const text = await calling("assertion", () => assertion({ issuer: authority.endpoints.issuer, signal }));
  if (typeof text !== "string" || !text) throw usageError("assertion must return a string that is not empty");
  return text;
}

/** A service that acts as itself, with a secret or a signed JWT. */
export function clientCredentials(options: ClientCredentialsOptions): AuthProvider {
  options = checkClientCredentials(options);
  return {
    ...machineProvider({ flow: "client-credentials", options }, () => ({ grant_type: "client_credentials" })),
    extensions: { "io.modelcontextprotocol/oauth-client-credentials": {} },
  };
}

/** A user whose company's identity provider grants access, with no consent page. */
export function enterpriseManaged(options: EnterpriseManagedOptions): AuthProvider {
  options = checkEnterpriseManaged(options);
  const { user, assertion, assertionType = "id_token", identityProvider } = options;
  const endpoint = String(identityProvider.tokenEndpoint);

  async function grantParams(terms: Terms, need: Need): Promise<GrantParams> {
    const { endpoints, resource } = terms.authority;
    const authority = { issuer: endpoint, endpoints: { issuer: endpoint, token_endpoint: endpoint }, resource };
    // The caller chose this URL, so its class of address is as trusted as the MCP server's.
    const granted = await exchange(
      { options, server: endpoint },
      { authority, client: identityProvider.client },
      {
        grant_type: "urn:ietf:params:oauth:grant-type:token-exchange",
        requested_token_type: `${TOKEN_TYPE}id-jag`,
        subject_token: await readAssertion(assertion, terms, need),
        subject_token_type: TOKEN_TYPE + assertionType,
        audience: endpoints.issuer,
        scope: terms.scopes.join(" "),
      },
    );
    // Any other token is the identity provider's own, and must not be passed on.
    if (granted.issued_token_type !== `${TOKEN_TYPE}id-jag`)
      throw authError(`the identity provider issued ${excerpt(granted.issued_token_type)} in place of an ID-JAG`);
    // The grant states the scopes, which may be fewer than were asked for.
    return { grant_type: JWT_BEARER, assertion: granted.access_token, scope: undefined };
  }

  return {
    ...machineProvider({ flow: "enterprise-managed", user, options }, grantParams),
    extensions: { "io.modelcontextprotocol/enterprise-managed-authorization": {} },
  };
}

/** A workload that trades its platform's JWT for a token, with no secret of its own. */
export function workloadIdentity(options: WorkloadIdentityOptions): AuthProvider {
  options = checkWorkloadIdentity(options);
  return machineProvider({ flow: "workload-identity", user: options.workload, options }, async (terms, need) => ({
    grant_type: JWT_BEARER,
    assertion: await readAssertion(options.assertion, terms, need),
  }));
}
