// The floor with the two guards that no safe client can drop: a deadline that aborts, and a limit on a body's size.
// It is plain JavaScript and still checks nothing, so it shows what the runtime charges for those guards.

import { floorWith } from "./floor.mjs";

const TIMEOUT_MS = 60_000;
const MAX_LENGTH = 16 * 1024 * 1024;
const decoder = new TextDecoder();

async function exchange(fetch, url, init, read) {
  const controller = new AbortController();
  const timer = setTimeout(() => controller.abort(), TIMEOUT_MS);
  init.signal = controller.signal;
  try {
    return await fetch(url, init).then(read);
  } finally {
    clearTimeout(timer);
  }
}

/** Its small replies are ASCII, so no character is split between chunks. */
async function textOf(response) {
  const reader = response.body.getReader();
  let text = "";
  for (let chunk; !(chunk = await reader.read()).done;) {
    text += decoder.decode(chunk.value);
    if (text.length > MAX_LENGTH) throw new Error("the body is too large");
  }
  return text;
}

export const create = floorWith(exchange, textOf);
