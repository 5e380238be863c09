// Assertions that need nothing but the language, so that they run on every runtime.

const MAX_SHOWN = 600;

function show(value) {
  if (value instanceof Error || value instanceof RegExp) return String(value);
  try {
    const text = JSON.stringify(value, (_, each) => (each instanceof RegExp ? String(each) : each)) ?? String(value);
    return text.length > MAX_SHOWN ? `${text.slice(0, MAX_SHOWN)}…` : text;
  } catch {
    return String(value);
  }
}

function check(holds, describe, note) {
  if (!holds) throw new Error(note ? `${note}: ${describe()}` : describe());
}

function same(a, b) {
  if (Object.is(a, b)) return true;
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return false;
  if (Object.prototype.toString.call(a) !== Object.prototype.toString.call(b)) return false;
  if (a instanceof Map || a instanceof Set || a instanceof Headers) return same([...a], [...b]);
  if (a instanceof Date) return a.getTime() === b.getTime();
  if ((a instanceof Error || a instanceof RegExp || a instanceof URL) && String(a) !== String(b)) return false;
  if (Array.isArray(a) && a.length !== b.length) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && same(a[key], b[key]));
}

const matches = (text, pattern) => typeof text === "string" && text.search(pattern) >= 0;

function checkFields(error, expected) {
  for (const [name, wanted] of Object.entries(expected)) {
    const actual = error?.[name];
    const holds = wanted instanceof RegExp ? matches(actual, wanted) : same(actual, wanted);
    check(holds, () => `expected ${name} ${show(wanted)}, got ${show(actual)} in ${show(error)}`);
  }
  return error;
}

export const assert = {
  ok: (value, note) => check(value, () => `expected a true value, got ${show(value)}`, note),
  equal: (actual, wanted, note) =>
    check(Object.is(actual, wanted), () => `expected ${show(wanted)}, got ${show(actual)}`, note),
  notEqual: (actual, other, note) => check(!Object.is(actual, other), () => `did not expect ${show(actual)}`, note),
  deepEqual: (actual, wanted, note) =>
    check(same(actual, wanted), () => `expected ${show(wanted)}, got ${show(actual)}`, note),
  match: (text, pattern, note) => check(matches(text, pattern), () => `expected ${pattern}, got ${show(text)}`, note),

  /** Returns what `promise` rejected with, after comparing the fields of `expected`. A RegExp matches a string. */
  async rejects(promise, expected = {}) {
    check(typeof promise?.then === "function", () => `expected a promise, got ${show(promise)}`);
    let value;
    try {
      value = await promise;
    } catch (error) {
      return checkFields(error, expected);
    }
    throw new Error(`expected a rejection with ${show(expected)}, got the value ${show(value)}`);
  },

  /** Like `rejects`, for a function that throws at once. */
  throws(action, expected = {}) {
    try {
      action();
    } catch (error) {
      return checkFields(error, expected);
    }
    throw new Error(`expected a throw with ${show(expected)}`);
  },
};
