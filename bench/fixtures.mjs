// The data that the servers send, and the checks that it arrived.

import { chunksOf, jsonReply, resultJson, sseReply } from "./server.mjs";

/** In-memory servers never look at it. */
export const SERVER_URL = "https://bench.example/mcp";

export function check(actual, expected) {
  if (actual !== expected)
    throw new Error(`expected ${String(expected).slice(0, 80)}, got ${String(actual).slice(0, 80)}`);
}

const SMALL_CALL = { name: "add", arguments: { a: 2, b: 3 } };

export const textResult = (text) => ({ content: [{ type: "text", text }] });

export function adding(era = 2026) {
  return {
    "tools/call": ({ id, params: { arguments: input } }) =>
      jsonReply(id, resultJson(textResult(`${input.a + input.b}`), era)),
  };
}

export async function smallCall(mcp) {
  check((await mcp.call(SMALL_CALL)).content[0].text, "5");
}

/** An argument that is mirrored in a header. */
export const REGION = { region: { type: "string", "x-mcp-header": "Region" } };

export function toolsOf(count, extraProperties) {
  return Array.from({ length: count }, (_, index) => ({
    name: `search_records_${index}`,
    description: `Searches collection ${index} for the records that match a query, and returns them newest first, a page at a time.`,
    inputSchema: {
      type: "object",
      properties: {
        query: { type: "string", description: "The words to look for." },
        limit: { type: "integer", minimum: 1, maximum: 100, description: "How many records to return." },
        order: { type: "string", enum: ["newest", "oldest", "best"] },
        tags: { type: "array", items: { type: "string" } },
        ...extraProperties,
      },
      required: ["query"],
    },
    annotations: { readOnlyHint: true },
  }));
}

export function listing(tools, { pageSize = tools.length, ttlMs = 0 } = {}) {
  const pages = Array.from({ length: Math.ceil(tools.length / pageSize) }, (_, page) => {
    const end = (page + 1) * pageSize;
    const nextCursor = end < tools.length ? String(page + 1) : undefined;
    return resultJson({ tools: tools.slice(end - pageSize, end), nextCursor, ttlMs, cacheScope: "public" });
  });
  return { "tools/list": ({ id, params }) => jsonReply(id, pages[params?.cursor ?? 0]) };
}

export function checkTools(tools, count) {
  check(tools.length, count);
  check(tools.at(-1).inputSchema.required[0], "query");
}

export function rowsOf(count) {
  return Array.from({ length: count }, (_, id) => ({
    id,
    name: `Customer ${id}`,
    email: `customer${id}@shop.example`,
    balance: (id * 37) / 100,
    active: id % 3 === 0,
    tags: ["retail", "eu"],
  }));
}

export const PROSE = 'The mayfly lives for a day, and "spends" it well, over the slow water by the old mill.\n';

export const repeatTo = (length, line = PROSE) => line.repeat(Math.ceil(length / line.length)).slice(0, length);

export function streaming(result, chunkBytes) {
  const chunks = chunksOf(resultJson(result), chunkBytes);
  return { "tools/call": ({ id }) => sseReply(id, chunks) };
}

export function progressing(total) {
  const head = 'event: message\ndata: {"jsonrpc":"2.0","method":"notifications/progress","params":{"progressToken":';
  const tails = Array.from({ length: total }, (_, step) => `,"progress":${step + 1},"total":${total}}}\n\n`);
  const result = chunksOf(resultJson(textResult("done")));
  return {
    "tools/call"({ id, params }) {
      const opening = head + JSON.stringify(params._meta.progressToken);
      return sseReply(id, result, chunksOf(opening + tails.join(opening)));
    },
  };
}
