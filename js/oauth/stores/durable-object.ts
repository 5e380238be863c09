// A store on Durable Objects, one for each key, so that users never queue behind each other.

import { usageError } from "../failures.js";
import type { OAuthStore } from "../options.js";

const VALUE = "value";

/** The part of a `DurableObjectNamespace` that the store uses. */
interface Namespace<Id> {
  idFromName(name: string): Id;
  get(id: Id): { fetch(url: string, init: { method: string; body?: string }): Promise<{ json(): Promise<unknown> }> };
}

/** The part of a `DurableObjectStorage` that the object uses. */
interface Storage {
  get(key: string): Promise<unknown>;
  put(key: string, value: string): Promise<void>;
  deleteAll(): Promise<void>;
  setAlarm(time: number): Promise<void>;
  deleteAlarm(): Promise<void>;
}

interface Kept {
  value?: string;
  keepUntil?: number;
}

/**
 * Export this class from your Worker, and give its binding to `durableObjectStore`. It speaks `fetch` and not RPC, which
 * would need an import that only workerd has.
 */
export class OAuthDurableObject {
  readonly #storage: Storage;

  constructor(state: { storage: Storage }) {
    this.#storage = state.storage;
  }

  async fetch(request: Request): Promise<Response> {
    if (request.method === "GET") return Response.json(await this.#read());
    const { expected, ...next } = (await request.json()) as Kept & { expected?: string };
    // From here on only storage is awaited, during which the runtime lets no other request in.
    if ((await this.#read()).value !== expected) return Response.json(false);
    await this.#write(next);
    return Response.json(true);
  }

  async alarm(): Promise<void> {
    // The value may have been replaced since this alarm began.
    const { keepUntil = Infinity } = await this.#read();
    if (keepUntil <= Date.now()) await this.#write({});
    else if (keepUntil < Infinity) await this.#storage.setAlarm(keepUntil);
  }

  async #read(): Promise<Kept> {
    return JSON.parse(((await this.#storage.get(VALUE)) as string | undefined) ?? "{}") as Kept;
  }

  async #write(kept: Kept): Promise<void> {
    await (kept.keepUntil ? this.#storage.setAlarm(kept.keepUntil) : this.#storage.deleteAlarm());
    // An object whose storage is empty ceases to exist.
    await (kept.value === undefined ? this.#storage.deleteAll() : this.#storage.put(VALUE, JSON.stringify(kept)));
  }
}

/** The store for Workers. `namespace` is a binding to `OAuthDurableObject`. */
export function durableObjectStore<Id>(namespace: Namespace<Id>): OAuthStore {
  if (typeof namespace?.idFromName !== "function")
    throw usageError("durableObjectStore takes a Durable Object binding to the class OAuthDurableObject");
  const ask = async (key: string, init: { method: string; body?: string }) =>
    (await namespace.get(namespace.idFromName(key)).fetch("https://store.invalid/", init)).json();
  return {
    get: async (key) => ((await ask(key, { method: "GET" })) as Kept).value,
    swap: async (key, expected, value, keepUntil) =>
      (await ask(key, { method: "POST", body: JSON.stringify({ expected, value, keepUntil }) })) === true,
  };
}
