// Reads a Worker's JS heap through workerd's inspector. The Worker must have been started with INSPECTED.

import { once } from "node:events";

export const INSPECTED = { inspectorPort: 0 };

export async function inspect(miniflare) {
  const { host } = await miniflare.getInspectorURL();
  const targets = await (await fetch(`http://${host}/json`)).json();
  const socket = new WebSocket(targets.find(({ id }) => id.startsWith("core:user:")).webSocketDebuggerUrl);
  await once(socket, "open");

  const waiting = new Map();
  socket.addEventListener("message", ({ data }) => {
    const { id, result } = JSON.parse(data);
    waiting.get(id)?.(result);
  });
  const send = (method) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      socket.send(JSON.stringify({ id, method }));
    });

  return {
    /** What is still reachable. Taking a snapshot is how the inspector forces a full collection. */
    async liveHeapBytes() {
      await send("HeapProfiler.takeHeapSnapshot");
      return (await send("Runtime.getHeapUsage")).usedSize;
    },
    close: () => socket.close(),
  };
}
