// A 2026 server on loopback that answers each request after a delay, as one across a network would.

import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { adding } from "./fixtures.mjs";
import { memoryServer } from "./server.mjs";

const DELAY_MS = 20;

/** `takeCount()` gives the POST requests since it was last called. */
export async function startDelayedServer() {
  const serve = memoryServer(adding());
  let posts = 0;
  const server = createServer(async (request, response) => {
    if (request.method === "POST") posts++;
    const [body] = await Promise.all([text(request), sleep(DELAY_MS)]);
    const reply = await serve(request.url, { method: request.method, body });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}/mcp`,
    takeCount: () => [posts, (posts = 0)][0],
    close: () => server.close().closeAllConnections(),
  };
}
