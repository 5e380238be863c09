// Runs a real server as a child process, behind the recording front.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { createInterface } from "node:readline";
import { pipeline } from "node:stream";
import { startFront } from "./front.mjs";

const HOP_HEADERS = ["connection", "keep-alive", "transfer-encoding", "content-length"];
const endToEnd = (headers) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !HOP_HEADERS.includes(name)));

function forward(port, request, response, message) {
  const options = { host: "127.0.0.1", port, path: request.url, method: request.method, agent: false };
  const upstream = httpRequest({ ...options, headers: endToEnd(request.headers) }, (reply) => {
    const headers = Object.entries(endToEnd(reply.headers)).filter(([name]) => !name.startsWith("access-control-"));
    response.writeHead(reply.statusCode, Object.fromEntries(headers)).flushHeaders();
    pipeline(reply, response, () => {});
  });
  upstream.on("error", () => response.destroy());
  response.on("close", () => upstream.destroy());
  upstream.end(message && JSON.stringify(message));
}

/** The child gets an empty environment. It must print `port <number>`, and exit when its input ends. */
export async function startChild(program, args, path) {
  const child = spawn(program, args, { env: {} });
  let errors = "";
  child.stderr.on("data", (chunk) => (errors = (errors + chunk).slice(-4000)));
  const exited = once(child, "close");
  const port = await new Promise((resolve, reject) => {
    createInterface({ input: child.stdout }).on("line", (line) => /^port \d+$/.test(line) && resolve(line.slice(5)));
    exited.then(() => reject(new Error(`${args.join(" ")} ended before it listened:\n${errors}`)), reject);
  });
  return startFront((request, response, message) => forward(port, request, response, message), {
    path,
    stop() {
      child.stdin.end();
      return exited;
    },
  });
}
