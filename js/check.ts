// Checks what TypeScript would, for callers who have none: the names and types of options and arguments.

import { McpError } from "./error.js";
import {
  callback,
  checkOptions,
  fetcher,
  flag,
  hasMethods,
  isFunction,
  json,
  object,
  rule,
  signal,
  string,
  USAGE,
  type Members,
  type Rule,
  type Rules,
} from "./shape.js";

/** What a usage error says of its place. */
export interface Where {
  server?: string;
  method?: string;
}

export const usage = (reason: string, where?: Where) => new McpError({ ...USAGE, reason, ...where });

const amount = rule("a number, 0 or more", (value) => typeof value === "number" && value >= 0);
const duration = rule("a number above 0", (value) => typeof value === "number" && value > 0);
const each = (names: string, rule: Rule): Rules => Object.fromEntries(names.split(" ").map((name) => [name, rule]));

/** As pairs. `new Headers` is no use here: it prints the values that it refuses. */
const headers: Rule = [
  "an object, Headers or pairs",
  (value: unknown) => {
    if (typeof value !== "object" || value === null) return undefined;
    const pairs = Symbol.iterator in value ? [...(value as Iterable<unknown[]>)] : Object.entries(value);
    if (!pairs.every((pair) => Array.isArray(pair) && pair.length === 2)) return undefined;
    return pairs.map(([name, text]) => [name, typeof text === "number" ? String(text) : text]);
  },
];

const LIMITS = each(
  "messageBytes bufferedBytes pages listBytes redirects inputRounds queuedChanges cacheBytes",
  amount,
);
const DEADLINES = each("timeout maxTotalTimeout", duration);
const LIFETIME: Rules = { signal, ctx: rule("an object with waitUntil", (value) => hasMethods(value, "waitUntil")) };

export const CREDENTIALS: Rules = {
  headers,
  auth: rule(
    "a token, a function or a provider",
    (value) => typeof value === "string" || isFunction(value) || hasMethods(value, "token"),
  ),
  fetch: fetcher,
};

/** What a hub may give to all of its servers. */
const SHAREABLE: Rules = {
  ...each("onElicit onSample onRoots onLog onDiagnostic trace", callback),
  logLevel: rule("a log level", (value) =>
    /^(debug|info|notice|warning|error|critical|alert|emergency)$/.test(value as string),
  ),
  cacheStore: rule("an object with get, put and delete", (value) => hasMethods(value, "get", "put", "delete")),
};
const SETTINGS: Rules = { ...CREDENTIALS, ...DEADLINES, ...SHAREABLE };

export const CLIENT: Rules = {
  ...SETTINGS,
  ...each("name protocol transport", string),
  ...each("clientInfo capabilities", json),
  retries: rule("a whole number, 0 or more", (value) => Number.isInteger(value) && (value as number) >= 0),
  cacheTtl: amount,
  url: ["a string or a URL", (value: unknown) => (value instanceof URL ? value.href : string[1](value))],
  limits: object(LIMITS),
  validator: callback,
};

export const SCOPE: Rules = { ...SETTINGS, ...LIFETIME, resume: object() };

export const HUB_LIST: Rules = {
  ...DEADLINES,
  ...each("safeToRepeat cache deferInput", flag),
  signal,
  onProgress: callback,
  _meta: object(),
};
export const CALL: Rules = { ...HUB_LIST, headers };

export const HUB: Rules = {
  filter: [
    "a list of names or a function",
    (value: unknown) => (Array.isArray(value) ? new Set(value) : isFunction(value) ? value : undefined),
  ],
};
export const HUB_SCOPE: Rules = { ...SHAREABLE, ...LIFETIME, servers: object() };

export const FILTER: Rules = {
  ...each("toolsListChanged promptsListChanged resourcesListChanged", flag),
  ...each(
    "resourceSubscriptions taskIds",
    rule("a list of strings", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")),
  ),
};

/** A checked copy of `options`, without those that are `undefined`. Only `auth` stays, as `null`: Rust has a rule for it. */
export function check(options: unknown, rules: Rules, where?: Where, prefix = ""): Members | undefined {
  if (options === undefined) return undefined;
  const copy = checkOptions(options, rules, (reason) => usage(reason, where), prefix);
  if (rules.auth && copy.auth === undefined && "auth" in (options as object)) copy.auth = null;
  return copy;
}
