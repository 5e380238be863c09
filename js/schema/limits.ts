// How the validator gives up: on a schema that it cannot use, or on work past a limit.

/** No verdict can be given. Thrown, so that `not` or `anyOf` cannot mistake it for a mismatch. */
export class Refusal extends Error {}

/** An allowance that refuses when it runs out. */
export class Budget {
  spent = 0;

  constructor(
    private readonly allowance: number,
    private readonly complaint: string,
  ) {}

  spend(amount: number): void {
    this.spent += amount;
    if (this.spent > this.allowance) throw new Refusal(this.complaint);
  }
}

const MAX_JSON_DEPTH = 256;
const SIZE_OF_A_VALUE = 32;

/** The characters of a JSON value, plus a fixed amount for each value in it. What passes is safe to recurse over. */
export function sizeOf(json: unknown, what: "schema" | "value", depth = 0): number {
  if (typeof json === "string") return SIZE_OF_A_VALUE + json.length;
  if (typeof json !== "object" || json === null) return SIZE_OF_A_VALUE;
  if (depth === MAX_JSON_DEPTH) throw new Refusal(`the ${what} nests deeper than ${MAX_JSON_DEPTH} levels`);
  let size = SIZE_OF_A_VALUE;
  if (Array.isArray(json)) for (const item of json) size += sizeOf(item, what, depth + 1);
  else for (const key in json) size += key.length + sizeOf((json as Record<string, unknown>)[key], what, depth + 1);
  return size;
}
