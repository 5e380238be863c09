// Seeded properties of the SSE and envelope readers: any split gives the same messages, and no input traps.

import { chunked, encode, memoryFetch } from "../../servers/memory.mjs";
import { modernClient } from "../../support/memory-client.mjs";
import { assert, test } from "../../support/portable.mjs";
import { seeded } from "../../support/seeded.mjs";

const SEEDS = 150;
const TEXT = ["a", "é", "€", "😀", "\u2028", "\ufeff", "\\", '"', "\n", "\r", ": ", "data: ", "\ud800", "\0"];
const NOISE = [": note €", "", "id: 7", "retry: 5", "colour: red", "x", ":"];
const SPLINTERS = [
  "\n",
  "\n\n",
  "\r",
  "data:",
  "event:",
  "id:",
  "retry:",
  "[",
  "]",
  "{",
  "}",
  '"',
  "null",
  "1e999",
  "\0",
];
const ODD_VALUES = [null, true, -1, 0.5, 1e308, 2 ** 53, "", "\ud800", [], [[]], {}, { length: 1 }];

const times = (count, make) => Array.from({ length: count }, make);

/** The messages of one call, which has the id and the progress token of `request`. */
function conversation(random, request) {
  const text = () => times(random.below(12), () => random.pick(TEXT)).join("");
  const { progressToken } = request.params._meta;
  const steps = times(random.below(4), (_, progress) => ({ progress, message: text() }));
  // Long texts cross the boundaries of the reader's own buffers.
  const content = [{ type: "text", text: text().repeat(random.chance(0.1) ? random.pick([400, 8000]) : 1) }];
  const messages = [
    ...steps.map((step) => ({ jsonrpc: "2.0", method: "notifications/progress", params: { progressToken, ...step } })),
    { jsonrpc: "2.0", id: request.id, result: { resultType: "complete", content } },
  ];
  return { steps, content, messages };
}

/** Frames the messages in any way that the WHATWG rules allow. */
function asEventStream(random, messages) {
  const lines = messages.flatMap((message) => [
    ...times(random.below(3), () => random.pick(NOISE)),
    ...random.pick([[], ["event: message"], ["event: other", "data: {}", ""]]),
    ...JSON.stringify(message, null, random.below(2))
      .split("\n")
      .map((line) => `data:${random.pick(["", " "])}${line}`),
    "",
  ]);
  // A CR and then an empty line's LF would read as one line end.
  let ending = "";
  const end = (line) => (ending = random.pick(ending === "\r" && !line ? ["\r", "\r\n"] : ["\n", "\r", "\r\n"]));
  return random.pick(["", "\ufeff"]) + lines.map((line) => line + end(line)).join("");
}

function split(random, bytes) {
  const longest = random.pick(bytes.length < 2000 ? [2, 8, 200] : [500, 9000, 100_000]);
  const chunks = [];
  for (let start = 0; start < bytes.length; start += chunks.at(-1).length)
    chunks.push(bytes.slice(start, start + random.below(longest + 1)));
  return chunks;
}

/** What a caller sees when the reply is `reply(request)`. */
async function outcome(reply) {
  const steps = [];
  const client = modernClient(memoryFetch(reply));
  const onProgress = ({ progress, message }) => steps.push({ progress, message });
  return client
    .session((mcp) => mcp.callTool({ name: "echo" }, { onProgress }))
    .then(
      ({ content }) => ({ steps, content }),
      ({ name, kind, code, message }) => {
        assert.match(`${name} ${kind}`, /^McpError (network|protocol|rpc|limit)$/, message);
        return { steps, kind, code };
      },
    );
}

const FORMS = {
  "text/event-stream": asEventStream,
  "application/json": (random, messages) => JSON.stringify(messages.at(-1), null, random.below(3)),
};

function damage(random, text) {
  const bytes = [...encode(text)];
  for (let edits = 1 + random.below(4); edits > 0; edits--) {
    const inserted = random.pick([[], [random.below(256)], [...encode(random.pick(SPLINTERS))]]);
    bytes.splice(random.below(bytes.length), random.pick([0, 1, 1, 30]), ...inserted);
  }
  return Uint8Array.from(bytes);
}

/** Gives some members, at any depth, a value of the wrong type. */
function confuse(random, value) {
  if (random.chance(0.12)) return random.pick(ODD_VALUES);
  if (!value || typeof value !== "object" || Array.isArray(value)) return value;
  const extra = random.pick([{}, {}, {}, { error: { code: 1, message: "m", data: 1 } }, { method: "ping" }]);
  return Object.fromEntries(Object.entries({ ...value, ...extra }).map(([key, each]) => [key, confuse(random, each)]));
}

for (const [type, frame] of Object.entries(FORMS)) {
  test(`any split of any valid ${type} gives the messages that were sent`, async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const random = seeded(seed);
      let sent;
      const seen = await outcome((request) => {
        sent = conversation(random, request);
        return chunked(split(random, encode(frame(random, sent.messages))), type);
      });
      const steps = frame === asEventStream ? sent.steps : [];
      assert.deepEqual(seen, { steps, content: sent.content }, `seed ${seed}`);
    }
  });

  test(`damaged ${type} never traps, and reads the same in any split`, async () => {
    const kinds = new Set();
    for (let seed = 0; seed < SEEDS; seed++) {
      const reply = (cut) => (request) => {
        const random = seeded(seed);
        const { messages } = conversation(random, request);
        const confused = () =>
          encode(
            frame(
              random,
              messages.map((message) => confuse(random, message)),
            ),
          );
        const bytes = random.chance(0.5) ? damage(random, frame(random, messages)) : confused();
        return chunked(cut(random, bytes), type);
      };
      const whole = await outcome(reply((_, bytes) => [bytes]));
      assert.deepEqual(await outcome(reply(split)), whole, `seed ${seed}`);
      kinds.add(whole.kind);
    }
    assert.ok(kinds.size >= 3, "the damage reaches results and several kinds of error");
  });
}
