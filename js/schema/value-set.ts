// A set of JSON values under JSON Schema's equality, so that `enum` and `uniqueItems` take linear time.

import { isObject } from "../shape.js";
import { keysOf, type Budget } from "./limits.js";

/** V8 hashes a string of over 16,383 characters by its length alone, so longer ones are keyed piece by piece. */
const PIECE_CHARACTERS = 8192;
const STEPS_TO_ADD = 32;
const STEPS_TO_WRITE = 24;

/** Whether a `Set` can compare the value as it is. If so, this pays for that. */
function isPlain(value: unknown, budget: Budget): boolean {
  if (typeof value !== "string") return typeof value !== "object" || value === null;
  budget.spend(value.length >> 3);
  return value.length < PIECE_CHARACTERS;
}

/** A text that equal values share, and of which none starts with another. */
function canonical(json: unknown, budget: Budget): string {
  budget.spend(STEPS_TO_WRITE);
  if (typeof json === "string") return `${json.length}"${json}`;
  let members = "";
  if (Array.isArray(json)) for (const item of json) members += canonical(item, budget);
  else if (!isObject(json)) return `${String(json)},`;
  else for (const key of keysOf(json, budget).sort()) members += canonical(key, budget) + canonical(json[key], budget);
  return Array.isArray(json) ? `[${members}]` : `{${members}}`;
}

/** Whether `idOf` has an id for every piece of the value's text. */
function follow(value: unknown, budget: Budget, idOf: (key: string) => number | undefined): boolean {
  const text = canonical(value, budget);
  budget.spend(STEPS_TO_ADD + text.length);
  let id: number | undefined = 0;
  for (let at = 0; at < text.length && id !== undefined; at += PIECE_CHARACTERS)
    id = idOf(`${id} ${text.slice(at, at + PIECE_CHARACTERS)}`);
  return id !== undefined;
}

export class ValueSet {
  private readonly scalars = new Set<unknown>();
  /** Gives an id to each piece of a canonical text, under the id of the piece before it. */
  private pieces?: Map<string, number>;

  /** Returns `false` if an equal value was already there. */
  add(value: unknown, budget: Budget): boolean {
    budget.spend(STEPS_TO_ADD);
    if (isPlain(value, budget)) return this.scalars.size < this.scalars.add(value).size;
    const pieces = (this.pieces ??= new Map<string, number>());
    const before = pieces.size;
    follow(value, budget, (key) => pieces.get(key) ?? pieces.set(key, pieces.size + 1).size);
    return before < pieces.size;
  }

  has(value: unknown, budget: Budget): boolean {
    if (isPlain(value, budget)) return this.scalars.has(value);
    const { pieces } = this;
    return pieces !== undefined && follow(value, budget, (key) => pieces.get(key));
  }
}
