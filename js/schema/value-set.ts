// A set of JSON values under JSON Schema's equality, so that `enum` and `uniqueItems` take linear time.

import type { Budget } from "./limits.js";

function canonical(json: unknown): string {
  if (typeof json !== "object" || json === null) return JSON.stringify(json);
  if (Array.isArray(json)) return `[${json.map(canonical).join()}]`;
  const members = Object.entries(json).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([key, value]) => JSON.stringify(key) + canonical(value)).join()}}`;
}

/** V8 hashes a string of over 16,383 characters by its length alone, so longer ones are keyed piece by piece. */
const PIECE_CHARACTERS = 8192;
const STEPS_FOR_A_CHARACTER = 6;

export class ValueSet {
  private readonly scalars = new Set<unknown>();
  private readonly texts = new Map<string, number>();

  /** Returns `false` if an equal value was already there. */
  add(value: unknown, budget: Budget): boolean {
    if (isSmallScalar(value)) return this.scalars.size < this.scalars.add(value).size;
    let [id, isNew] = [0, false];
    for (const piece of piecesOf(value, budget)) {
      const key = `${id} ${piece}`;
      isNew = !this.texts.has(key);
      if (isNew) this.texts.set(key, this.texts.size + 1);
      id = this.texts.get(key)!;
    }
    return isNew;
  }

  has(value: unknown, budget: Budget): boolean {
    if (isSmallScalar(value)) return this.scalars.has(value);
    if (this.texts.size === 0) return false;
    let id: number | undefined = 0;
    for (const piece of piecesOf(value, budget)) id = this.texts.get(`${id} ${piece}`);
    return id !== undefined;
  }
}

const isSmallScalar = (value: unknown) =>
  typeof value === "string" ? value.length < PIECE_CHARACTERS : typeof value !== "object" || value === null;

/** No canonical string, array or object starts with another, so a last piece is never also a middle one. */
function* piecesOf(value: unknown, budget: Budget) {
  const text = canonical(value);
  budget.spend(text.length * STEPS_FOR_A_CHARACTER);
  for (let at = 0; at < text.length; at += PIECE_CHARACTERS) yield text.slice(at, at + PIECE_CHARACTERS);
}
