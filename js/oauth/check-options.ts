// Refuses bad options when a provider is made. Errors name the option and never show its value.

import { classify } from "./address.js";
import { FIRST_SEEN } from "./discovery.js";
import { excerpt, usageError } from "./failures.js";
import type {
  AuthorizationCodeOptions,
  ClientCredentialsOptions,
  EnterpriseManagedOptions,
  IssuerSwitches,
  OAuthClient,
  OAuthStore,
  WorkloadIdentityOptions,
} from "./options.js";
import { parseUrl } from "./url-guard.js";

/** Timers overflow past it. */
const LARGEST_NUMBER = 2 ** 31 - 1;
const OWN_PARAMS =
  /^(client_.*|code.*|dpop_jkt|grant_type|redirect_uri|refresh_token|resource|response_type|scope|state|assertion)$/;

type Check = (value: unknown, name: string) => void;

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;
const isText = (value: unknown): value is string => typeof value === "string" && value !== "";
const isFunction = (value: unknown) => typeof value === "function";
const isWebUrl = (value: unknown) => /^https?:$/.test(parseUrl(value)?.protocol ?? "");

function demand(holds: unknown, reason: string): asserts holds {
  if (!holds) throw usageError(reason);
}

const must =
  (be: string, test: (value: unknown) => unknown): Check =>
  (value, name) =>
    demand(test(value), `${name} must be ${be}`);

const oneOf = (...choices: string[]) => must(choices.join(" or "), (value) => choices.includes(value as string));

function shape(fields: Record<string, Check>, required: string[] = []): Check {
  return (value, name) => {
    demand(isObject(value), `${name || "the options"} must be an object`);
    const path = (key: string) => (name ? `${name}.${key}` : key);
    for (const key of required) demand(value[key] !== undefined, `${path(key)} is required`);
    for (const [key, member] of Object.entries(value)) {
      demand(Object.hasOwn(fields, key), `unknown option ${excerpt(path(key))}`);
      if (member !== undefined) fields[key]?.(member, path(key));
    }
  };
}

const text = must("a string that is not empty", isText);
const flag = must("true or false", (value) => typeof value === "boolean");
const webUrl = must("an HTTP or HTTPS URL", isWebUrl);
const amount = must(`from 1 to ${LARGEST_NUMBER}`, (n) => typeof n === "number" && n >= 1 && n <= LARGEST_NUMBER);
const assertion = must("a string or a function", (value) => isText(value) || isFunction(value));

const params: Check = (value, name) => {
  demand(isObject(value), `${name} must be an object`);
  for (const [key, member] of Object.entries(value)) {
    demand(typeof member === "string", `${name}.${key} must be a string`);
    demand(!OWN_PARAMS.test(key), `${name} cannot set ${key}, which the provider sets`);
  }
};

const clientShape = shape(
  {
    id: text,
    secret: text,
    secretMethod: oneOf("client_secret_basic", "client_secret_post"),
    privateKey: must("PEM text or a private CryptoKey", (key) => isText(key) || (key as CryptoKey)?.type === "private"),
    algorithm: must("ES, RS or PS with 256, 384 or 512, or Ed25519", (name) =>
      /^([ERP]S(256|384|512)|Ed25519)$/.test(String(name)),
    ),
    keyId: text,
  },
  ["id"],
);

const client: Check = (value, name) => {
  clientShape(value, name);
  const { secret, privateKey, algorithm } = value as OAuthClient;
  demand(!(secret && privateKey), `${name} takes a secret or a privateKey, not both`);
  demand(typeof privateKey !== "string" || algorithm, `${name}.algorithm is required with a PEM privateKey`);
};

const switchesShape = shape({
  assumePkce: flag,
  metadataIssuer: text,
  server: webUrl,
  resource: must("a string or false", (value) => isText(value) || value === false),
  authorizeParams: params,
  tokenParams: params,
});

const issuers: Check = (value, name) => {
  demand(isObject(value), `${name} must be an object`);
  for (const [issuer, switches] of Object.entries(value)) {
    const path = `${name}[${JSON.stringify(issuer)}]`;
    demand(isWebUrl(issuer), `the key of ${path} must be an issuer's URL`);
    switchesShape(switches, path);
    const { server, resource, authorizeParams, tokenParams } = switches as IssuerSwitches;
    demand(
      server || (resource ?? authorizeParams ?? tokenParams) === undefined,
      `${path}.server is required: it names the MCP server that resource, authorizeParams and tokenParams apply to`,
    );
  }
};

const SHARED: Record<string, Check> = {
  issuer: must(`a URL or "${FIRST_SEEN}"`, (value) => value === FIRST_SEEN || (isText(value) && isWebUrl(value))),
  scope: must("a space-separated string", (value) => typeof value === "string"),
  dpop: flag,
  issuers,
  fetch: must("a function or a service binding", (value) => isFunction(isObject(value) ? value.fetch : value)),
  allowUrl: must("a function", isFunction),
  timeout: amount,
  responseBytes: amount,
  client,
  store: must(
    "an OAuthStore, with get and an atomic swap (Workers KV has none; use durableObjectStore)",
    (store) => isFunction((store as OAuthStore)?.get) && isFunction((store as OAuthStore).swap),
  ),
};

/** Returns a copy, so that changing the caller's object for the next user cannot change this provider's. */
function checked<T>(options: T, own: Record<string, Check>, required: string[]): T {
  shape({ ...SHARED, ...own }, required)(options, "");
  return { ...options };
}

const redirectUri = must("an HTTPS, loopback or app URL without a fragment", (value) => {
  const url = parseUrl(value);
  return url && !url.hash && (url.protocol !== "http:" || classify(url) === "loopback");
});

const clientMetadataUrl = must("an HTTPS URL with a path", (value) => {
  const url = isText(value) ? parseUrl(value) : undefined;
  return url?.protocol === "https:" && url.pathname !== "/";
});

export function checkAuthorizationCode(given: AuthorizationCodeOptions) {
  const own = { user: text, redirectUri, clientMetadataUrl, clientMetadata: must("an object", isObject) };
  const options = checked(given, own, ["user", "store", "redirectUri"]);
  demand(!options.client || options.issuer, "issuer is required with client: it names who may get its credentials");
  return options;
}

export function checkClientCredentials(given: ClientCredentialsOptions) {
  const options = checked(given, {}, ["issuer", "client"]);
  demand(options.client.secret ?? options.client.privateKey, "client needs a secret or a privateKey");
  return options;
}

export function checkEnterpriseManaged(given: EnterpriseManagedOptions) {
  const identityProvider = shape({ tokenEndpoint: webUrl, client }, ["tokenEndpoint", "client"]);
  const own = { user: text, assertion, assertionType: oneOf("id_token", "saml2"), identityProvider };
  return checked(given, own, ["issuer", "user", "assertion", "identityProvider", "client"]);
}

export function checkWorkloadIdentity(given: WorkloadIdentityOptions) {
  const options = checked(given, { assertion, workload: text }, ["issuer", "assertion"]);
  demand(!options.store || options.workload, "workload is required with store: tokens are kept under it");
  return options;
}

export function checkServerUrl(server: string | URL) {
  webUrl(server, "the server");
  return server;
}
