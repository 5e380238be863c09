// What a server may ask of a client: in the input rounds of 2026, and by a request of its own before that.

import { eventStream, inTurn, MEMORY_URL, memoryFetch, olderFetch } from "../../servers/memory.mjs";
import { assertRan, callEcho, ECHO, RAN } from "../../support/calls.mjs";
import { modernClient, olderClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { FILLED, FORM, MODERN, OLDER } from "../../support/protocol.mjs";
import { inBothEras, table } from "../../support/table.mjs";
import { eventually } from "../../support/wait.mjs";

const elicit = (params) => ({ method: "elicitation/create", params });
const VISIT = { mode: "url", message: "Pay", url: "https://pay.invalid/1", elicitationId: "e1" };
const asking = (request, more) => ({ resultType: "input_required", inputRequests: { key: request }, ...more });
const stateOnly = (requestState) => ({ resultType: "input_required", requestState });
const paramsOf = (fetch) =>
  fetch.requests.map(
    ({
      message: {
        params: { _meta, ...params },
      },
    }) => params,
  );

test("each round repeats the request under a new id, with the latest answers and state only", async () => {
  const requestState = ' {"not": JSON} \ud800\0é ';
  const rounds = [asking(elicit(FORM), { requestState }), stateOnly(""), asking(elicit(FORM)), { content: RAN }];
  const fetch = memoryFetch(inTurn(...rounds));
  assertRan(await modernClient(fetch, { onElicit: () => FILLED }).session(callEcho));
  const inputResponses = { key: FILLED };
  assert.deepEqual(paramsOf(fetch), [
    ECHO,
    { ...ECHO, inputResponses, requestState },
    { ...ECHO, requestState: "" },
    { ...ECHO, inputResponses },
  ]);
  assert.equal(new Set(fetch.requests.map(({ message }) => message.id)).size, 4);
});

test("one call's answers and state reach no other call, during its rounds or after", async () => {
  const fetch = memoryFetch(inTurn(asking(elicit(FORM), { requestState: "s" }), {}));
  const mcp = modernClient(fetch).open({ onElicit: () => callEcho(mcp).then(() => FILLED) });
  await callEcho(mcp);
  await callEcho(mcp);
  await mcp.close();
  assert.deepEqual(paramsOf(fetch), [
    ECHO,
    ECHO,
    { ...ECHO, inputResponses: { key: FILLED }, requestState: "s" },
    ECHO,
  ]);
});

test("several requests of one round are answered under their own keys, whatever those are", async () => {
  const keyed = (form, roots) =>
    Object.fromEntries([
      ["__proto__", form],
      ["", roots],
    ]);
  const inputRequests = keyed(elicit(FORM), { method: "roots/list" });
  const fetch = memoryFetch(inTurn({ resultType: "input_required", inputRequests }, {}));
  const handlers = { onElicit: () => ({ action: "cancel" }), onRoots: () => ({ roots: [] }) };
  await modernClient(fetch, handlers).session(callEcho);
  assert.deepEqual(paramsOf(fetch)[1].inputResponses, keyed({ action: "cancel" }, { roots: [] }));
});

const manyRoots = Object.fromEntries(Array.from({ length: 257 }, (_, key) => [key, { method: "roots/list" }]));
table(
  "a round that cannot be answered ends the call",
  {
    "neither requests nor state": [{ resultType: "input_required" }, "protocol"],
    "requests that are no map": [{ resultType: "input_required", inputRequests: "roots/list" }, "protocol"],
    "a kind that has no handler": [asking(elicit(FORM)), "protocol"],
    "an unknown kind": [asking({ method: "example/ask" }), "protocol"],
    "more than 256 requests": [{ resultType: "input_required", inputRequests: manyRoots }, "limit"],
  },
  async ([result, kind]) => {
    const fetch = memoryFetch(inTurn(result));
    const client = modernClient(fetch, { onRoots: () => ({ roots: [] }) });
    await assert.rejects(client.session(callEcho), { kind, mayHaveRun: true });
    assert.equal(fetch.requests.length, 1);
  },
);

/** An older server whose tool sends `messages`, and then waits for the test to `finish` it. */
function askingFetch(messages) {
  const stream = eventStream();
  const fetch = olderFetch(({ method }) => {
    if (method !== "tools/call") return undefined;
    messages.forEach((message) => stream.send(message));
    return stream.response;
  });
  const finish = () => stream.send({ id: fetch.sent("tools/call")[0].message.id, result: { content: RAN } });
  return { fetch, stream, finish };
}

/** Each gives whether the server got the handler's answer, after checking that a refusal has its revision's form. */
const IS_ANSWERED = {
  async [MODERN](request, options) {
    const fetch = memoryFetch(inTurn(asking(request), {}));
    await modernClient(fetch, options)
      .session(callEcho)
      .catch((error) => assert.equal(error.kind, "protocol", error.message));
    return fetch.requests.length === 2;
  },
  async [OLDER](request, options) {
    const { fetch, finish } = askingFetch([{ id: 1, ...request }]);
    const call = olderClient(fetch, options).session(callEcho);
    const { result, error } = (await eventually(() => fetch.sent("answer")[0])).message;
    finish();
    assertRan(await call);
    assert.equal(error?.code, result ? undefined : -32602);
    return Boolean(result);
  },
};

const WITH_TOOLS = { method: "sampling/createMessage", params: { tools: [{ name: "t" }] } };
table(
  "a handler is asked only for what was declared",
  inBothEras({
    "a form with no mode, under an empty declaration": [{ elicitation: {} }, elicit(FORM), true],
    "a URL, under an empty declaration": [{ elicitation: {} }, elicit(VISIT), false],
    "a URL, under forms only": [{ elicitation: { form: {} } }, elicit(VISIT), false],
    "a form, under URLs only": [{ elicitation: { url: {} } }, elicit(FORM), false],
    "a URL": [undefined, elicit(VISIT), true],
    "a URL that is a script": [undefined, elicit({ ...VISIT, url: "javascript:void 0" }), false],
    "an unknown mode": [undefined, elicit({ ...FORM, mode: "voice" }), false],
    "sampling with tools": [undefined, WITH_TOOLS, false],
    "sampling with tools, declared": [{ sampling: { tools: {} } }, WITH_TOOLS, true],
  }),
  async ([revision, [capabilities, request, isAllowed]]) => {
    let isAsked = false;
    const handler = () => ((isAsked = true), { action: "decline" });
    const isAnswered = await IS_ANSWERED[revision](request, { capabilities, onElicit: handler, onSample: handler });
    assert.deepEqual([isAsked, isAnswered], [isAllowed, isAllowed]);
  },
);

test("the URL of an elicitation goes to the handler whole, and is never fetched", async () => {
  const fetch = memoryFetch(inTurn(asking(elicit(VISIT)), {}));
  const asked = [];
  await modernClient(fetch, { onElicit: (params) => (asked.push(params), { action: "accept" }) }).session(callEcho);
  assert.deepEqual([asked, fetch.requests.map(({ url }) => url)], [[VISIT], [MEMORY_URL, MEMORY_URL]]);
});

test("a request that an older server takes back is stopped and not answered, and unknown ids are ignored", async () => {
  const { fetch, stream, finish } = askingFetch([{ id: 0, ...elicit(FORM) }]);
  let asked;
  const onElicit = (_, { signal }) => new Promise((answer) => (asked = { signal, answer }));
  const call = olderClient(fetch, { onElicit }).session(callEcho);
  /** Messages are read in order, so the answer to a ping shows that those before it were. */
  async function tell(id, ...messages) {
    for (const message of [...messages, { id, method: "ping" }]) stream.send(message);
    await eventually(() => fetch.sent("answer").some(({ message }) => message.id === id));
  }
  const cancel = (params) => ({ method: "notifications/cancelled", params });
  await eventually(() => asked);
  await tell("first", cancel({ requestId: 99 }), cancel({}), {
    method: "notifications/elicitation/complete",
    params: { elicitationId: "none" },
  });
  assert.equal(asked.signal.aborted, false);
  await tell("second", cancel({ requestId: 0 }));
  assert.equal(asked.signal.aborted, true);
  asked.answer(FILLED);
  await tell("third");
  finish();
  assertRan(await call);
  assert.deepEqual(
    fetch.sent("answer").map(({ message }) => message.id),
    ["first", "second", "third"],
  );
});

/** A reply that streams `messages`, and then the result. */
const streaming =
  (...messages) =>
  ({ id }) => {
    const stream = eventStream();
    [...messages, { id, result: { resultType: "complete", content: RAN } }].forEach((each) => stream.send(each));
    stream.end();
    return stream.response;
  };

test("a request on a 2026 stream gets no answer, and reaches no handler", async () => {
  const fetch = memoryFetch(streaming({ id: 7, method: "ping" }, { id: 8, ...elicit(FORM) }));
  let asked = 0;
  await modernClient(fetch, { onElicit: () => (asked++, FILLED) }).session(async (mcp) => {
    // The second call gives the first one's answers time to go out.
    for (let calls = 0; calls < 2; calls++) assertRan(await callEcho(mcp));
  });
  assert.deepEqual([asked, fetch.sent("answer")], [0, []]);
});

test("onLog gets nothing below logLevel, even from a server that ignores it", async () => {
  const levels = ["debug", "warning", "error", "emergency", "unheard-of"];
  const logs = levels.map((level) => ({ method: "notifications/message", params: { level, data: "" } }));
  const heard = [];
  const options = { logLevel: "error", onLog: ({ level }) => heard.push(level) };
  await modernClient(memoryFetch(streaming(...logs)), options).session(callEcho);
  assert.deepEqual(heard, levels.slice(2));
});

test("a root that is no file:// URI is not exposed", async () => {
  const fetch = memoryFetch(inTurn(asking({ method: "roots/list" }), { content: RAN }));
  const onRoots = () => ({ roots: [{ uri: "file:///notes" }, { uri: "https://intranet.invalid/" }] });
  await assert.rejects(modernClient(fetch, { onRoots }).session(callEcho), { kind: "callback", message: /onRoots/ });
  assert.equal(fetch.requests.length, 1);
});
