// The fault server's control port. Each test creates its own scripted server here, on a port and path of its own.
//
//   POST /stages    a script (see fault-stage.mjs), giving { id, url }
//   GET /stages/ID  its record;  POST changes it, or with `{ close: true }` ends it (a DELETE would need a preflight)
//   GET /refused    { url } of a port that refuses connections

import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { json } from "node:stream/consumers";
import { allowOrigin } from "./cors.mjs";
import { Stage } from "./fault-stage.mjs";

export async function start() {
  const stages = new Map();
  let created = 0;

  async function control(request) {
    const [, kind, id] = request.url.split("/");
    if (kind === "refused") return { url: `http://127.0.0.1:${placeholder.localPort}/mcp` };
    if (!id) {
      const id = String(++created);
      const stage = new Stage(`/${id}/mcp`, await json(request));
      await stage.listen();
      stages.set(id, stage);
      return { id, url: stage.url };
    }
    const stage = stages.get(id);
    if (request.method === "GET") return stage.record();
    const changes = await json(request);
    if (!changes.close) await stage.change(changes);
    else if (stages.delete(id)) await stage.close();
    return {};
  }

  const server = createServer({ keepAliveTimeout: 600_000, requestTimeout: 0, headersTimeout: 0 });
  server.on("request", (request, response) => {
    if (allowOrigin(request, response)) return;
    control(request).then(
      (answer) => response.end(JSON.stringify(answer)),
      (error) => response.writeHead(500).end(error.stack),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();

  // The local end of a connection holds a port on which nothing listens, and which no other process can be given.
  const placeholder = connect({ port, host: "127.0.0.1", localAddress: "127.0.0.1" });
  await once(placeholder, "connect");

  async function close() {
    placeholder.destroy();
    await Promise.all([...stages.values()].map((stage) => stage.close()));
    server.close().closeAllConnections();
  }
  return { url: `http://127.0.0.1:${port}`, close };
}
