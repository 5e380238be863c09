// How work is counted, and how the validator gives up: on a schema that it cannot use, or on work past a limit.

/** Thrown, so that `not` or `anyOf` cannot mistake it for a mismatch. */
export class NoVerdict extends Error {}

/** An allowance that refuses when it runs out. */
export class Budget {
  spent = 0;

  constructor(
    private readonly allowance: number,
    private readonly complaint: string,
  ) {}

  spend(amount: number): void {
    this.spent += amount;
    if (this.spent > this.allowance) throw new NoVerdict(this.complaint);
  }
}

const MAX_JSON_DEPTH = 256;
const SIZE_OF_A_VALUE = 32;

/** The characters of a JSON value, plus a fixed amount for each value in it. What passes is safe to recurse over. */
export function sizeOf(json: unknown, what: "schema" | "value", depth = 0): number {
  if (typeof json === "string") return SIZE_OF_A_VALUE + json.length;
  if (typeof json !== "object" || json === null) return SIZE_OF_A_VALUE;
  if (depth === MAX_JSON_DEPTH) throw new NoVerdict(`the ${what} nests deeper than ${MAX_JSON_DEPTH} levels`);
  let size = SIZE_OF_A_VALUE;
  if (Array.isArray(json)) for (const item of json) size += sizeOf(item, what, depth + 1);
  else for (const key in json) size += key.length + sizeOf((json as Record<string, unknown>)[key], what, depth + 1);
  return size;
}

/** A step is a few nanoseconds of any kind of work. The allowance grows with the value, so real data never meets it. */
const BASE_STEPS = 4_000_000;
const STEPS_FOR_EACH_UNIT_OF_SIZE = 64;
const MAX_STEPS = 150_000_000;
export const STEPS_FOR_A_MEMBER = 4;

/** Looking a name up may read all of it. */
export const stepsToFind = (name: string) => STEPS_FOR_A_MEMBER + (name.length >> 1);

export function workAllowedFor(value: unknown): Budget {
  const steps = Math.min(MAX_STEPS, BASE_STEPS + STEPS_FOR_EACH_UNIT_OF_SIZE * sizeOf(value, "value"));
  return new Budget(steps, `it takes over ${steps} steps`);
}

const STEPS_FOR_A_KEY = 2;
/** Engines keep an object with this many keys as a hash table, and sort them for each listing. */
const MANY_KEYS = 128;
const STEPS_FOR_ONE_OF_MANY_KEYS = 64;

export function keysOf(object: object, budget: Budget): string[] {
  const keys = Object.keys(object);
  budget.spend(keys.length * (keys.length < MANY_KEYS ? STEPS_FOR_A_KEY : STEPS_FOR_ONE_OF_MANY_KEYS));
  return keys;
}
