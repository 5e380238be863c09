// Applies compiled rules to a value, paying for every step.
// The library judges each value by itself. Its own walk over subschemas cannot be stopped, so the walk is here.

import { escapePointer, validate } from "@cfworker/json-schema";
import type { Compiled, Rule } from "./compile.js";
import { isObject } from "./document.js";
import { Budget, Refusal, sizeOf } from "./limits.js";
import { ValueSet } from "./value-set.js";

/** The first mismatch: where, as a JSON Pointer, and why. */
export interface Fault {
  path: string;
  reason: string;
}

/** The properties or indexes that rules have looked at. Kept only under an `unevaluated` keyword. */
type Seen = Set<string | number> | undefined;

/** A step is about the work of one character. The allowance grows with the value, so real data never meets it. */
const BASE_STEPS = 4_000_000;
const STEPS_FOR_EACH_UNIT_OF_SIZE = 64;
const MAX_STEPS = 250_000_000;
const STEPS_FOR_A_RULE = 16;
const STEPS_FOR_A_MEMBER = 4;
const MAX_RULE_DEPTH = 800;

/** Engines keep a large object as a hash table, whose keys they sort for each listing. */
const stepsToList = ({ length }: string[]) => length * STEPS_FOR_A_MEMBER * (length > 128 ? 8 : 1);

/** The library divides in decimal, with a digit for each power of ten between the two numbers. */
const stepsToDivide = (value: number, divisor: number) =>
  32 + Math.abs(Math.log10(Math.abs(value) || 1) - Math.log10(Math.abs(divisor) || 1));

const NO_REFERENCES = {};
const fault = (reason: string): Fault => ({ path: "", reason });

class Evaluation {
  /** The resources of the rules being applied, outermost first: the dynamic scope. */
  private readonly scope: string[] = [];

  constructor(
    private readonly dynamicAnchors: Compiled["dynamicAnchors"],
    private readonly budget: Budget,
  ) {}

  /** Adds to `outer` only if the value matches. */
  apply(rule: Rule, value: unknown, outer?: Seen): Fault | undefined {
    if (this.scope.push(rule.resource) > MAX_RULE_DEPTH)
      throw new Refusal(`the schema's references loop, or nest deeper than ${MAX_RULE_DEPTH} levels`);
    const keys = isObject(value) ? Object.keys(value) : undefined;
    const extent = keys ? stepsToList(keys) : typeof value === "string" ? value.length >> 2 : 0;
    this.budget.spend(STEPS_FOR_A_RULE + rule.cost + extent);
    const seen: Seen = outer || rule.unevaluatedProperties || rule.unevaluatedItems ? new Set() : undefined;
    const found =
      this.assertions(rule, value) ??
      this.conjunctions(rule, value, seen) ??
      this.alternatives(rule, value, seen) ??
      (keys && this.properties(rule, value as Record<string, unknown>, keys, seen)) ??
      (Array.isArray(value) ? (this.arrayAsAWhole(rule, value, seen) ?? this.items(rule, value, seen)) : undefined);
    this.scope.pop();
    if (found || !outer || !seen) return found;
    this.budget.spend(seen.size * STEPS_FOR_A_MEMBER);
    for (const member of seen) outer.add(member);
    return undefined;
  }

  private member(rule: Rule | undefined, value: unknown, key: string | number, seen: Seen): Fault | undefined {
    if (!rule) return undefined;
    seen?.add(key);
    const found = this.apply(rule, value);
    if (!found) return undefined;
    this.budget.spend(String(key).length * STEPS_FOR_A_MEMBER);
    return { path: `/${escapePointer(String(key))}${found.path}`, reason: found.reason };
  }

  private assertions({ assertions, choices, pattern }: Rule, value: unknown): Fault | undefined {
    if (assertions === false) return fault("The schema allows no value here.");
    if (assertions !== true) {
      const { multipleOf } = assertions;
      if (multipleOf !== undefined && Number.isFinite(value) && Number.isFinite(multipleOf))
        this.budget.spend(stepsToDivide(value as number, multipleOf));
      const { errors } = validate(value, assertions, "2020-12", NO_REFERENCES);
      this.budget.spend(errors.length * STEPS_FOR_A_MEMBER);
      if (errors[0]) return fault(errors[0].error);
    }
    for (const { values, text } of choices) if (!values.has(value, this.budget)) return fault(`Not one of ${text}.`);
    if (pattern && typeof value === "string" && !pattern.matches(value, this.budget))
      return fault(`String does not match the pattern ${pattern.text}.`);
    return undefined;
  }

  private dynamicTarget({ target, anchor }: NonNullable<Rule["dynamicRef"]>): Rule {
    if (anchor === undefined) return target;
    this.budget.spend(this.scope.length);
    for (const resource of this.scope) {
      const outermost = this.dynamicAnchors.get(resource)?.get(anchor);
      if (outermost) return outermost;
    }
    return target;
  }

  private conjunctions(rule: Rule, value: unknown, seen: Seen): Fault | undefined {
    let found = rule.dynamicRef && this.apply(this.dynamicTarget(rule.dynamicRef), value, seen);
    for (const each of rule.allOf) found ??= this.apply(each, value, seen);
    this.budget.spend(rule.allOf.length + rule.dependentSchemas.length);
    for (const [name, each] of rule.dependentSchemas)
      if (isObject(value) && Object.hasOwn(value, name)) found ??= this.apply(each, value, seen);
    if (found || !rule.condition) return found;
    const branch = this.apply(rule.condition.test, value, seen) ? rule.condition.unmet : rule.condition.met;
    return branch && this.apply(branch, value, seen);
  }

  private alternatives({ not, anyOf, oneOf }: Rule, value: unknown, seen: Seen): Fault | undefined {
    if (not && !this.apply(not, value)) return fault('Instance matches the schema under "not".');
    return (anyOf && this.choose("anyOf", anyOf, value, seen)) ?? (oneOf && this.choose("oneOf", oneOf, value, seen));
  }

  private choose(keyword: "anyOf" | "oneOf", rules: Rule[], value: unknown, seen: Seen): Fault | undefined {
    let matches = 0;
    let inner: Fault | undefined;
    for (const rule of rules) {
      const found = this.apply(rule, value, seen);
      if (!found) matches++;
      else if (found.path.length > (inner?.path.length ?? 0)) inner = found;
      if (matches > 0 && keyword === "anyOf" && !seen) break;
    }
    if (matches === 1 || (matches > 1 && keyword === "anyOf")) return undefined;
    // The branch that got furthest, such as the object of "an object or null", says the most.
    return (matches === 0 && inner) || fault(`Instance matches ${matches} of the schemas under "${keyword}".`);
  }

  private properties(rule: Rule, object: Record<string, unknown>, keys: string[], seen: Seen): Fault | undefined {
    for (const key of keys) {
      const value = object[key];
      const badName = this.member(rule.propertyNames, key, key, undefined);
      if (badName) return { ...badName, reason: `The property's name is not allowed. ${badName.reason}` };
      const named = rule.properties?.get(key);
      let found = this.member(named, value, key, seen);
      let isCovered = named !== undefined;
      for (const [matches, patterned] of rule.patternProperties) {
        if (found || !matches(key, this.budget)) continue;
        isCovered = true;
        found = this.member(patterned, value, key, seen);
      }
      if (!isCovered) found = this.member(rule.additionalProperties, value, key, seen);
      if (seen && !seen.has(key)) found ??= this.member(rule.unevaluatedProperties, value, key, seen);
      if (found) return found;
    }
    return undefined;
  }

  private arrayAsAWhole({ uniqueItems, contains }: Rule, array: unknown[], seen: Seen): Fault | undefined {
    if (uniqueItems) {
      const values = new ValueSet();
      const repeat = array.findIndex((item) => (this.budget.spend(STEPS_FOR_A_RULE), !values.add(item, this.budget)));
      if (repeat >= 0) return { path: `/${repeat}`, reason: "Item repeats an earlier one." };
    }
    if (!contains) return undefined;
    let count = 0;
    for (const [index, item] of array.entries()) {
      if (this.apply(contains.rule, item)) continue;
      count++;
      seen?.add(index);
    }
    if (count >= contains.min && count <= contains.max) return undefined;
    return fault(`Array has too ${count < contains.min ? "few" : "many"} items that match "contains" (${count}).`);
  }

  private items({ prefixItems, items, unevaluatedItems }: Rule, array: unknown[], seen: Seen): Fault | undefined {
    const end = items || unevaluatedItems ? array.length : Math.min(array.length, prefixItems?.length ?? 0);
    for (let index = 0; index < end; index++) {
      const rule = prefixItems?.[index] ?? items ?? (seen?.has(index) ? undefined : unevaluatedItems);
      const found = this.member(rule, array[index], index, seen);
      if (found) return found;
    }
    return undefined;
  }
}

export function evaluate({ root, dynamicAnchors }: Compiled, value: unknown): Fault | undefined {
  const steps = Math.min(MAX_STEPS, BASE_STEPS + STEPS_FOR_EACH_UNIT_OF_SIZE * sizeOf(value, "value"));
  return new Evaluation(dynamicAnchors, new Budget(steps, `it takes over ${steps} steps`)).apply(root, value);
}
