// A store in one owner-only file, which several processes can share.

import { usageError } from "../failures.js";
import type { OAuthStore } from "../options.js";
import { pause } from "../pause.js";
import { dropOutdated, swapEntry, type Entries, type Entry } from "./entries.js";

const VERSION = 1;
/** A write takes milliseconds, so a draft this old is a dead process's. */
const STALE_DRAFT_MS = 3_000;
const LONGEST_PAUSE_MS = 100;
const MAX_WAIT_MS = 30_000;

/** The parts of Node's modules that the store uses. They are looked up at run time, so bundlers see no import. */
interface Builtins {
  "node:fs": {
    closeSync(file: number): void;
    fsyncSync(file: number): void;
    mkdirSync(path: string, options: { recursive: true; mode: number }): void;
    openSync(path: string, flags: string, mode: number): number;
    readdirSync(path: string): string[];
    readFileSync(path: string, encoding: "utf8"): string;
    renameSync(from: string, to: string): void;
    rmSync(path: string, options: { force: true }): void;
    statSync(path: string, options: { throwIfNoEntry: false }): { mtimeMs: number } | undefined;
    writeFileSync(file: number, text: string): void;
  };
  "node:path": { resolve(...parts: string[]): string };
}

type FileSystem = Builtins["node:fs"];

function builtin<Name extends keyof Builtins>(name: Name): Builtins[Name] {
  const { process } = globalThis as { process?: { getBuiltinModule?(name: Name): Builtins[Name] | undefined } };
  const module = process?.getBuiltinModule?.(name);
  if (!module) throw usageError("fileStore needs Node 20.16 or later, Deno or Bun");
  return module;
}

const isMissing = (thrown: unknown) => (thrown as { code?: string }).code === "ENOENT";

/** Throws on a file that is not ours, so that it is never overwritten. */
function readEntries(fs: FileSystem, path: string): Entries {
  let file: { version?: unknown; entries?: Record<string, Entry> } | null = null;
  try {
    const text = fs.readFileSync(path, "utf8");
    if (!text) return new Map();
    file = JSON.parse(text) as typeof file;
  } catch (thrown) {
    if (isMissing(thrown)) return new Map();
    // The parser's message would quote the file.
    if (!(thrown instanceof SyntaxError)) throw thrown;
  }
  const { version, entries } = file ?? ({} as NonNullable<typeof file>);
  if (version !== VERSION || !entries) throw usageError(`${path} is not an OAuth store of version ${VERSION}`);
  return new Map(Object.entries(entries));
}

/**
 * One try at changing the file; `undefined` means that another process was in the way. The draft of the new file is also
 * the lock: a writer goes on only if its draft is alone in the lock folder, and renaming it both commits and unlocks. So
 * a stalled writer whose draft was removed as stale cannot commit. The calls are synchronous to keep that time short.
 */
function tryChange(fs: FileSystem, path: string, change: (entries: Entries) => boolean): boolean | undefined {
  const folder = `${path}.lock`;
  const draft = `${folder}/${crypto.randomUUID()}.draft`;
  fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
  const file = fs.openSync(draft, "wx", 0o600);
  try {
    try {
      const drafts = fs.readdirSync(folder).map((name) => `${folder}/${name}`);
      const others = drafts.filter((each) => each !== draft && each.endsWith(".draft"));
      for (const other of others) {
        const age = Date.now() - (fs.statSync(other, { throwIfNoEntry: false })?.mtimeMs ?? 0);
        if (Math.abs(age) > STALE_DRAFT_MS) fs.rmSync(other, { force: true });
      }
      if (others.length) return undefined;

      const entries = readEntries(fs, path);
      if (!change(entries)) return false;
      dropOutdated(entries);
      fs.writeFileSync(file, JSON.stringify({ version: VERSION, entries: Object.fromEntries(entries) }));
      fs.fsyncSync(file);
    } finally {
      fs.closeSync(file);
    }
    fs.renameSync(draft, path);
    return true;
  } catch (thrown) {
    if (isMissing(thrown)) return undefined;
    throw thrown;
  } finally {
    fs.rmSync(draft, { force: true });
  }
}

/**
 * The store for command-line tools and small servers on Node, Deno and Bun. The file is readable by its owner only, and
 * is replaced whole at each write. A folder named `<path>.lock` is kept beside it.
 */
export function fileStore(path: string): OAuthStore {
  if (typeof path !== "string" || !path) throw usageError("fileStore takes the path of a file");
  const fs = builtin("node:fs");
  const file = builtin("node:path").resolve(path);
  return {
    get: (key) => new Promise((resolve) => resolve(readEntries(fs, file).get(key)?.value)),
    async swap(...change) {
      const giveUpAt = Date.now() + MAX_WAIT_MS;
      for (let ms = 2; Date.now() < giveUpAt; ms = Math.min(ms * 2, LONGEST_PAUSE_MS)) {
        const swapped = tryChange(fs, file, (entries) => swapEntry(entries, ...change));
        if (swapped !== undefined) return swapped;
        await pause(ms);
      }
      throw new Error(`${file} stayed locked for ${MAX_WAIT_MS} ms`);
    },
  };
}
