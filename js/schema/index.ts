// `mayfly-mcp/schema`: checks tool results against their output schemas.

import type { Validator } from "mayfly-mcp";
import { compile, type Compiled } from "./compile.js";
import { evaluate } from "./evaluate.js";
import { NoVerdict } from "./limits.js";

/** Roughly the bytes that compiled schemas may hold in one isolate. The least recently used leave first. */
const MAX_CACHE_WEIGHT = 8 * 1024 * 1024;
const MAX_MESSAGE_CHARACTERS = 500;

const cache = new Map<string, Compiled>();
let cacheWeight = 0;

function compileOnce(text: string): Compiled {
  const compiled = cache.get(text) ?? compile(text);
  if (!cache.delete(text)) cacheWeight += compiled.weight;
  cache.set(text, compiled);
  for (const [oldest, { weight }] of cache) {
    if (cacheWeight <= MAX_CACHE_WEIGHT) break;
    cache.delete(oldest);
    cacheWeight -= weight;
  }
  return compiled;
}

function describeFault(schema: string, value: unknown): string | undefined {
  if (value === undefined) return "there is no structuredContent";
  try {
    return evaluate(compileOnce(schema), value);
  } catch (error) {
    if (error instanceof NoVerdict) return `it cannot be checked: ${error.message}`;
    throw error;
  }
}

/**
 * For `createClient({ validator })`. Knows JSON Schema 2020-12 (the default) and draft-07, uses no `eval` and no
 * network, and does bounded work. A schema that it cannot use fails its own tool's results, and never passes them.
 */
export const validator: Validator = (schema, value) => describeFault(schema, value)?.slice(0, MAX_MESSAGE_CHARACTERS);
