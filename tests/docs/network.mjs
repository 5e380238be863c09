// The network that examples see: example hosts lead to real servers on loopback, and nothing leads anywhere else.

import { start as startWeather } from "../entries/weather-server.mjs";
import { startServers } from "../servers/all.mjs";
import { modelReply } from "./model-apis.mjs";

/** By the first label of the host. Any other example host is the weather server. */
const SERVER_BY_LABEL = { tools: "dual", modern: "modern", old: "stateful", everything: "everything" };
const EXAMPLE_HOST = /(^|\.)example(\.(com|org|net))?$/;

export function exampleNetwork() {
  const realFetch = globalThis.fetch;
  const started = new Map();

  async function startReal(name) {
    const { urls, close } = await startServers([name]);
    return { url: urls[name], close };
  }

  function serverFor(label) {
    const name = SERVER_BY_LABEL[label] ?? "weather";
    if (!started.has(name)) started.set(name, name === "weather" ? startWeather() : startReal(name));
    return started.get(name);
  }

  return {
    async fetch(target, init) {
      const { hostname, search, href } = new URL(target);
      if (hostname === "127.0.0.1") return realFetch(target, init);
      const reply = modelReply(href, init?.body);
      if (reply) return reply;
      if (!EXAMPLE_HOST.test(hostname)) throw new Error(`An example may not reach ${hostname}`);
      const [label] = hostname.split(".");
      if (label === "down") return new Response("Down for repairs", { status: 503 });
      const response = await realFetch((await serverFor(label)).url + search, init);
      return new Response(response.body, response);
    },
    close: () => Promise.all(Array.from(started.values(), async (server) => (await server).close())),
  };
}
