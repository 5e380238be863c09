// Performs one step of a conversation in each request, and keeps what the next step needs in Workers KV.

import { createClient } from "mayfly-mcp";
import { FILLED } from "../support/protocol.mjs";

const clients = new Map();

const STEPS = {
  list: (mcp) => mcp.listTools(),

  async detach(mcp, { params, save }) {
    const result = await mcp.callTool(params);
    await save(await mcp.detach());
    return result;
  },
  resume: (mcp, { params }) => mcp.callTool(params),

  async defer(mcp, { params, save }) {
    const error = await mcp.callTool(params, { deferInput: true }).catch((error) => error);
    await save(error.pending);
    return { kind: error.kind };
  },
  answer: (mcp, { saved }) =>
    mcp.answer(saved, { [Object.keys(saved.inputRequests)[0]]: FILLED }, { deferInput: true }),

  async startTask(mcp, { params, save }) {
    const { task } = await mcp.startTask(params);
    await save({ taskId: task.taskId });
    return task;
  },
  awaitTask: (mcp, { saved }) => mcp.awaitTask(saved),
  cancelTask: (mcp, { saved }) => mcp.cancelTask(saved),
};

export default {
  async fetch(request, { STORE, SERVICE }) {
    const { step, url, params, bound } = await request.json();
    if (!clients.has(url)) clients.set(url, createClient({ url }));
    const key = `conversation ${url}`;
    const saved = await STORE.get(key, "json");
    const save = (value) => STORE.put(key, JSON.stringify(value));
    const cleanUp = [];
    const scope = {
      ctx: { waitUntil: (work) => cleanUp.push(work) },
      cacheStore: STORE,
      fetch: bound ? SERVICE : undefined,
      resume: step === "resume" ? saved : undefined,
      onElicit: step.endsWith("Task") ? () => FILLED : undefined,
    };
    try {
      return Response.json(await clients.get(url).session((mcp) => STEPS[step](mcp, { params, saved, save }), scope));
    } catch (error) {
      return new Response(error.stack, { status: 500 });
    } finally {
      // So that the test's next step finds the store written.
      await Promise.all(cleanUp);
    }
  },
};
