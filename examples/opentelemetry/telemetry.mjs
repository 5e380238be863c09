// Joins a client to OpenTelemetry: `createClient({ url, ...telemetry })`. It needs only the API package, so any SDK fits.
// Both hooks run in the caller's async context, where the active span is the caller's own.

import { context, propagation, SpanKind, SpanStatusCode, trace } from "@opentelemetry/api";

export const telemetry = {
  /** Goes into the request's `_meta`, so that the server's spans join the trace. */
  trace() {
    const carrier = {};
    propagation.inject(context.active(), carrier);
    return carrier;
  },

  /** Each call becomes a child of the active span. Its steps, such as retries, become events on the active span. */
  onDiagnostic({ type, time, server, method, ...details }) {
    const attributes = { "mcp.server": server, "mcp.method.name": method };
    if (type !== "end")
      return trace.getActiveSpan()?.addEvent(`mcp.${type}`, { ...attributes, ...details }, new Date(time));

    const startTime = new Date(time - details.durationMs);
    const span = trace.getTracer("mayfly-mcp").startSpan(method, { kind: SpanKind.CLIENT, attributes, startTime });
    if (details.kind) span.setAttribute("error.type", details.kind).setStatus({ code: SpanStatusCode.ERROR });
    span.end(new Date(time));
  },
};
