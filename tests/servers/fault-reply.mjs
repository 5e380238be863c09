// One HTTP reply of the fault server, written byte for byte as a script says.

import { setTimeout as sleep } from "node:timers/promises";

const CHUNK_BYTES = 64 * 1024;

export class Reply {
  #response;
  #variables;
  #untilHeard;
  /** Bytes handed to the socket, which shows how much of an endless body the client took. */
  written = 0;

  /**
   * `variables` maps each `$NAME` of a script's text to a function that gives its value.
   * `untilHeard(text)` resolves when a request that contains the text arrives.
   */
  constructor(response, variables, untilHeard) {
    this.#untilHeard = untilHeard;
    this.#response = response;
    this.#variables = variables;
  }

  expand(text) {
    return text.replace(/\$[A-Z]+/g, (name) => this.#variables[name]?.() ?? name);
  }

  head(status, headers = {}) {
    for (const [name, value] of Object.entries(headers)) this.#response.setHeader(name, this.expand(value));
    this.#response.writeHead(status).flushHeaders();
  }

  /** Writes `text` as it is, and waits until the socket has taken it. */
  send(text) {
    const response = this.#response;
    if (response.destroyed || response.writableEnded) return;
    this.written += Buffer.byteLength(text);
    return new Promise((resolve) => {
      const done = () => resolve(void response.off("close", done));
      response.once("close", done).write(text, done);
    });
  }

  /** A part is text, `{ wait: ms }`, `{ until: text }`, `{ bytes: [...] }`, `{ drip: text }` or `{ repeat: text, times }`. */
  async play(parts) {
    for (const part of [parts].flat()) {
      if (typeof part === "string") await this.send(this.expand(part));
      else if (part.wait) await sleep(part.wait);
      else if (part.until) await this.#untilHeard(part.until);
      else if (part.bytes) await this.send(Buffer.from(part.bytes));
      else if (part.drip) for (const byte of Buffer.from(this.expand(part.drip))) await this.#drip(byte);
      else await this.#repeat(this.expand(part.repeat), part.times ?? Infinity);
    }
  }

  async #drip(byte) {
    await this.send(Buffer.of(byte));
    await new Promise(setImmediate);
  }

  /** `$N` in the text counts the repeats. With no `times` it goes on until the client leaves. */
  async #repeat(text, times) {
    const perChunk = Math.ceil(CHUNK_BYTES / text.length);
    for (let done = 0; done < times && !this.#response.destroyed; done += perChunk) {
      const count = Math.min(perChunk, times - done);
      const numbered = () => Array.from({ length: count }, (_, n) => text.replaceAll("$N", done + n)).join("");
      await this.send(text.includes("$N") ? numbered() : text.repeat(count));
      await new Promise(setImmediate);
    }
  }

  /** "end" finishes properly, "cut" closes the connection, "reset" resets it, and "hang" does nothing. */
  finish(how = "end") {
    if (how === "end") this.#response.end();
    else if (how === "cut") this.#response.socket?.destroy();
    else if (how === "reset") this.#response.socket?.resetAndDestroy();
  }
}
