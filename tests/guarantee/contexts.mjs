// Finds out in whose AsyncLocalStorage context each callback runs, when three users call at once.

import { AsyncLocalStorage } from "node:async_hooks";
import { createClient } from "mayfly-mcp";
import { notification, progress, RESPONSE } from "../servers/fault-script.mjs";
import { asEvent, FORM, MODERN } from "../support/protocol.mjs";

const USERS = ["ann", "bob", "cyd"];
const caller = new AsyncLocalStorage();
const userIn = (value) => USERS.find((user) => JSON.stringify(value ?? "").includes(`"${user}"`));

/** Returns `{ callback: ["owner in context", ...] }`. Each user's tool is named after them. */
export async function observeContexts(url, sharing) {
  const seen = {};
  const note = (callback, owner) => owner && (seen[callback] ??= new Set()).add(`${owner} in ${caller.getStore()}`);
  const client = createClient({
    url,
    async fetch(target, init) {
      const { params, result } = init.body ? await new Response(init.body).json() : {};
      note("fetch", userIn(params ?? result));
      return fetch(target, init);
    },
    onLog: ({ data }) => note("onLog", data),
    onElicit({ message }) {
      note("onElicit", message);
      return { action: "accept", content: { name: message } };
    },
  });

  async function call(mcp, user) {
    await mcp.callTool({ name: user }, { onProgress: () => note("onProgress", user) });
    note("after", user);
  }
  const ownSession = (user) =>
    client.session((mcp) => call(mcp, user), {
      auth: () => (note("auth", user), "token"),
      onDiagnostic: () => note("onDiagnostic", user),
    });
  const asEach = (work) => Promise.all(USERS.map((user) => caller.run(user, work, user)));
  if (sharing === "client") await asEach(ownSession);
  else await caller.run("opener", () => client.session((mcp) => asEach((user) => call(mcp, user))));
  return Object.fromEntries(Object.entries(seen).map(([callback, notes]) => [callback, [...notes].sort()]));
}

/** A server on which each user's tool reports progress, logs, and asks for a form, all in that user's name. */
export function chattyServer(revision) {
  const rules = USERS.flatMap((user, index) => {
    const params = { ...FORM, message: user };
    const ask = { method: "elicitation/create", params };
    const chatter = [
      { wait: 15 - 5 * index },
      progress(1),
      notification("notifications/message", { level: "error", data: user }),
    ];
    const call = { on: "tools/call", has: `"${user}"` };
    if (revision === MODERN) {
      const result = { resultType: "input_required", inputRequests: { ask } };
      return [{ ...call, times: 1, result, sse: [...chatter, RESPONSE] }];
    }
    const question = asEvent({ id: `q${index}`, ...ask });
    return [{ ...call, modern: false, sse: [...chatter, question, { until: `"q${index}"` }, RESPONSE] }];
  });
  return { revision, rules };
}
