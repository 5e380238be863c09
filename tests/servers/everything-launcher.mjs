// Runs server-everything, unchanged, on a free loopback port until its input ends.

import "../support/loopback.mjs";
import { subscribe } from "node:diagnostics_channel";

subscribe("tracing:net.server.listen:asyncEnd", ({ server }) => console.log(`port ${server.address().port}`));
process.stdin.on("end", () => process.exit()).resume();
process.env.PORT = "0";
await import("@modelcontextprotocol/server-everything/dist/index.js");
