// Times several contestants in interleaved rounds, so that a change in the machine's load falls on all alike.

const WARM_UP_MS = 1000;
const BATCH_MS = 150;

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

/** `samplers` maps names to functions that take one sample. Returns each one's median. */
export async function medians(samplers, rounds) {
  const entries = Object.entries(samplers).map(([name, sample]) => ({ name, sample, values: [] }));
  for (let round = 0; round < rounds; round++) {
    for (const { sample, values } of entries) values.push(await sample());
    entries.push(entries.shift());
  }
  return Object.fromEntries(entries.map(({ name, values }) => [name, median(values)]));
}

/** Warms a host up on `batch`, and returns a sampler of the milliseconds that one step takes. */
export async function warmSampler(host, batch) {
  let count = 1;
  const sample = async () => (await host.time({ ...batch, count })) / count;
  await sample();
  for (const end = performance.now() + WARM_UP_MS; performance.now() < end;)
    count = Math.min(count * 10, Math.ceil(BATCH_MS / (await sample())));
  return sample;
}
