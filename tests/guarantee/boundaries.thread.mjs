// Posts an error of every kind to its parent thread, or dies of the one that `workerData` names.

import { parentPort, workerData } from "node:worker_threads";
import { MAKERS } from "../suite/faults/every-kind.mjs";

if (workerData) throw await MAKERS[workerData]();
const errors = {};
for (const [label, make] of Object.entries(MAKERS)) errors[label] = await make();
parentPort.postMessage(errors);
