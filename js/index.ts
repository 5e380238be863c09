// The main entry.

export { createClient } from "./client.js";
export { createHub } from "./hub.js";
export { McpError, type ErrorFields, type ErrorKind } from "./error.js";
export type * from "./api.js";
export type * from "./options.js";
export type * from "./protocol.js";
