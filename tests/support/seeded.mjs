// Repeatable random choices, so that a failure's seed reproduces it.

/** mulberry32. */
export function seeded(seed) {
  let state = seed;
  const fraction = () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
  const below = (bound) => Math.floor(fraction() * bound);
  return { fraction, below, chance: (odds) => fraction() < odds, pick: (choices) => choices[below(choices.length)] };
}
