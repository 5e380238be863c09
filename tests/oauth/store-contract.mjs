// What every store must do, in web APIs only, so that it runs wherever the store does.

/** Adds one to a counter `times` times, by compare-and-swap. */
export async function count(store, times) {
  for (let done = 0; done < times;) {
    const seen = await store.get("counter");
    if (await store.swap("counter", seen, String(Number(seen ?? 0) + 1))) done++;
  }
}

/** Returns what it saw, which must equal `KEPT_CONTRACT`. */
export async function tryContract(store) {
  const key = `__proto__ "blåbær" ${"k".repeat(3000)}`;
  const seen = [
    await store.get(key),
    await store.swap(key, "other", "a"),
    await store.swap(key, undefined, "a\n\ud800"),
    await store.swap(key, undefined, "b"),
    (await store.get(key)) === "a\n\ud800",
    await store.swap(key, "a\n\ud800", undefined),
    await store.get(key),
  ];
  await Promise.all(Array.from({ length: 8 }, () => count(store, 3)));
  return [...seen.map(String), await store.get("counter")].join();
}

export const KEPT_CONTRACT = "undefined,false,true,false,true,true,undefined,24";
