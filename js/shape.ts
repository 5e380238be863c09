// The shapes of values, options and sessions that all entries share. It imports nothing, so each bundle holds a copy.

export type Members = Record<string, unknown>;

/** `accept` returns the value to keep, or `undefined` to refuse it. What it keeps is then checked against `members`. */
export type Rule = [expected: string, accept: (value: unknown) => unknown, members?: Rules];
export type Rules = Record<string, Rule>;

/** What every `usage` error has beside its reason. */
export const USAGE = { kind: "usage", mayHaveRun: false, retryable: false } as const;

/** The key under which a session holds its server's name, for the errors of the optional entries. */
export const SERVER_NAME = Symbol.for("mayfly-mcp.server");
export const serverOf = (session: object) => (session as { [SERVER_NAME]?: string } | undefined)?.[SERVER_NAME];

export const isObject = (value: unknown): value is Members =>
  typeof value === "object" && value !== null && !Array.isArray(value);
export const isFunction = (value: unknown) => typeof value === "function";
export const hasMethods = (value: unknown, ...names: string[]) =>
  names.every((name) => isFunction((value as Members | null)?.[name]));

export const rule = (expected: string, test: (value: unknown) => unknown, members?: Rules): Rule => [
  expected,
  (value) => (test(value) ? value : undefined),
  members,
];

export const callback = rule("a function", isFunction);
export const string = rule("a string", (value) => typeof value === "string");
export const flag = rule("true or false", (value) => typeof value === "boolean");
/** With `members`, the object is copied. */
export const object = (members?: Rules) => rule("an object", isObject, members);
export const signal = rule("an AbortSignal", (value) => hasMethods(value, "addEventListener", "removeEventListener"));
export const fetcher = rule(
  "a function or a service binding",
  (value) => isFunction(value) || hasMethods(value, "fetch"),
);
/** Copied, so that it cannot change later. */
export const json: Rule = [
  "a JSON object",
  (value) => (isObject(value) ? JSON.parse(JSON.stringify(value)) : undefined),
];

/**
 * A checked copy of `options`, in their order and without those that are `undefined`. A fault is thrown as `refuse` makes
 * it, with a reason that names the option after `prefix` and never shows its value.
 */
export function checkOptions(options: unknown, rules: Rules, refuse: (reason: string) => Error, prefix = ""): Members {
  if (!isObject(options)) throw refuse(`${prefix.slice(0, -1) || "options"} must be an object`);
  const copy: Members = {};
  // An instance of a class has its methods on its prototype.
  const isPlain = Object.getPrototypeOf(options) === Object.prototype;
  for (const name of isPlain ? Object.keys(options) : [...Object.keys(options), ...Object.keys(rules)]) {
    if (!Object.hasOwn(rules, name)) throw refuse(`unknown option ${prefix}${name}`);
    const [expected, accept, members] = rules[name] as Rule;
    let kept: unknown;
    try {
      const value = options[name];
      if (value === undefined) continue;
      kept = accept(value);
    } catch {
      // A getter that throws, or a value that is not JSON, is refused like any other.
    }
    if (kept === undefined) throw refuse(`${prefix}${name} must be ${expected}`);
    copy[name] = members ? checkOptions(kept, members, refuse, `${prefix}${name}.`) : kept;
  }
  return copy;
}
