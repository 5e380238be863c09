// One of several processes that share a file store. Its arguments are the file and the number of increments.

import process from "node:process";
import { fileStore } from "mayfly-mcp/oauth";
import { roundTrip } from "./round-trip.mjs";
import { count } from "./store-contract.mjs";

const [path, times] = process.argv.slice(2);
console.log(await roundTrip(fileStore(`${path}.${process.pid}`)));
// Its parent closes stdin once every process has come this far, so that they really collide.
await new Promise((resolve) => process.stdin.on("end", resolve).resume());
await count(fileStore(path), Number(times));
