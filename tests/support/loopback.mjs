// A Node preload that keeps a process on loopback: it binds no other interface, and looks up no other name.

import dns from "node:dns";
import { syncBuiltinESMExports } from "node:module";
import { Server } from "node:net";

const EVERY_INTERFACE = [null, undefined, "::", "0.0.0.0"];
const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];

// Giving `listen` a host would make it bind later, and these servers read `address()` at once.
// Node keeps `_listen2`, the step that binds, for wrappers like this one.
const bind = Server.prototype._listen2;
if (!bind) throw new Error("This Node has no Server._listen2, so servers cannot be kept on loopback");
Server.prototype._listen2 = function (address, port, family, ...rest) {
  const isOpen = EVERY_INTERFACE.includes(address) && port >= 0;
  return isOpen ? bind.call(this, "127.0.0.1", port, 4, ...rest) : bind.call(this, address, port, family, ...rest);
};

const { lookup } = dns;
dns.lookup = (hostname, ...rest) => {
  if (LOOPBACK_NAMES.includes(hostname)) return lookup(hostname, ...rest);
  const error = Object.assign(new Error(`${hostname} is not a loopback name`), { code: "ENOTFOUND", hostname });
  process.nextTick(rest.at(-1), error);
};
syncBuiltinESMExports();
