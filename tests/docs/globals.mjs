// The names that an example may use without declaring them, in Node and in a Worker alike.

import { createClient, createHub, McpError } from "mayfly-mcp";
import { mockModel } from "../entries/mock-model.mjs";

export const ENV = { MCP_URL: "https://weather.example/mcp", MCP_TOKEN: "token", WEATHER_TOKEN: "token" };

export const GLOBALS = { createClient, createHub, McpError, model: mockModel([["forecast", { city: "Oslo" }]]) };
