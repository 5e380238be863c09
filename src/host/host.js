// The JavaScript operations that js-sys lacks, or offers only in a form that can throw through wasm.

/** Of a walk through a value, which must not overflow the stack. It is above the depth that mirror.rs allows. */
const MAX_DEPTH = 200;

export function get(object, key) {
  try {
    return object?.[key];
  } catch {
    return undefined;
  }
}

// A crossing costs more than what is done after it, so the commonest pairs of steps are one function.
export const has = (object, key) => get(object, key) != null;
export const holds = (object, key, value) => get(object, key) === value;
export const getNumber = (object, key, otherwise) => number(get(object, key), otherwise);
export const putNumber = (object, key, value) => put(object, key, value);

export function present(object, bits) {
  let found = 0;
  for (const key in object) if (object[key] != null) found |= bits[key];
  return found;
}

export function put(object, key, value) {
  object[key] = value;
}

/** Leaves off absent arguments, which a callee such as `push` would count. */
function call(callee, receiver, a, b) {
  return b !== undefined
    ? callee.call(receiver, a, b)
    : a !== undefined
      ? callee.call(receiver, a)
      : callee.call(receiver);
}

let hasThrown = false;

/** Whether the latest `apply` returned what was thrown. This is cheaper than the `catch` of wasm-bindgen. */
export const threw = () => hasThrown;

export function apply(callee, receiver, a, b) {
  try {
    const value = call(callee, receiver, a, b);
    hasThrown = false;
    return value;
  } catch (thrown) {
    hasThrown = true;
    return thrown;
  }
}

export const invoke = (receiver, name, a, b) => apply(get(receiver, name), receiver, a, b);

/** For calls whose failure changes nothing: neither a throw nor a rejection gets out. */
export function attempt(receiver, name, a, b) {
  try {
    const outcome = call(receiver[name], receiver, a, b);
    if (outcome instanceof Promise) outcome.catch(() => {});
    return outcome;
  } catch {
    return undefined;
  }
}

export const later = (receiver, name, a) => () => void attempt(receiver, name, a);

export const requestInit = (method, headers, body, signal) => ({ method, headers, body, signal, redirect: "manual" });

export const global = (name) => globalThis[name];

const { WebSocketPair } = globalThis;

export function requestMarker() {
  try {
    return WebSocketPair && new WebSocketPair()[0];
  } catch {
    return undefined;
  }
}

export function parse(text) {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const construct = (name, a) => (a === undefined ? new globalThis[name]() : new globalThis[name](a));

export const object = () => ({});

export function extend(object, key, value) {
  if (value != null) object[key] = value;
}

/** Engines keep more fields fast on an instance than on a literal. */
class Record {}

export const record = () => new Record();

export function pick(object, a, b, c) {
  const picked = {};
  extend(picked, a, get(object, a));
  extend(picked, b, get(object, b));
  extend(picked, c, get(object, c));
  return picked;
}

const isContainer = (value) => typeof value === "object" && value !== null;

// Not `Array.from`, which would let a server's `{ "length": 1e9 }` choose the size.
export const items = (value) =>
  Array.isArray(value) ? value : isContainer(value) && value[Symbol.iterator] ? [...value] : [];
export const item = (array, index) => array[index];
export const keys = (value) => (isContainer(value) ? Object.keys(value) : []);

/** Past the depth at which Rust gives up, the answer is yes. */
function mentions(value, key, depth) {
  if (!isContainer(value)) return false;
  if (depth > MAX_DEPTH) return true;
  if (Array.isArray(value)) {
    for (const inner of value) if (mentions(inner, key, depth + 1)) return true;
  } else {
    for (const name in value) if (name === key || mentions(value[name], key, depth + 1)) return true;
  }
  return false;
}

export function keysAround(object, key) {
  const found = [];
  if (isContainer(object)) for (const name in object) if (mentions(object[name], key, 0)) found.push(name);
  return found;
}

export const merged = (a, b) => ({ ...a, ...b });
export const spread = (object) => apply(merged, undefined, object);

function isArray(value) {
  try {
    return Array.isArray(value);
  } catch {
    // A revoked proxy.
    return false;
  }
}

/** The discriminants of `Type` in value.rs. */
export function type(value) {
  if (value === undefined || value === null) return 0;
  if (typeof value === "object") return isArray(value) ? 2 : 1;
  return typeof value === "string" ? 3 : typeof value === "number" ? 4 : typeof value === "function" ? 5 : 6;
}

export const number = (value, otherwise) => (typeof value === "number" ? value : otherwise);

function shown(value) {
  try {
    return typeof value === "object" ? String(JSON.stringify(value)) : String(value);
  } catch {
    return "[unprintable]";
  }
}

export const concat = (a, b) => (typeof a === "string" ? a : shown(a)) + (typeof b === "string" ? b : shown(b));

export const slice = (text, start, end) => (typeof text === "string" ? text.slice(start, end) : undefined);

export const join = (a, b, c, d) => a + b + c + d;

export const joinMembers = (first, second) => (first && second ? `${first},${second}` : first || second);

export const fill = (template, ...values) =>
  template.includes("%") ? template.replace(/%/g, () => shown(values.shift())) : template;

// A byte order mark is kept, as the bytes may be the middle of a message.
const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

const encoder = new TextEncoder();

export const encode = (text, bytes) => encoder.encodeInto(text, bytes).written;
export const base64 = (text) => btoa(Array.from(encoder.encode(text), (byte) => String.fromCharCode(byte)).join(""));
export const decode = (bytes) => decoder.decode(bytes);

export function copy(chunk, start, bytes) {
  bytes.set(chunk.length === bytes.length ? chunk : chunk.subarray(start, start + bytes.length));
}

const patterns = new Map();

export function matches(text, source) {
  const pattern = patterns.get(source) ?? patterns.set(source, new RegExp(source, "i")).get(source);
  return typeof text === "string" && pattern.test(text);
}

export function deferred() {
  const parts = new Record();
  parts.promise = new Promise((resolve, reject) => {
    parts.resolve = resolve;
    parts.reject = reject;
  });
  return parts;
}

/** An engine refuses a very long pattern. The rest of a secret is matched as whatever follows, up to a space or a quote. */
const MAX_SPELLED_LENGTH = 512;

/** A pattern for `secret` as it is, or with its punctuation escaped for a URL or for JSON. */
function spellings(secret) {
  const spelled = secret.slice(0, MAX_SPELLED_LENGTH).replace(/\W/g, (character) => {
    const hex = character.charCodeAt(0).toString(16).padStart(4, "0");
    const anyCase = hex.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
    return `(?:\\\\?\\u${hex}|%${anyCase.slice(2)}|\\\\u${anyCase})`;
  });
  return secret.length > MAX_SPELLED_LENGTH ? `${spelled}[^\\s"']*` : spelled;
}

/** The very `value` if it can be cloned and holds none of `secrets`; otherwise a copy of which both are true. */
export function redact(value, secrets) {
  if (value === undefined) return value;
  // Longest first, so that a part never spoils the match of a whole.
  const pattern = new RegExp(
    secrets
      .sort((a, b) => b.length - a.length)
      .map(spellings)
      .join("|") || "(?!)",
    "g",
  );
  const copies = new Map();
  let changed = false;
  const copy = (item, depth) => {
    if (typeof item === "string") {
      const clean = item.replace(pattern, "[redacted]");
      changed ||= clean !== item;
      return clean;
    }
    if (typeof item === "function" || typeof item === "symbol") return `[${typeof item}]`;
    if (!isContainer(item)) return item;
    if (copies.has(item)) return copies.get(item);
    if (ArrayBuffer.isView(item) || item instanceof Date) return structuredClone(item);
    if (depth > MAX_DEPTH) return ((changed = true), "[too deep]");
    const source = item instanceof Map || item instanceof Set ? [...item] : item;
    const isError = item instanceof Error;
    const twin = isError ? new Error() : Array.isArray(source) ? [] : {};
    copies.set(item, twin);
    const own = keys(source);
    for (const key of isError ? ["name", "message", "stack", "cause", "errors", ...own] : own) {
      const inner = copy(get(source, key), depth + 1);
      const property = { value: inner, enumerable: !isError || own.includes(key), writable: true, configurable: true };
      if (inner !== undefined) Object.defineProperty(twin, copy(key), property);
    }
    return twin;
  };
  let twin = "[unreadable]";
  try {
    twin = copy(value, 0);
    if (!changed && typeof value !== "string") structuredClone(value);
    return changed ? twin : value;
  } catch {
    return twin;
  }
}
