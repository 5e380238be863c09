// Reads a schema's text into a document whose references can be looked up, with nothing fetched.

import { dereference, ignoredKeyword, schemaMapKeyword, type Schema } from "@cfworker/json-schema";
import { isObject } from "../shape.js";
import { NoVerdict, sizeOf, type Budget } from "./limits.js";

export interface SchemaDocument {
  root: unknown;
  /** Every subschema by its absolute URI. */
  lookup: Record<string, Schema | boolean>;
  /** The `$schema` in force at each subschema that is under one. */
  dialects: Map<object, unknown>;
}

/** Only a base for relative references. */
const BASE_URI = "https://schema.invalid/";
const URI_KEYWORDS = ["$id", "$schema", "$ref", "$dynamicRef", "$recursiveRef", "$anchor", "$dynamicAnchor"];
const DRAFT_07 = /^https?:\/\/json-schema\.org\/draft-07\/schema#?$/;
const DRAFT_2020 = /^https?:\/\/json-schema\.org\/draft\/2020-12\/schema#?$/;

/** What a character can grow to when it is percent-encoded. */
const ENCODED_LENGTH = 9;

/** The most that a name or a reference can take up in a URI. */
const lengthInUri = (text: unknown) =>
  typeof text === "string" ? text.length + (ENCODED_LENGTH - 1) * text.replace(/[\w$#/.:-]+/g, "").length : 0;

/** Tells the two supported dialects apart, and refuses any other. */
export function isDraft07(dialect: unknown): boolean {
  if (dialect === undefined || (typeof dialect === "string" && DRAFT_2020.test(dialect))) return false;
  if (typeof dialect === "string" && DRAFT_07.test(dialect)) return true;
  throw new NoVerdict(`the schema's dialect is ${JSON.stringify(dialect)}; only 2020-12 and draft-07 are supported`);
}

export function readDocument(text: string, weight: Budget): SchemaDocument {
  const dialects = new Map<object, unknown>();

  /** The library indexes a subschema by its whole path, once under each enclosing `$id`. This pays for that first. */
  function prepare(schema: unknown, dialect: unknown, pathLength: number, bases: number) {
    weight.spend(pathLength * bases);
    if (Array.isArray(schema)) for (const item of schema) prepare(item, dialect, pathLength + 1, bases);
    if (!isObject(schema)) return;
    dialects.set(schema, (dialect = schema.$schema ?? dialect));
    // The library would take these for identifiers: draft-04's `id`, and an `$id` that draft-07's `$ref` hides.
    delete schema.id;
    if ("$ref" in schema && typeof dialect === "string" && DRAFT_07.test(dialect)) delete schema.$id;
    if (typeof schema.$id === "string") [pathLength, bases] = [pathLength + lengthInUri(schema.$id), bases + 1];
    for (const keyword of URI_KEYWORDS) weight.spend(lengthInUri(schema[keyword]) * bases);
    for (const [keyword, value] of Object.entries(schema)) {
      if (ignoredKeyword[keyword]) continue;
      const children = schemaMapKeyword[keyword] ? Object.entries(value ?? {}) : [["", value] as const];
      for (const [name, child] of children)
        if (typeof child === "object" || typeof child === "boolean")
          prepare(child, dialect, pathLength + lengthInUri(keyword) + lengthInUri(name) + 2, bases);
    }
  }

  weight.spend(text.length);
  try {
    const root: unknown = JSON.parse(text);
    weight.spend(sizeOf(root, "schema"));
    prepare(root, undefined, BASE_URI.length, 1);
    return { root, dialects, lookup: dereference(root as Schema, undefined, new URL(BASE_URI)) };
  } catch (error) {
    throw error instanceof NoVerdict ? error : new NoVerdict(`the schema is malformed: ${(error as Error).message}`);
  }
}
