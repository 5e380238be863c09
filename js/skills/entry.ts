// A skill's entry: its shape, the rules that it must keep, and which files belong to it.

import type { Meta } from "mayfly-mcp";
import { isObject } from "../shape.js";

/** The YAML at the head of a `SKILL.md`. */
export interface Frontmatter {
  name: string;
  description: string;
  [field: string]: unknown;
}

/** One file of a skill, as its entry lists it. */
export interface SkillResource {
  uri: string;
  /** `sha256:` and 64 lower-case hexadecimal digits. */
  digest: string;
  /** In bytes. */
  size: number;
}

/** What a server says of a skill. Plain JSON: keep the entry that a user approved, and read against it later. */
export interface Skill {
  /** The URI of its `SKILL.md`. */
  uri: string;
  frontmatter: Frontmatter;
  /** Every file, or "dynamic" when the server makes them on demand and so has no digests. */
  resources: SkillResource[] | "dynamic";
  _meta?: Meta;
}

export const MANIFEST = "SKILL.md";
/** The Agent Skills rule for names. */
const NAME = /^(?=.{1,64}$)[a-z\d]+(?:-[a-z\d]+)*$/;
/** Every file is resolved against it. */
const MAX_URI_CHARACTERS = 2048;
const DIGEST = /^sha256:[\da-f]{64}$/;

/**
 * The decoded path of `reference` inside the directory of the `SKILL.md` at `skillUri`, or nothing if it lies outside.
 * Servers differ in what they percent-encode, so files are compared by this path.
 */
export function pathInSkill(skillUri: string, reference: string): string | undefined {
  try {
    const directory = new URL(".", skillUri).href;
    const [file = ""] = new URL(reference, skillUri).href.split("#");
    if (!file.startsWith(directory) || file.includes("?")) return undefined;
    const segments = file.slice(directory.length).split("/").map(decodeURIComponent);
    // A host may write these paths to disk, where an encoded separator would lead out of the skill.
    return segments.some((segment) => /^\.{0,2}$|[/\\\0]/.test(segment)) ? undefined : segments.join("/");
  } catch {
    return undefined;
  }
}

function resourcesFault(skillUri: string, resources: unknown[]): string | undefined {
  const paths = new Set<string>();
  for (const resource of resources) {
    if (!isObject(resource) || typeof resource.uri !== "string") return "one of its resources has no uri";
    const { uri, digest, size } = resource;
    const path = URL.canParse(uri) ? pathInSkill(skillUri, uri) : undefined;
    if (path === undefined) return `${uri} is outside its directory`;
    if (paths.has(path)) return `${uri} is listed twice`;
    if (typeof digest !== "string" || !DIGEST.test(digest)) return `${uri} has no SHA-256 digest`;
    if (!Number.isSafeInteger(size) || (size as number) < 0) return `${uri} has no size`;
    paths.add(path);
  }
  return paths.has(MANIFEST) ? undefined : `its resources leave out ${MANIFEST}`;
}

/** Why `entry` is not a valid `Skill`, or nothing if it is one. */
export function entryFault(entry: unknown): string | undefined {
  if (!isObject(entry) || typeof entry.uri !== "string") return "it has no uri";
  const { uri, frontmatter, resources } = entry;
  if (uri.length > MAX_URI_CHARACTERS) return `its uri has over ${MAX_URI_CHARACTERS} characters`;
  if (uri.includes("#") || pathInSkill(uri, uri) !== MANIFEST) return `its uri does not name a ${MANIFEST}`;
  const { name, description } = isObject(frontmatter) ? frontmatter : ({} as Partial<Frontmatter>);
  if (typeof name !== "string" || !NAME.test(name)) return "its name is not 1 to 64 of a-z, 0-9 and single hyphens";
  if (!uri.endsWith(`/${name}/${MANIFEST}`)) return `its directory is not named ${name}`;
  if (typeof description !== "string" || !description) return "it has no description";
  if (resources === "dynamic") return undefined;
  return Array.isArray(resources) ? resourcesFault(uri, resources) : "it has no resources";
}
