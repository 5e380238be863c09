// Splits a `SKILL.md` into its front matter and its body, and compares the front matter with an entry's.

import { load } from "js-yaml";
import { isObject } from "../shape.js";

/** Real front matter is about 1 KiB. */
const MAX_YAML_CHARACTERS = 64 * 1024;
const MAX_ALIASES = 100;
const MAX_DEPTH = 64;
const FENCED = /^\uFEFF?---[ \t]*\r?\n([^]*?\n)---[ \t]*(?:\r?\n|$)/;

function isSame(a: unknown, b: unknown, depth: number): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  // An alias can make the YAML circular.
  return depth < MAX_DEPTH && Array.isArray(a) === Array.isArray(b) && differingField(a, b, depth + 1) === undefined;
}

function differingField(a: object, b: object, depth: number): string | undefined {
  const [left, right] = [new Map(Object.entries(a)), new Map(Object.entries(b))];
  return [...new Set([...left.keys(), ...right.keys()])].find((key) => !isSame(left.get(key), right.get(key), depth));
}

/** The Markdown after the front matter, if that equals `expected` field by field. Otherwise, what is wrong. */
export function bodyAfter(expected: object, markdown: string): { body: string; fault?: never } | { fault: string } {
  const [head, yaml] = FENCED.exec(markdown) ?? [];
  if (!head || !yaml) return { fault: "has no front matter" };
  if (yaml.length > MAX_YAML_CHARACTERS) return { fault: `has over ${MAX_YAML_CHARACTERS} characters of front matter` };
  let actual: unknown;
  try {
    actual = load(yaml, { maxAliases: MAX_ALIASES, maxDepth: MAX_DEPTH });
  } catch (error) {
    return { fault: `has front matter that is not YAML: ${(error as Error).message.split("\n")[0]}` };
  }
  const field = differingField(expected, isObject(actual) ? actual : {}, 0);
  if (field === undefined) return { body: markdown.slice(head.length) };
  return { fault: `differs from its entry in the front matter field ${JSON.stringify(field)}` };
}
