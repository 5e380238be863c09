// Turns a schema of either dialect into one graph of subschemas, refusing at once whatever could not be applied.

import type { Schema } from "@cfworker/json-schema";
import { isObject } from "../shape.js";
import { assertionsOf, isAssertion, type Assertion, type Workshop } from "./assertions.js";
import { isDraft07, readDocument } from "./document.js";
import { Budget, NoVerdict } from "./limits.js";
import { compilePattern, type Pattern } from "./pattern.js";

/** In the terms of 2020-12. */
export class Subschema {
  assertions: Assertion[] = [];
  /** Whether it may have any of the keywords below, and any for an object's properties. Most subschemas have none. */
  hasApplicators = false;
  looksAtProperties = false;
  /** The URI of the schema resource that it belongs to. */
  resource = "";
  /** With the target of `$ref`, which means the same. */
  allOf: Subschema[] = [];
  dynamicRef?: { target: Subschema; anchor: string | undefined };
  anyOf?: Subschema[];
  oneOf?: Subschema[];
  not?: Subschema;
  condition?: { test: Subschema; met: Subschema | undefined; unmet: Subschema | undefined };
  /** What an object must also match if it has a property: `dependentSchemas`, `dependentRequired`, `dependencies`. */
  dependents: [string, Subschema][] = [];
  properties?: Map<string, Subschema>;
  patternProperties: [Pattern, Subschema][] = [];
  additionalProperties?: Subschema;
  propertyNames?: Subschema;
  prefixItems?: Subschema[];
  items?: Subschema;
  contains?: { schema: Subschema; min: number; max: number };
  uniqueItems = false;
  unevaluatedProperties?: Subschema;
  unevaluatedItems?: Subschema;
}

export interface Compiled {
  root: Subschema;
  /** The subschemas that have a `$dynamicAnchor`: by resource, then by anchor. */
  dynamicAnchors: Map<string, Map<string, Subschema>>;
  /** Roughly the bytes that it holds. */
  weight: number;
}

const MAX_WEIGHT = 8 * 1024 * 1024;
const WEIGHT_OF_A_SUBSCHEMA = 256;

type Shape = (value: unknown) => boolean;
const isString: Shape = (value) => typeof value === "string";
const isNumber: Shape = (value) => typeof value === "number";
const isStrings: Shape = (value) => Array.isArray(value) && value.every(isString);
const TYPES: unknown[] = ["null", "boolean", "object", "array", "number", "string", "integer"];
const shaped = (shape: Shape, keywords: string) => keywords.split(" ").map((keyword) => [keyword, shape] as const);

const SHAPES = new Map([
  ...shaped((value) => [value].flat().every((type) => TYPES.includes(type)), "type"),
  ...shaped(isNumber, "minimum maximum exclusiveMinimum exclusiveMaximum"),
  ...shaped((value) => typeof value === "number" && value > 0, "multipleOf"),
  ...shaped(isNumber, "minLength maxLength minItems maxItems minProperties maxProperties minContains maxContains"),
  ...shaped(isStrings, "required"),
  ...shaped((value) => isObject(value) && Object.values(value).every(isStrings), "dependentRequired"),
  ...shaped(isString, "$ref $dynamicRef pattern"),
  ...shaped(Array.isArray, "enum allOf anyOf oneOf prefixItems"),
  ...shaped(isObject, "properties patternProperties dependentSchemas dependencies"),
]);
const FOR_PROPERTIES = /^(?:properties|propertyNames|(?:pattern|additional|unevaluated)Properties)$/;
const ANNOTATION = /^(?:title|description|default|examples|format)$/;
const SINCE_DRAFT_07 =
  /^(?:\$dynamicRef|prefixItems|m(?:in|ax)Contains|dependent(?:Required|Schemas)|unevaluated(?:Items|Properties))$/;

/** The keywords that apply in the subschema's dialect, each of the right shape. */
function keywordsOf(schema: Schema, dialect: unknown): Schema {
  let keywords = Object.entries(schema);
  if (isDraft07(dialect))
    keywords = keywords.filter(([name]) => ("$ref" in schema ? name === "$ref" : !SINCE_DRAFT_07.test(name)));
  for (const [name, value] of keywords)
    if (SHAPES.get(name)?.(value) === false) throw new NoVerdict(`the schema has a malformed "${name}"`);
  return Object.fromEntries(keywords);
}

const resourceOf = (schema: Schema) => schema.__absolute_uri__?.split("#")[0] ?? "";

class Compiler implements Workshop {
  readonly weight = new Budget(MAX_WEIGHT, "the schema is too large: compiled, it would pass 8 MiB");
  private readonly subschemas = new Map<unknown, Subschema>();
  private readonly patterns = new Map<string, Pattern>();
  private readonly document;

  constructor(text: string) {
    this.document = readDocument(text, this.weight);
  }

  compile(): Compiled {
    const root = this.subschema(this.document.root);
    const dynamicAnchors: Compiled["dynamicAnchors"] = new Map();
    for (const schema of Object.values(this.document.lookup)) {
      if (typeof schema !== "object" || typeof schema.$dynamicAnchor !== "string") continue;
      const anchors = dynamicAnchors.get(resourceOf(schema)) ?? new Map<string, Subschema>();
      dynamicAnchors.set(resourceOf(schema), anchors.set(schema.$dynamicAnchor, this.subschema(schema)));
    }
    // The map grows while it is read, so a chain of references of any length takes no stack.
    for (const [schema, built] of this.subschemas) {
      if (typeof schema === "boolean") built.assertions = assertionsOf(schema, this);
      else if (isObject(schema)) this.fill(built, schema);
      else throw new NoVerdict("the schema has a subschema that is neither an object nor a boolean");
    }
    return { root, dynamicAnchors, weight: this.weight.spent };
  }

  private readonly subschema = (schema: unknown): Subschema => {
    if (!this.subschemas.has(schema)) {
      this.weight.spend(WEIGHT_OF_A_SUBSCHEMA);
      this.subschemas.set(schema, new Subschema());
    }
    return this.subschemas.get(schema)!;
  };

  private optional(schema: unknown): Subschema | undefined {
    return schema === undefined ? undefined : this.subschema(schema);
  }

  private named(schemas: object | undefined): [string, Subschema][] {
    return Object.entries(schemas ?? {}).map(([name, schema]) => [name, this.subschema(schema)]);
  }

  pattern(source: string): Pattern {
    if (!this.patterns.has(source)) this.patterns.set(source, compilePattern(source, this.weight));
    return this.patterns.get(source)!;
  }

  private resolve(reference: string, absolute: string | undefined, from: Schema): Schema | boolean {
    const target = this.document.lookup[reference === "" ? resourceOf(from) : (absolute ?? reference)];
    if (target !== undefined) return target;
    throw new NoVerdict(`the reference ${JSON.stringify(reference)} is not in the schema, and nothing is fetched`);
  }

  private fill(built: Subschema, schema: Schema) {
    const keywords = keywordsOf(schema, this.document.dialects.get(schema));
    built.resource = resourceOf(schema);
    built.assertions = assertionsOf(keywords, this);
    const names = Object.keys(keywords);
    built.looksAtProperties = names.some((name) => FOR_PROPERTIES.test(name));
    built.hasApplicators = names.some((name) => !isAssertion(name) && !ANNOTATION.test(name));
    this.fillInPlace(built, keywords);
    this.fillChildren(built, keywords);
    const { $ref, $dynamicRef } = keywords;
    if ($ref !== undefined) built.allOf.unshift(this.subschema(this.resolve($ref, schema.__absolute_ref__, schema)));
    if ($dynamicRef === undefined) return;
    const target = this.resolve($dynamicRef, schema.__absolute_dynamic_ref__, schema);
    const anchor = $dynamicRef.split("#")[1];
    const isDynamic = typeof target === "object" && target.$dynamicAnchor === anchor;
    built.dynamicRef = { target: this.subschema(target), anchor: isDynamic ? anchor : undefined };
  }

  private fillInPlace(built: Subschema, keywords: Schema) {
    built.allOf = keywords.allOf?.map(this.subschema) ?? [];
    built.anyOf = keywords.anyOf?.map(this.subschema);
    built.oneOf = keywords.oneOf?.map(this.subschema);
    built.not = this.optional(keywords.not);
    const test = this.optional(keywords.if);
    if (test) built.condition = { test, met: this.optional(keywords.then), unmet: this.optional(keywords.else) };
    built.dependents = this.named(keywords.dependentSchemas);
    for (const lists of [keywords.dependentRequired, keywords.dependencies])
      for (const [name, needs] of Object.entries(lists ?? {}))
        built.dependents.push([name, this.subschema(Array.isArray(needs) ? { required: needs } : needs)]);
  }

  private fillChildren(built: Subschema, keywords: Schema) {
    const { items, contains, minContains = 1, maxContains = Infinity } = keywords;
    built.properties = keywords.properties && new Map(this.named(keywords.properties));
    built.patternProperties = this.named(keywords.patternProperties).map(([key, each]) => [this.pattern(key), each]);
    // Draft-07's tuples have one meaning, so they are also taken from a server that forgot its `$schema`.
    built.prefixItems = (Array.isArray(items) ? items : keywords.prefixItems)?.map(this.subschema);
    built.items = this.optional(Array.isArray(items) ? keywords.additionalItems : items);
    built.uniqueItems = keywords.uniqueItems === true;
    if (contains !== undefined)
      built.contains = { schema: this.subschema(contains), min: minContains, max: maxContains };
    for (const name of ["additionalProperties", "propertyNames", "unevaluatedProperties", "unevaluatedItems"] as const)
      built[name] = this.optional(keywords[name]);
  }
}

export const compile = (text: string): Compiled => new Compiler(text).compile();
