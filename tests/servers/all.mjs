// Names the servers that the portable suite sees as `servers.<name>`, and starts them.

const SERVERS = {
  fault: ["./fault.mjs"],
  modern: ["./sdk2.mjs"],
  dual: ["./sdk2.mjs", { legacy: "stateless" }],
  stateful: ["./sdk1.mjs"],
  statefulJson: ["./sdk1.mjs", { json: true }],
  stateless: ["./sdk1.mjs", { stateful: false }],
  statelessJson: ["./sdk1.mjs", { stateful: false, json: true }],
  python: ["./python.mjs"],
  everything: ["./everything.mjs"],
  everythingSse: ["./everything.mjs", { transport: "sse" }],
};

/** Starts the named servers, by default all. */
export async function startServers(names = Object.keys(SERVERS)) {
  const starts = await Promise.allSettled(
    names.map(async (name) => {
      const [file, options] = SERVERS[name];
      return (await import(file)).start(options);
    }),
  );
  const close = () => Promise.all(starts.map(({ value }) => value?.close()));
  const failure = starts.find(({ status }) => status === "rejected");
  if (failure) {
    await close();
    throw failure.reason;
  }
  return { urls: Object.fromEntries(names.map((name, index) => [name, starts[index].value.url])), close };
}
