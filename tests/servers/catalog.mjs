// What the servers of both TypeScript SDKs offer, written once.
// Each SDK's file gives these functions a `call`: { test, meta, signal, notify, log, ask, changed, interrupt, fail }.

import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";

export const say = (text) => ({ content: [{ type: "text", text }] });
const takes = (properties = {}) => ({ type: "object", properties });
const string = { type: "string" };
const integer = { type: "integer" };

export const QUESTIONS = {
  form: {
    method: "elicitation/create",
    params: {
      mode: "form",
      message: "Who is travelling?",
      requestedSchema: takes({ name: string, seats: { type: "integer", default: 2 } }),
    },
  },
  url: {
    method: "elicitation/create",
    params: { mode: "url", message: "Pay here", url: "https://pay.example/1", elicitationId: "payment-1" },
  },
  sample: {
    method: "sampling/createMessage",
    params: { messages: [{ role: "user", content: { type: "text", text: "Name a city" } }], maxTokens: 10 },
  },
  roots: { method: "roots/list" },
};

const runs = new Map();

export const TOOLS = {
  echo: { description: "Returns its text", inputSchema: takes({ text: string }), run: ({ text }) => say(text) },

  count: {
    description: "Returns how many times it has run with this key",
    inputSchema: takes({ key: string }),
    run({ key = "" }) {
      runs.set(key, (runs.get(key) ?? 0) + 1);
      return say(String(runs.get(key)));
    },
  },

  progress: {
    description: "Reports each step, then says done",
    inputSchema: takes({ steps: integer, delayMs: integer }),
    async run({ steps, delayMs = 0 }, { meta, notify, signal }) {
      for (let step = 1; step <= steps; step++) {
        if (delayMs) await sleep(delayMs, undefined, { signal });
        const params = { progressToken: meta?.progressToken, progress: step, total: steps, message: `step ${step}` };
        if (params.progressToken !== undefined) await notify({ method: "notifications/progress", params });
      }
      return say("done");
    },
  },

  fail: { description: "Fails as a tool", inputSchema: takes(), run: () => ({ ...say("no luck"), isError: true }) },

  wait: {
    description: "Runs until it is cancelled, and notes both",
    inputSchema: takes(),
    async run(_, { test, signal }) {
      test.notes.push("started");
      if (!signal.aborted) await once(signal, "abort");
      test.notes.push("cancelled");
      return say("cancelled");
    },
  },

  route: {
    description: "Returns its arguments, which a 2026 client must mirror in headers",
    inputSchema: takes({
      region: { ...string, "x-mcp-header": "Region" },
      options: takes({
        shard: { ...integer, "x-mcp-header": "Shard" },
        dry: { type: "boolean", "x-mcp-header": "Dry" },
      }),
    }),
    run(args, { test }) {
      test.notes.push("routed");
      return say(JSON.stringify(args));
    },
  },

  ask: {
    description: "Asks the client each question in turn, and returns the answers",
    inputSchema: takes({ questions: { type: "array", items: { enum: Object.keys(QUESTIONS) } } }),
    async run({ questions }, { test, ask }) {
      const answers = [];
      for (const [index, kind] of questions.entries()) answers.push(await ask(`${kind}-${index}`, QUESTIONS[kind]));
      test.notes.push("answered");
      return say(JSON.stringify(answers));
    },
  },

  log: {
    description: "Logs at three levels",
    inputSchema: takes(),
    async run(_, { log }) {
      for (const level of ["debug", "info", "error"]) await log(level, `at ${level}`);
      return say("logged");
    },
  },

  change: {
    description: "Announces that a list, or each of some resources, has changed",
    inputSchema: takes({ list: { enum: ["tools", "prompts", "resources"] }, uris: { type: "array", items: string } }),
    async run({ list, uris = [] }, { changed }) {
      if (list) await changed({ list });
      for (const uri of uris) await changed({ uri });
      return say("changed");
    },
  },
};

const BADLY_ANNOTATED = { name: "bad", inputSchema: takes({ ratio: { type: "number", "x-mcp-header": "Ratio" } }) };
const RESOURCES = {
  "note://plain": { mimeType: "text/plain", text: "A plain note" },
  "note://blåbær": { mimeType: "text/plain", text: "Blueberries" },
  "note://image": { mimeType: "image/png", blob: "iVBORw0KGgo=" },
};
const CITIES = ["Oslo", "Osaka", "Paris"];

/** One page of `items`. The setting `pageSize` turns paging on. */
function page(key, items, { cursor } = {}, { test }) {
  const start = Number(cursor ?? 0);
  const end = start + Number(test.settings.pageSize ?? items.length);
  return { [key]: items.slice(start, end), ...(end < items.length && { nextCursor: String(end) }) };
}

export const CAPABILITIES = {
  tools: { listChanged: true },
  prompts: { listChanged: true },
  resources: { listChanged: true, subscribe: true },
  completions: {},
  logging: {},
};

/** The handler of each method but `tools/call`. */
export const methodsFor = (tools) => ({
  "tools/list"(params, call) {
    const all = Object.entries(tools).map(([name, { description, inputSchema }]) => ({
      name,
      description,
      inputSchema,
    }));
    return page("tools", call.test.settings.badTool ? [...all, BADLY_ANNOTATED] : all, params, call);
  },

  "resources/list"(params, call) {
    const resources = Object.keys(RESOURCES).map((uri) => ({ uri, name: uri.slice("note://".length) }));
    return page("resources", resources, params, call);
  },

  "resources/templates/list"(params, call) {
    const templates = ["city", "day", "user"].map((name) => ({ name, uriTemplate: `${name}://{${name}}` }));
    return page("resourceTemplates", templates, params, call);
  },

  async "resources/read"({ uri }, { ask, fail }) {
    if (uri === "note://locked") return { contents: [{ uri, text: (await ask("form", QUESTIONS.form)).content.name }] };
    if (!RESOURCES[uri]) throw fail(-32602, "No such resource", { uri });
    return { contents: [{ uri, ...RESOURCES[uri] }] };
  },

  "prompts/list"(params, call) {
    const prompts = ["greet", "interview", "thank"].map((name) => ({ name, arguments: [{ name: "city" }] }));
    return page("prompts", prompts, params, call);
  },

  async "prompts/get"({ name, arguments: { city } = {} }, { ask }) {
    const subject = name === "interview" ? (await ask("form", QUESTIONS.form)).content.name : city;
    return { messages: [{ role: "user", content: { type: "text", text: `${name} ${subject}` } }] };
  },

  "completion/complete": ({ argument }) => ({
    completion: { values: CITIES.filter((city) => city.startsWith(argument.value)) },
  }),
});

/** Serves a method of no specification, and refuses any other. */
export function extension({ method, params }, { fail }) {
  if (method !== "example/reverse") throw fail(-32601, "Method not found");
  return { text: [...params.text].reverse().join("") };
}
