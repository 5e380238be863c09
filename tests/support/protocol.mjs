// The names and values of MCP that tests and their servers share.

export const MODERN = "2026-07-28";
export const OLDER = "2025-11-25";
export const ERAS = [MODERN, OLDER];
export const HANDSHAKE = ["initialize", "notifications/initialized"];

export const FORM = { message: "Name?", requestedSchema: { type: "object", properties: { name: { type: "string" } } } };
export const FILLED = { action: "accept", content: { name: "Kim" } };

export const isModern = (message) => message?.params?._meta?.["io.modelcontextprotocol/protocolVersion"] !== undefined;

/** One JSON-RPC message as the text of a server-sent event. */
export const asEvent = (message) => `data: ${JSON.stringify({ jsonrpc: "2.0", ...message })}\n\n`;
