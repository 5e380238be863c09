// The table of values behind the memory and file stores.

export interface Entry {
  value: string;
  keepUntil?: number;
}

export type Entries = Map<string, Entry>;

export function swapEntry(entries: Entries, key: string, expected?: string, value?: string, keepUntil?: number) {
  if (entries.get(key)?.value !== expected) return false;
  if (value === undefined) entries.delete(key);
  else entries.set(key, { value, keepUntil });
  return true;
}

export function dropOutdated(entries: Entries): void {
  const now = Date.now();
  for (const [key, { keepUntil = Infinity }] of entries) if (keepUntil <= now) entries.delete(key);
}
