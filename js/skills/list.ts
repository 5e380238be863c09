// Asks a server which skills it has. Nothing here reads a skill's files.

import type { CallOptions, Resource, Session } from "mayfly-mcp";
import { isObject } from "../shape.js";
import { entryFault, MANIFEST, pathInSkill, type Skill } from "./entry.js";
import { failuresOf } from "./failures.js";

export interface ListSkillsResult {
  skills: Skill[];
  /** Entries that break the extension's rules, each with the reason. Absent when there are none. */
  dropped?: { uri: string | undefined; reason: string }[];
}

/** The defaults of the core's own lists. */
const MAX_PAGES = 1000;
const MAX_LIST_CHARACTERS = 16 * 1024 * 1024;

async function ask(mcp: Session, method: string, params: object, options?: CallOptions) {
  const result = await mcp.request(method, params, { ...options, safeToRepeat: options?.safeToRepeat ?? true });
  return isObject(result) ? result : {};
}

async function askEveryPage(mcp: Session, method: string, field: string, params: object, options?: CallOptions) {
  const fail = failuresOf(mcp, method);
  const pages: unknown[][] = [];
  const cursors = new Set<string>();
  let characters = 0;
  for (let next = params; ;) {
    const { [field]: given, nextCursor: cursor } = await ask(mcp, method, next, options);
    // Some servers write an empty list as null.
    const items = given === null ? [] : given;
    if (!Array.isArray(items)) throw fail("protocol", `the result has no ${field}`);
    pages.push(items);
    if (cursor === undefined || cursor === null) return pages.flat();
    if (typeof cursor !== "string" || cursors.has(cursor))
      throw fail("protocol", "nextCursor is repeated or is not a string");
    cursors.add(cursor);
    characters += JSON.stringify(items).length + cursor.length;
    if (pages.length === MAX_PAGES || characters > MAX_LIST_CHARACTERS)
      throw fail("limit", `the list goes on past ${MAX_PAGES} pages or 16 MiB`);
    next = { ...params, cursor };
  }
}

/** Every page of the server's skills. A server may have more than it lists: `getSkill` finds those. */
export async function listSkills(mcp: Session, options?: CallOptions): Promise<ListSkillsResult> {
  const entries = await askEveryPage(mcp, "skills/list", "skills", {}, options);
  const uris = entries.map((entry) => (isObject(entry) && typeof entry.uri === "string" ? entry.uri : undefined));
  const copies = new Map<string | undefined, number>();
  for (const uri of uris) copies.set(uri, (copies.get(uri) ?? 0) + 1);

  const result: ListSkillsResult = { skills: [] };
  for (const [index, entry] of entries.entries()) {
    const uri = uris[index];
    const reason = entryFault(entry) ?? (copies.get(uri) === 1 ? undefined : "it is listed twice");
    if (reason) (result.dropped ??= []).push({ uri, reason });
    else result.skills.push(entry as Skill);
  }
  return result;
}

/** The current entry of one skill, listed or not, by the URI of its `SKILL.md`. */
export async function getSkill(mcp: Session, params: { uri: string }, options?: CallOptions): Promise<Skill> {
  const fail = failuresOf(mcp, "skills/get");
  if (typeof params?.uri !== "string") throw fail("usage", "uri must be a string");
  const skill = (await ask(mcp, "skills/get", params, options)).skill as Skill;
  const fault =
    entryFault(skill) ?? (pathInSkill(skill.uri, params.uri) === MANIFEST ? undefined : `it is for ${skill.uri}`);
  if (fault) throw fail("protocol", `the entry for ${params.uri} is bad: ${fault}`);
  return skill;
}

/** The direct children of a directory, from a server that declares `directoryRead`. They are not verified. */
export async function listSkillDirectory(
  mcp: Session,
  params: { uri: string },
  options?: CallOptions,
): Promise<{ resources: Resource[] }> {
  const resources = await askEveryPage(mcp, "resources/directory/read", "resources", params, options);
  return { resources: resources as Resource[] };
}
