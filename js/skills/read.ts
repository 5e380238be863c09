// Reads one file of a skill, and hands it over only if it is what the skill's entry says.

import { McpError, type CallOptions, type ResourceContents, type Session } from "mayfly-mcp";
import { entryFault, MANIFEST, pathInSkill, type Frontmatter, type Skill, type SkillResource } from "./entry.js";
import { failuresOf, type Fail } from "./failures.js";
import { bodyAfter } from "./frontmatter.js";

export interface SkillFile {
  uri: string;
  mimeType: string | undefined;
  bytes: Uint8Array;
  /** Absent when the server sent the file as binary. */
  text: string | undefined;
  /** The size and digest matched. `false` only for a "dynamic" skill, which has neither. */
  verified: boolean;
}

/** A `SKILL.md`. */
export interface SkillManifest extends SkillFile {
  text: string;
  frontmatter: Frontmatter;
  /** The instructions: the Markdown after the front matter. */
  body: string;
}

/** Some servers write the member that they do not use as null, or as an empty string. */
function decode(contents: ResourceContents, fail: Fail): { bytes: Uint8Array<ArrayBuffer>; text: string | undefined } {
  const { text, blob } = contents as { text?: unknown; blob?: unknown };
  if (typeof text === "string" && (text || !blob)) return { bytes: new TextEncoder().encode(text), text };
  const unreadable = () => fail("protocol", `${contents.uri} is neither text nor Base64`);
  if (typeof blob !== "string") throw unreadable();
  try {
    const binary = atob(blob);
    return { bytes: new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index)), text: undefined };
  } catch {
    throw unreadable();
  }
}

async function verify(bytes: Uint8Array<ArrayBuffer>, { uri, size, digest }: SkillResource, fail: Fail) {
  if (bytes.length !== size) throw fail("validation", `${uri} has ${bytes.length} bytes, and its entry says ${size}`);
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const actual = `sha256:${Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("")}`;
  if (actual !== digest) throw fail("validation", `${uri} has the digest ${actual}, and its entry says ${digest}`);
}

function asManifest(file: SkillFile, { frontmatter }: Skill, fail: Fail): SkillManifest {
  const text = file.text ?? new TextDecoder().decode(file.bytes);
  const split = bodyAfter(frontmatter, text);
  if (split.fault !== undefined) throw fail("validation", `${file.uri} ${split.fault}`);
  return { ...file, text, frontmatter, body: split.body };
}

/**
 * Reads a file by its path from the skill's directory, as `SKILL.md` links to it, or by its URI. Rejects with kind
 * `validation` if its size or digest is not the entry's, and with `usage`, unsent, if it is no file of the skill.
 */
export async function readSkillFile(
  mcp: Session,
  skill: Skill,
  reference: string,
  options?: CallOptions,
): Promise<SkillFile> {
  const fail = failuresOf(mcp, "resources/read");
  const fault = entryFault(skill);
  if (fault) throw fail("usage", `the skill's entry is bad: ${fault}`);
  const path = typeof reference === "string" ? pathInSkill(skill.uri, reference) : undefined;
  const isWanted = (file?: { uri: string }) => !!file && pathInSkill(skill.uri, file.uri) === path;
  const listed = skill.resources === "dynamic" ? undefined : skill.resources.find(isWanted);
  if (path === undefined || (!listed && skill.resources !== "dynamic"))
    throw fail("usage", `${String(reference)} is not a file of ${skill.uri}`);
  const uri = listed?.uri ?? new URL(reference.replace(/#.*/s, ""), skill.uri).href;

  const read = async (options?: CallOptions) => {
    const contents = (await mcp.readResource({ uri }, options)).contents.find(isWanted);
    if (!contents) throw fail("protocol", `the result does not hold ${uri}`);
    const { bytes, text } = decode(contents, fail);
    if (listed) await verify(bytes, listed, fail);
    const file = { uri, mimeType: contents.mimeType, bytes, text, verified: !!listed };
    return path === MANIFEST ? asManifest(file, skill, fail) : file;
  };
  try {
    return await read(options);
  } catch (error) {
    // The client's cache may hold the file as it was before this entry.
    if (McpError.from(error)?.kind !== "validation" || options?.cache === false) throw error;
    return read({ ...options, cache: false });
  }
}

/** Loads a skill: reads its `SKILL.md`, checks it like any file, and requires its front matter to be the entry's. */
export function readSkill(mcp: Session, skill: Skill, options?: CallOptions): Promise<SkillManifest> {
  return readSkillFile(mcp, skill, MANIFEST, options) as Promise<SkillManifest>;
}
