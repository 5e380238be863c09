// Turns a schema of either dialect into one graph of rules, refusing at once whatever could not be applied.

import type { Schema } from "@cfworker/json-schema";
import { isDraft07, isObject, readDocument } from "./document.js";
import { Budget, Refusal } from "./limits.js";
import { compilePattern, type Pattern } from "./pattern.js";
import { ValueSet } from "./value-set.js";

/** One subschema, in the terms of 2020-12. */
export class Rule {
  /** The keywords that look at no subschema and take linear time, for the library to apply. */
  assertions: Schema | boolean = true;
  /** What applying `assertions` costs, in steps. */
  cost = 0;
  /** The URI of the schema resource that it belongs to. */
  resource = "";
  /** `const` and `enum`. */
  choices: { values: ValueSet; text: string }[] = [];
  pattern?: { matches: Pattern; text: string };
  /** With the target of `$ref`, which means the same. */
  allOf: Rule[] = [];
  dynamicRef?: { target: Rule; anchor: string | undefined };
  anyOf?: Rule[];
  oneOf?: Rule[];
  not?: Rule;
  condition?: { test: Rule; met: Rule | undefined; unmet: Rule | undefined };
  dependentSchemas: [string, Rule][] = [];
  properties?: Map<string, Rule>;
  patternProperties: [Pattern, Rule][] = [];
  additionalProperties?: Rule;
  propertyNames?: Rule;
  prefixItems?: Rule[];
  items?: Rule;
  contains?: { rule: Rule; min: number; max: number };
  uniqueItems = false;
  unevaluatedProperties?: Rule;
  unevaluatedItems?: Rule;
}

export interface Compiled {
  root: Rule;
  /** The rules that have a `$dynamicAnchor`: by resource, then by anchor. */
  dynamicAnchors: Map<string, Map<string, Rule>>;
  /** Roughly the bytes that it holds. */
  weight: number;
}

const MAX_WEIGHT = 8 * 1024 * 1024;
const WEIGHT_OF_A_RULE = 256;
const MAX_QUOTED_CHARACTERS = 200;

type Shape = (value: unknown) => boolean;
const isString: Shape = (value) => typeof value === "string";
const isNumber: Shape = (value) => typeof value === "number";
const isStrings: Shape = (value) => Array.isArray(value) && value.every(isString);
const TYPES: unknown[] = ["null", "boolean", "object", "array", "number", "string", "integer"];
const shaped = (shape: Shape, keywords: string) => keywords.split(" ").map((keyword) => [keyword, shape] as const);

const ASSERTIONS = new Map([
  ...shaped((value) => [value].flat().every((type) => TYPES.includes(type)), "type"),
  ...shaped(isNumber, "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf"),
  ...shaped(isNumber, "minLength maxLength minItems maxItems minProperties maxProperties"),
  ...shaped(isStrings, "required"),
  ...shaped((value) => isObject(value) && Object.values(value).every(isStrings), "dependentRequired"),
]);
const SHAPES = new Map([
  ...ASSERTIONS,
  ...shaped(isString, "$ref $dynamicRef pattern"),
  ...shaped(isNumber, "minContains maxContains"),
  ...shaped(Array.isArray, "enum allOf anyOf oneOf prefixItems"),
  ...shaped(isObject, "properties patternProperties dependentSchemas dependencies"),
]);
const SINCE_DRAFT_07 =
  /^(?:\$dynamicRef|prefixItems|m(?:in|ax)Contains|dependent(?:Required|Schemas)|unevaluated(?:Items|Properties))$/;

/** The keywords that apply in the subschema's dialect, each of the right shape. */
function keywordsOf(schema: Schema, dialect: unknown): Schema {
  let keywords = Object.entries(schema);
  if (isDraft07(dialect))
    keywords = keywords.filter(([name]) => ("$ref" in schema ? name === "$ref" : !SINCE_DRAFT_07.test(name)));
  for (const [name, value] of keywords)
    if (SHAPES.get(name)?.(value) === false) throw new Refusal(`the schema has a malformed "${name}"`);
  return Object.fromEntries(keywords);
}

const resourceOf = (schema: Schema) => schema.__absolute_uri__?.split("#")[0] ?? "";

class Compiler {
  readonly weight = new Budget(MAX_WEIGHT, "the schema is too large: compiled, it would pass 8 MiB");
  private readonly rules = new Map<unknown, Rule>();
  private readonly patterns = new Map<string, Pattern>();
  private readonly document;

  constructor(text: string) {
    this.document = readDocument(text, this.weight);
  }

  compile(): Compiled {
    const root = this.rule(this.document.root);
    const dynamicAnchors: Compiled["dynamicAnchors"] = new Map();
    for (const schema of Object.values(this.document.lookup)) {
      if (typeof schema !== "object" || typeof schema.$dynamicAnchor !== "string") continue;
      const anchors = dynamicAnchors.get(resourceOf(schema)) ?? new Map<string, Rule>();
      dynamicAnchors.set(resourceOf(schema), anchors.set(schema.$dynamicAnchor, this.rule(schema)));
    }
    // The map grows while it is read, so a chain of references of any length takes no stack.
    for (const [schema, rule] of this.rules) {
      if (typeof schema === "boolean") rule.assertions = schema;
      else if (isObject(schema)) this.fill(rule, schema);
      else throw new Refusal("the schema has a subschema that is neither an object nor a boolean");
    }
    return { root, dynamicAnchors, weight: this.weight.spent };
  }

  private readonly rule = (schema: unknown): Rule => {
    if (!this.rules.has(schema)) {
      this.weight.spend(WEIGHT_OF_A_RULE);
      this.rules.set(schema, new Rule());
    }
    return this.rules.get(schema)!;
  };

  private optional(schema: unknown): Rule | undefined {
    return schema === undefined ? undefined : this.rule(schema);
  }

  private named(schemas: object | undefined): [string, Rule][] {
    return Object.entries(schemas ?? {}).map(([name, schema]) => [name, this.rule(schema)]);
  }

  private pattern(source: string): Pattern {
    if (!this.patterns.has(source)) this.patterns.set(source, compilePattern(source, this.weight));
    return this.patterns.get(source)!;
  }

  private resolve(reference: string, absolute: string | undefined, from: Schema): Schema | boolean {
    const target = this.document.lookup[reference === "" ? resourceOf(from) : (absolute ?? reference)];
    if (target !== undefined) return target;
    throw new Refusal(`the reference ${JSON.stringify(reference)} is not in the schema, and nothing is fetched`);
  }

  private fill(rule: Rule, schema: Schema) {
    const keywords = keywordsOf(schema, this.document.dialects.get(schema));
    rule.resource = resourceOf(schema);
    this.fillAssertions(rule, keywords);
    this.fillInPlace(rule, keywords);
    this.fillChildren(rule, keywords);
    const { $ref, $dynamicRef } = keywords;
    if ($ref !== undefined) rule.allOf.unshift(this.rule(this.resolve($ref, schema.__absolute_ref__, schema)));
    if ($dynamicRef === undefined) return;
    const target = this.resolve($dynamicRef, schema.__absolute_dynamic_ref__, schema);
    const anchor = $dynamicRef.split("#")[1];
    const isDynamic = typeof target === "object" && target.$dynamicAnchor === anchor;
    rule.dynamicRef = { target: this.rule(target), anchor: isDynamic ? anchor : undefined };
  }

  private fillAssertions(rule: Rule, keywords: Schema) {
    const assertions = Object.entries(keywords).filter(([name]) => ASSERTIONS.has(name));
    if (assertions.length > 0) rule.assertions = Object.fromEntries(assertions);
    rule.cost = JSON.stringify(assertions).length >> 2;
    for (const choices of ["const" in keywords && [keywords.const], keywords.enum]) {
      if (!choices) continue;
      const values = new ValueSet();
      for (const choice of choices) values.add(choice, this.weight);
      rule.choices.push({ values, text: JSON.stringify(choices).slice(0, MAX_QUOTED_CHARACTERS) });
    }
    const { pattern } = keywords;
    if (pattern !== undefined) rule.pattern = { matches: this.pattern(pattern), text: JSON.stringify(pattern) };
    rule.uniqueItems = keywords.uniqueItems === true;
  }

  private fillInPlace(rule: Rule, keywords: Schema) {
    rule.allOf = keywords.allOf?.map(this.rule) ?? [];
    rule.anyOf = keywords.anyOf?.map(this.rule);
    rule.oneOf = keywords.oneOf?.map(this.rule);
    rule.not = this.optional(keywords.not);
    const test = this.optional(keywords.if);
    if (test) rule.condition = { test, met: this.optional(keywords.then), unmet: this.optional(keywords.else) };
    rule.dependentSchemas = this.named(keywords.dependentSchemas);
    for (const [name, needs] of Object.entries(keywords.dependencies ?? {}))
      rule.dependentSchemas.push([name, this.rule(Array.isArray(needs) ? { required: needs } : needs)]);
  }

  private fillChildren(rule: Rule, keywords: Schema) {
    const { items, contains, minContains = 1, maxContains = Infinity } = keywords;
    rule.properties = keywords.properties && new Map(this.named(keywords.properties));
    rule.patternProperties = this.named(keywords.patternProperties).map(([key, each]) => [this.pattern(key), each]);
    // Draft-07's tuples have one meaning, so they are also taken from a server that forgot its `$schema`.
    rule.prefixItems = (Array.isArray(items) ? items : keywords.prefixItems)?.map(this.rule);
    rule.items = this.optional(Array.isArray(items) ? keywords.additionalItems : items);
    if (contains !== undefined) rule.contains = { rule: this.rule(contains), min: minContains, max: maxContains };
    for (const name of ["additionalProperties", "propertyNames", "unevaluatedProperties", "unevaluatedItems"] as const)
      rule[name] = this.optional(keywords[name]);
  }
}

export const compile = (text: string): Compiled => new Compiler(text).compile();
