// Traces one tool call, and prints each span as a line of JSON: node main.mjs URL TOOL [JSON]

import { trace } from "@opentelemetry/api";
import { NodeTracerProvider, SimpleSpanProcessor } from "@opentelemetry/sdk-trace-node";
import { createClient } from "mayfly-mcp";
import { telemetry } from "./telemetry.mjs";

// Put your own exporter here, such as the OTLP one.
const exporter = {
  export(spans, done) {
    for (const span of spans) {
      const { traceId, spanId } = span.spanContext();
      const { name, attributes, status, parentSpanContext: parent } = span;
      const events = span.events.map((event) => event.name);
      console.log(JSON.stringify({ name, traceId, spanId, parentId: parent?.spanId, attributes, status, events }));
    }
    done({ code: 0 });
  },
  shutdown: async () => {},
};
const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
provider.register();

const [url, name, json = "{}"] = process.argv.slice(2);
const client = createClient({ url, ...telemetry });

await trace.getTracer("example").startActiveSpan("agent turn", async (span) => {
  try {
    await client.session((mcp) => mcp.callTool({ name, arguments: JSON.parse(json) }));
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  } finally {
    span.end();
  }
});
await provider.shutdown();
