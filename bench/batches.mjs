// Runs a workload a given number of times, inside whichever runtime hosts one client.

export function batchRunner(create, workloads) {
  let prepared = new Map();
  let preparedName;
  /** Returns the milliseconds in the loop, by this runtime's own clock. */
  return async ({ name, scale, count, delayedUrl }) => {
    // The last workload's data is let go, so that it is no burden on the collector.
    if (name !== preparedName) [prepared, preparedName] = [new Map(), name];
    if (!prepared.has(scale)) prepared.set(scale, workloads[name].prepare(create, { scale, delayedUrl }));
    let elapsed;
    await prepared.get(scale)(async (step) => {
      const started = performance.now();
      for (let done = 0; done < count; done++) await step();
      elapsed = performance.now() - started;
    });
    return elapsed;
  };
}
