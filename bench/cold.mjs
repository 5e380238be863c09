// Prints the milliseconds that this fresh process takes to import the client named by its argument and make one call.

import { adding, SERVER_URL, smallCall } from "./fixtures.mjs";
import { memoryServer } from "./server.mjs";

const fetch = memoryServer(adding());
// Node loads its web classes on first use, which is no client's doing.
await new Response("{}", { headers: { accept: "*/*" } }).text();

const started = performance.now();
const { create } = await import(`./clients/${process.argv[2]}.mjs`);
await create({ url: SERVER_URL, fetch }).session(smallCall);
console.log(performance.now() - started);
