// Builds this entry's errors, which name the server and the method as the core's do.

import { McpError, type Session } from "mayfly-mcp";
import { serverOf, USAGE } from "../shape.js";

export type Fail = (kind: "usage" | "protocol" | "validation" | "limit", reason: string) => McpError;

export const failuresOf =
  (mcp: Session, method: string): Fail =>
  (kind, reason) =>
    new McpError({ ...(kind === "usage" ? USAGE : { kind, mayHaveRun: true }), server: serverOf(mcp), method, reason });
