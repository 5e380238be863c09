// Applies compiled subschemas to a value, paying for every step. The library's own walk cannot be stopped.

import { escapePointer } from "@cfworker/json-schema";
import { isObject, type Members } from "../shape.js";
import type { Compiled, Subschema } from "./compile.js";
import { keysOf, NoVerdict, STEPS_FOR_A_MEMBER, stepsToFind, workAllowedFor, type Budget } from "./limits.js";
import { ValueSet } from "./value-set.js";

/** The first mismatch: its reason, or the member that it lies in. Most are thrown away, so the path is written last. */
type Fault = string | { key: string | number; inner: Fault; depth: number };

/** Marks the items, or the properties in their order, that subschemas have looked at. Kept only under `unevaluated*`. */
type Seen = Uint8Array | undefined;

const STEPS_FOR_AN_ASSERTION = 2;
const STEPS_FOR_APPLICATORS = 8;
const STEPS_FOR_NEW_MARKS = 32;
const MAX_DEPTH = 800;

const depthOf = (fault: Fault) => (typeof fault === "string" ? 0 : fault.depth);
const within = (key: string | number, inner: Fault): Fault => ({ key, inner, depth: depthOf(inner) + 1 });

class Evaluation {
  /** The resources of the subschemas being applied, outermost first: the dynamic scope. */
  private readonly scope: string[] = [];

  constructor(
    private readonly dynamicAnchors: Compiled["dynamicAnchors"],
    private readonly budget: Budget,
  ) {}

  /** Marks `outer` only if the value matches. */
  apply(schema: Subschema, value: unknown, outer?: Seen): Fault | undefined {
    this.budget.spend((schema.assertions.length + 1) * STEPS_FOR_AN_ASSERTION);
    for (const assertion of schema.assertions) {
      const reason = assertion(value, this.budget);
      if (reason) return reason;
    }
    return schema.hasApplicators ? this.applicators(schema, value, outer) : undefined;
  }

  private applicators(schema: Subschema, value: unknown, outer: Seen): Fault | undefined {
    if (this.scope.push(schema.resource) > MAX_DEPTH)
      throw new NoVerdict(`the schema's references loop, or nest deeper than ${MAX_DEPTH} levels`);
    this.budget.spend(STEPS_FOR_APPLICATORS);
    const seen = outer || schema.unevaluatedProperties || schema.unevaluatedItems ? this.newMarks(value) : undefined;
    let fault = this.conjunctions(schema, value, seen) ?? this.alternatives(schema, value, seen);
    if (Array.isArray(value)) fault ??= this.arrayAsAWhole(schema, value, seen) ?? this.items(schema, value, seen);
    else if (schema.looksAtProperties && isObject(value)) fault ??= this.properties(schema, value, seen);
    this.scope.pop();
    if (!fault && outer && seen) for (let index = 0; index < seen.length; index++) outer[index]! |= seen[index]!;
    return fault;
  }

  private newMarks(value: unknown): Seen {
    const members = isObject(value) ? keysOf(value, this.budget) : value;
    if (!Array.isArray(members)) return undefined;
    this.budget.spend(STEPS_FOR_NEW_MARKS + members.length * STEPS_FOR_A_MEMBER);
    return new Uint8Array(members.length);
  }

  private dynamicTarget({ target, anchor }: NonNullable<Subschema["dynamicRef"]>): Subschema {
    if (anchor === undefined) return target;
    this.budget.spend(this.scope.length * stepsToFind(anchor));
    for (const resource of this.scope) {
      const outermost = this.dynamicAnchors.get(resource)?.get(anchor);
      if (outermost) return outermost;
    }
    return target;
  }

  private conjunctions(schema: Subschema, value: unknown, seen: Seen): Fault | undefined {
    const { dynamicRef, allOf, dependents, condition } = schema;
    let fault = dynamicRef && this.apply(this.dynamicTarget(dynamicRef), value, seen);
    this.budget.spend(allOf.length);
    for (const each of allOf) fault ??= this.apply(each, value, seen);
    for (const [name, each] of dependents) {
      this.budget.spend(stepsToFind(name));
      if (isObject(value) && Object.hasOwn(value, name)) fault ??= this.apply(each, value, seen);
    }
    if (fault || !condition) return fault;
    const branch = this.apply(condition.test, value, seen) ? condition.unmet : condition.met;
    return branch && this.apply(branch, value, seen);
  }

  private alternatives({ not, anyOf, oneOf }: Subschema, value: unknown, seen: Seen): Fault | undefined {
    if (not && !this.apply(not, value)) return 'the value matches the schema under "not"';
    return (anyOf && this.choose("anyOf", anyOf, value, seen)) ?? (oneOf && this.choose("oneOf", oneOf, value, seen));
  }

  private choose(keyword: "anyOf" | "oneOf", branches: Subschema[], value: unknown, seen: Seen): Fault | undefined {
    let matches = 0;
    let deepest: Fault = "";
    for (const branch of branches) {
      const fault = this.apply(branch, value, seen);
      if (!fault) matches++;
      else if (depthOf(fault) > depthOf(deepest)) deepest = fault;
      if (matches > 0 && keyword === "anyOf" && !seen) break;
    }
    if (matches === 1 || (matches > 1 && keyword === "anyOf")) return undefined;
    // The branch that got furthest, such as the object of "an object or null", says the most.
    return (matches === 0 && deepest) || `the value matches ${matches} of the schemas under "${keyword}"`;
  }

  private properties(schema: Subschema, object: Members, seen: Seen): Fault | undefined {
    const keys = keysOf(object, this.budget);
    for (let index = 0; index < keys.length; index++) {
      const key = keys[index]!;
      const value = object[key];
      this.budget.spend(stepsToFind(key));
      const badName = schema.propertyNames && this.apply(schema.propertyNames, key);
      if (badName) return within(key, `the name is not allowed: ${badName as string}`);

      const named = schema.properties?.get(key);
      let fault = named && this.apply(named, value);
      let isCovered = named !== undefined;
      for (const [matches, patterned] of schema.patternProperties) {
        if (fault || !matches(key, this.budget)) continue;
        isCovered = true;
        fault = this.apply(patterned, value);
      }
      const rest = isCovered
        ? undefined
        : (schema.additionalProperties ?? unseen(seen, index, schema.unevaluatedProperties));
      if (rest) fault = this.apply(rest, value);
      if (fault) return within(key, fault);
      if (seen && (isCovered || rest)) seen[index] = 1;
    }
    return undefined;
  }

  private arrayAsAWhole({ uniqueItems, contains }: Subschema, array: unknown[], seen: Seen): Fault | undefined {
    if (uniqueItems) {
      const values = new ValueSet();
      const repeat = array.findIndex((item) => !values.add(item, this.budget));
      if (repeat >= 0) return within(repeat, "the item repeats an earlier one");
    }
    if (!contains) return undefined;
    let count = 0;
    for (let index = 0; index < array.length; index++) {
      if (this.apply(contains.schema, array[index])) continue;
      count++;
      if (seen) seen[index] = 1;
    }
    if (count >= contains.min && count <= contains.max) return undefined;
    return `too ${count < contains.min ? "few" : "many"} items match "contains" (${count})`;
  }

  private items({ prefixItems, items, unevaluatedItems }: Subschema, array: unknown[], seen: Seen): Fault | undefined {
    const end = items || unevaluatedItems ? array.length : Math.min(array.length, prefixItems?.length ?? 0);
    for (let index = 0; index < end; index++) {
      const schema = prefixItems?.[index] ?? items ?? unseen(seen, index, unevaluatedItems);
      const fault = schema && this.apply(schema, array[index]);
      if (fault) return within(index, fault);
      if (seen) seen[index] = 1;
    }
    return undefined;
  }
}

/** The `unevaluated*` subschema, if it applies to this member. */
const unseen = (seen: Seen, index: number, schema: Subschema | undefined) => (seen?.[index] ? undefined : schema);

/** The place of the first mismatch, as a JSON Pointer, and its reason. Nothing if the value matches. */
export function evaluate({ root, dynamicAnchors }: Compiled, value: unknown): string | undefined {
  let fault = new Evaluation(dynamicAnchors, workAllowedFor(value)).apply(root, value);
  let path = "";
  for (; typeof fault === "object"; fault = fault.inner) path += `/${escapePointer(String(fault.key))}`;
  return fault && `at ${path || "the root"}: ${fault}`;
}
