// Waits between tries.

/** Resolves after between half of `ms` and all of it, so that those who collided do not collide again. */
export const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, (ms * (1 + Math.random())) / 2));
