// Pieces for the scripts that fault-stage.mjs follows.

import { asEvent } from "../support/protocol.mjs";

/** Script text for a JSON-RPC error. `id` is JSON text, or `$ID` for the request's own. */
export const rpcError = (id, code, message, data) =>
  `{"jsonrpc":"2.0","id":${id},"error":${JSON.stringify({ code, message, data })}}`;
export const notification = (method, params) => asEvent({ method, params });
export const progress = (value) =>
  `data: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":$PROGRESS,"progress":${value}}}\n\n`;
export const serverRequest = (id, method, params = {}) =>
  `data: {"jsonrpc":"2.0","id":${id},"method":"${method}","params":${JSON.stringify(params)}}\n\n`;
export const RESPONSE = "data: $R\n\n";

/** A server whose tool "slow" reports progress once, and then never answers. */
export const stallingServer = (revision) => ({
  revision,
  stream: true,
  rules: [{ has: '"slow"', sse: progress(1), end: "hang" }],
});
