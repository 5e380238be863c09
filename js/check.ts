// Checks what TypeScript would, for callers who have none: the names and types of options and arguments.

import { McpError } from "./error.js";

/** Returns the value to keep, or `undefined` to refuse it. */
type Rule = [expected: string, accept: (value: never, where?: Where) => unknown];
type Rules = Record<string, Rule>;
type Options = Record<string, unknown>;

/** What a usage error says of its place. */
export interface Where {
  server?: string;
  method?: string;
}

export const usage = (reason: string, where?: Where) =>
  new McpError({ kind: "usage", reason, mayHaveRun: false, retryable: false, ...where });

export const isObject = (value: unknown): value is Options =>
  typeof value === "object" && value !== null && !Array.isArray(value);

const rule = (expected: string, test: (value: unknown) => boolean): Rule => [
  expected,
  (value) => (test(value) ? value : undefined),
];
const isFunction = (value: unknown) => typeof value === "function";
const hasMethods = (value: unknown, ...names: string[]) =>
  names.every((name) => isFunction((value as Options | null)?.[name]));

const callback = rule("a function", isFunction);
const string = rule("a string", (value) => typeof value === "string");
const flag = rule("true or false", (value) => typeof value === "boolean");
const object = rule("an object", isObject);
const amount = rule("a number, 0 or more", (value) => typeof value === "number" && value >= 0);
const duration = rule("a number above 0", (value) => typeof value === "number" && value > 0);
const signal = rule("an AbortSignal", (value) => hasMethods(value, "addEventListener", "removeEventListener"));
/** Copied, so that it cannot change later. */
const json: Rule = ["a JSON object", (value) => (isObject(value) ? JSON.parse(JSON.stringify(value)) : undefined)];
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
  fetch: rule("a function or a service binding", (value) => isFunction(value) || hasMethods(value, "fetch")),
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
  url: ["a string or a URL", (value: unknown) => (value instanceof URL ? value.href : string[1](value as never))],
  limits: ["an object", (value, where) => check(value, LIMITS, where, "limits.")],
  validator: callback,
};

export const SCOPE: Rules = { ...SETTINGS, ...LIFETIME, resume: object };

export const HUB_LIST: Rules = {
  ...DEADLINES,
  ...each("safeToRepeat cache deferInput", flag),
  signal,
  onProgress: callback,
  _meta: object,
};
export const CALL: Rules = { ...HUB_LIST, headers };

export const HUB: Rules = {
  filter: [
    "a list of names or a function",
    (value: unknown) => (Array.isArray(value) ? new Set(value) : isFunction(value) ? value : undefined),
  ],
};
export const HUB_SCOPE: Rules = { ...SHAREABLE, ...LIFETIME, servers: object };

export const FILTER: Rules = {
  ...each("toolsListChanged promptsListChanged resourcesListChanged", flag),
  ...each(
    "resourceSubscriptions taskIds",
    rule("a list of strings", (value) => Array.isArray(value) && value.every((item) => typeof item === "string")),
  ),
};

/** A checked copy of `options`, without those that are `undefined`. Only `auth` stays, as `null`: Rust has a rule for it. */
export function check(options: unknown, rules: Rules, where?: Where, prefix = ""): Options | undefined {
  if (options === undefined) return undefined;
  if (!isObject(options)) throw usage(`${prefix.slice(0, -1) || "options"} must be an object`, where);
  const copy: Options = {};
  // An instance of a class has its methods on its prototype.
  const isPlain = Object.getPrototypeOf(options) === Object.prototype;
  const names = isPlain ? Object.keys(options) : [...Object.keys(options), ...Object.keys(rules)];
  for (const name of names) {
    if (!Object.hasOwn(rules, name)) throw usage(`unknown option ${prefix}${name}`, where);
    const [expected, accept] = rules[name] as Rule;
    let value: unknown;
    try {
      value = options[name];
      if (value !== undefined) copy[name] = accept(value as never, where);
    } catch (thrown) {
      if (thrown instanceof McpError) throw thrown;
      value = null;
    }
    if (value !== undefined && copy[name] === undefined) throw usage(`${prefix}${name} must be ${expected}`, where);
    if (value === undefined && name === "auth" && name in options) copy.auth = null;
  }
  return copy;
}
