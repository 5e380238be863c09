// Refuses bad options when a provider is made. Errors name the option and never show its value.
// A provider keeps a deep copy, so that changing the caller's objects for the next user cannot change it.

import * as shape from "../shape.js";
import { classify } from "./address.js";
import { FIRST_SEEN } from "./discovery.js";
import { usageError } from "./failures.js";
import type {
  AuthorizationCodeOptions,
  ClientCredentialsOptions,
  EnterpriseManagedOptions,
  IssuerSwitches,
  OAuthClient,
  ProviderOptions,
  WorkloadIdentityOptions,
} from "./options.js";
import { parseUrl } from "./url-guard.js";

const { rule } = shape;

/** Timers overflow past it. */
const LARGEST_NUMBER = 2 ** 31 - 1;
const OWN_PARAMS =
  /^(client_.*|code.*|dpop_jkt|grant_type|redirect_uri|refresh_token|resource|response_type|scope|state|assertion)$/;

const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isWebUrl = (value: unknown) => /^https?:$/.test(parseUrl(value)?.protocol ?? "");

function demand(holds: unknown, reason: string): asserts holds {
  if (!holds) throw usageError(reason);
}

function demandAll(options: object, names: string[], prefix = "") {
  for (const name of names) demand(name in options, `${prefix}${name} is required`);
}

const oneOf = (...choices: string[]) => rule(choices.join(" or "), (value) => choices.includes(value as string));
/** Kept as text, since a `URL` can be changed. */
const url = (expected: string, test: (url: URL) => unknown): shape.Rule => [
  expected,
  (value) => {
    const parsed = parseUrl(value);
    return parsed && test(parsed) ? String(value) : undefined;
  },
];

const text = rule("a string that is not empty", isText);
const webUrl = url("an HTTP or HTTPS URL", isWebUrl);
const amount = rule(`from 1 to ${LARGEST_NUMBER}`, (n) => typeof n === "number" && n >= 1 && n <= LARGEST_NUMBER);
const assertion = rule("a string or a function", (value) => isText(value) || shape.isFunction(value));
const params: shape.Rule = [
  "an object of strings",
  (value) =>
    shape.isObject(value) && Object.values(value).every((each) => typeof each === "string") ? { ...value } : undefined,
];

const client = shape.object({
  id: text,
  secret: text,
  secretMethod: oneOf("client_secret_basic", "client_secret_post"),
  privateKey: rule("PEM text or a private CryptoKey", (key) => isText(key) || (key as CryptoKey).type === "private"),
  algorithm: rule(
    "ES, RS or PS with 256, 384 or 512, or Ed25519",
    (name) => isText(name) && /^([ERP]S(256|384|512)|Ed25519)$/.test(name),
  ),
  keyId: text,
});

const SWITCHES: shape.Rules = {
  assumePkce: shape.flag,
  metadataIssuer: text,
  server: webUrl,
  resource: rule("a string or false", (value) => isText(value) || value === false),
  authorizeParams: params,
  tokenParams: params,
};

const SHARED: shape.Rules = {
  issuer: rule(`a URL or "${FIRST_SEEN}"`, (value) => value === FIRST_SEEN || (isText(value) && isWebUrl(value))),
  scope: rule("a space-separated string", (value) => typeof value === "string"),
  dpop: shape.flag,
  issuers: shape.object(),
  fetch: shape.fetcher,
  allowUrl: shape.callback,
  timeout: amount,
  responseBytes: amount,
  client,
  store: rule("an OAuthStore, with get and an atomic swap (Workers KV has none; use durableObjectStore)", (store) =>
    shape.hasMethods(store, "get", "swap"),
  ),
};

const SIGN_IN: shape.Rules = {
  ...SHARED,
  user: text,
  redirectUri: url(
    "an HTTPS, loopback or app URL without a fragment",
    (url) => !url.hash && (url.protocol !== "http:" || classify(url) === "loopback"),
  ),
  clientMetadataUrl: url("an HTTPS URL with a path", (url) => url.protocol === "https:" && url.pathname !== "/"),
  clientMetadata: shape.json,
};

const ENTERPRISE: shape.Rules = {
  ...SHARED,
  user: text,
  assertion,
  assertionType: oneOf("id_token", "saml2"),
  identityProvider: shape.object({ tokenEndpoint: webUrl, client }),
};

const WORKLOAD: shape.Rules = { ...SHARED, assertion, workload: text };

function checkClient(client: OAuthClient, name: string) {
  demandAll(client, ["id"], `${name}.`);
  demand(!(client.secret && client.privateKey), `${name} takes a secret or a privateKey, not both`);
  demand(
    typeof client.privateKey !== "string" || client.algorithm,
    `${name}.algorithm is required with a PEM privateKey`,
  );
}

function checkSwitches([issuer, given]: [string, unknown]): [string, IssuerSwitches] {
  const name = `issuers[${JSON.stringify(issuer)}]`;
  demand(isWebUrl(issuer), `the key of ${name} must be an issuer's URL`);
  const switches: IssuerSwitches = shape.checkOptions(given, SWITCHES, usageError, `${name}.`);
  const { server, resource, authorizeParams, tokenParams } = switches;
  for (const param of Object.keys({ ...authorizeParams, ...tokenParams }))
    demand(!OWN_PARAMS.test(param), `${name} cannot set ${param}, which the provider sets`);
  demand(
    server || (resource ?? authorizeParams ?? tokenParams) === undefined,
    `${name}.server is required: it names the MCP server that resource, authorizeParams and tokenParams apply to`,
  );
  return [issuer, switches];
}

function checked<T extends ProviderOptions & { client?: OAuthClient }>(
  given: T,
  rules: shape.Rules,
  required: string[],
): T {
  const options = shape.checkOptions(given, rules, usageError) as T;
  demandAll(options, required);
  if (options.client) checkClient(options.client, "client");
  options.issuers &&= Object.fromEntries(Object.entries(options.issuers).map(checkSwitches));
  return options;
}

export function checkAuthorizationCode(given: AuthorizationCodeOptions) {
  const options = checked(given, SIGN_IN, ["user", "store", "redirectUri"]);
  demand(!options.client || options.issuer, "issuer is required with client: it names who may get its credentials");
  return options;
}

export function checkClientCredentials(given: ClientCredentialsOptions) {
  const options = checked(given, SHARED, ["issuer", "client"]);
  demand(options.client.secret ?? options.client.privateKey, "client needs a secret or a privateKey");
  return options;
}

export function checkEnterpriseManaged(given: EnterpriseManagedOptions) {
  const options = checked(given, ENTERPRISE, ["issuer", "user", "assertion", "identityProvider", "client"]);
  demandAll(options.identityProvider, ["tokenEndpoint", "client"], "identityProvider.");
  checkClient(options.identityProvider.client, "identityProvider.client");
  return options;
}

export function checkWorkloadIdentity(given: WorkloadIdentityOptions) {
  const options = checked(given, WORKLOAD, ["issuer", "assertion"]);
  demand(!options.store || options.workload, "workload is required with store: tokens are kept under it");
  return options;
}

export function checkServerUrl(server: string | URL) {
  demand(isWebUrl(server), "the server must be an HTTP or HTTPS URL");
  return server;
}
