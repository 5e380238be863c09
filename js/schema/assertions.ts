// The keywords that judge a value by itself, with no subschema. Each becomes a function that pays for its own work.

import type { Schema } from "@cfworker/json-schema";
import { isObject } from "../shape.js";
import { keysOf, STEPS_FOR_A_MEMBER, stepsToFind, type Budget } from "./limits.js";
import type { Pattern } from "./pattern.js";
import { ValueSet } from "./value-set.js";

/** Says why the value does not match, or nothing. */
export type Assertion = (value: unknown, budget: Budget) => string | undefined;

/** What compiling an assertion may need. */
export interface Workshop {
  weight: Budget;
  pattern(source: string): Pattern;
}

const MAX_QUOTED_CHARACTERS = 200;
const STEPS_TO_PRINT = 64;
const STEPS_TO_DIVIDE = 192;
const SURROGATE = /[\ud800-\udfff]/;

const quoted = (json: unknown) => JSON.stringify(json).slice(0, MAX_QUOTED_CHARACTERS);
const typeOf = (value: unknown) => (value === null ? "null" : Array.isArray(value) ? "array" : typeof value);

function ofType(type: string | string[]): Assertion {
  const types = [...new Set([type].flat())];
  const takesIntegers = types.includes("integer");
  const expected = ` is not ${types.map(quoted).join(" or ")}`;
  return (value) => {
    const actual = typeOf(value);
    if (types.includes(actual) || (takesIntegers && typeof value === "number" && !(value % 1))) return undefined;
    return `the type "${actual}"${expected}`;
  };
}

function among(choices: unknown[], { weight }: Workshop): Assertion {
  const values = new ValueSet();
  for (const choice of choices) values.add(choice, weight);
  const reason = `the value is not one of ${quoted(choices)}`;
  return (value, budget) => (values.has(value, budget) ? undefined : reason);
}

/** A keyword that compares a number with its own. */
const comparing =
  (fault: string, holds: (value: number, limit: number, budget: Budget) => boolean) =>
  (limit: number): Assertion =>
  (value, budget) => {
    if (typeof value !== "number" || holds(value, limit, budget)) return undefined;
    budget.spend(STEPS_TO_PRINT);
    return `${value} is ${fault} ${limit}`;
  };

function decimal(number: number): [digits: bigint, exponent: number] {
  const [mantissa = "", exponent] = number.toExponential().split("e");
  const [whole = "", fraction = ""] = mantissa.split(".");
  return [BigInt(whole + fraction), Number(exponent) - fraction.length];
}

/** In decimal, as the JSON was written: in binary, 0.07 is no multiple of 0.01. */
function isMultiple(value: number, divisor: number, budget: Budget): boolean {
  if (Number.isSafeInteger(value) && Number.isSafeInteger(divisor)) return value % divisor === 0;
  if (!Number.isFinite(value) || !Number.isFinite(divisor)) return false;
  const [[a, aExponent], [b, bExponent]] = [decimal(value), decimal(divisor)];
  const shift = Math.abs(aExponent - bExponent);
  budget.spend(STEPS_TO_DIVIDE + shift);
  const scale = 10n ** BigInt(shift);
  return (aExponent > bExponent ? (a * scale) % b : a % (b * scale)) === 0n;
}

/** How many of something a value has, if it is of the type that has them. */
type Count = (value: unknown, budget: Budget) => number | undefined;

const items: Count = (value) => (Array.isArray(value) ? value.length : undefined);
const properties: Count = (value, budget) => (isObject(value) ? keysOf(value, budget).length : undefined);
const characters: Count = (value, budget) => {
  if (typeof value !== "string") return undefined;
  budget.spend(STEPS_FOR_A_MEMBER + value.length);
  if (!SURROGATE.test(value)) return value.length;
  let count = 0;
  for (let at = 0; at < value.length; count++) at += value.codePointAt(at)! > 0xffff ? 2 : 1;
  return count;
};

const counting =
  (count: Count, what: string, fault: "fewer" | "more") =>
  (limit: number): Assertion =>
  (value, budget) => {
    const actual = count(value, budget);
    if (actual === undefined || (fault === "fewer" ? actual >= limit : actual <= limit)) return undefined;
    budget.spend(STEPS_TO_PRINT);
    return `${actual} ${what} are ${fault} than ${limit}`;
  };

function matching(source: string, workshop: Workshop): Assertion {
  const matches = workshop.pattern(source);
  const reason = `the string does not match the pattern ${quoted(source)}`;
  return (value, budget) => (typeof value !== "string" || matches(value, budget) ? undefined : reason);
}

function requiring(names: string[]): Assertion {
  const steps = names.reduce((sum, name) => sum + stepsToFind(name), 0);
  return (value, budget) => {
    if (!isObject(value)) return undefined;
    budget.spend(steps);
    for (const name of names) if (!Object.hasOwn(value, name)) return `the property "${name}" is missing`;
    return undefined;
  };
}

/** In the order in which their faults are reported. */
const KEYWORDS: Record<string, (argument: never, workshop: Workshop) => Assertion> = {
  type: ofType,
  const: (only: unknown, workshop) => among([only], workshop),
  enum: among,
  minimum: comparing("less than", (value, limit) => value >= limit),
  maximum: comparing("greater than", (value, limit) => value <= limit),
  exclusiveMinimum: comparing("not greater than", (value, limit) => value > limit),
  exclusiveMaximum: comparing("not less than", (value, limit) => value < limit),
  multipleOf: comparing("not a multiple of", isMultiple),
  minLength: counting(characters, "characters", "fewer"),
  maxLength: counting(characters, "characters", "more"),
  pattern: matching,
  minItems: counting(items, "items", "fewer"),
  maxItems: counting(items, "items", "more"),
  required: requiring,
  minProperties: counting(properties, "properties", "fewer"),
  maxProperties: counting(properties, "properties", "more"),
};

export const isAssertion = (keyword: string) => Object.hasOwn(KEYWORDS, keyword);

/** The shapes of `keywords` must have been checked. */
export function assertionsOf(keywords: Schema | boolean, workshop: Workshop): Assertion[] {
  if (typeof keywords === "boolean") return keywords ? [] : [() => "the schema allows no value here"];
  const present = Object.entries(KEYWORDS).filter(([name]) => name in keywords);
  return present.map(([name, make]) => make(keywords[name] as never, workshop));
}
