// A cache store in memory, which answers as Workers KV does.

export function mapStore() {
  const entries = new Map();
  return {
    entries,
    get: async (key) => entries.get(key) ?? null,
    put: async (key, value) => void entries.set(key, value),
    delete: async (key) => void entries.delete(key),
  };
}
