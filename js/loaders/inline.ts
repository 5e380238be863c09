// The default loader. The wasm is inside the JavaScript, so it needs no file access and no bundler set-up.

import text from "mayfly:base64";

declare const Buffer: { from(text: string, encoding: "base64"): Uint8Array<ArrayBuffer> } | undefined;

function decode(): Uint8Array<ArrayBuffer> {
  // A loop that has not been compiled yet would take longer than the rest of a cold start.
  if (typeof Buffer !== "undefined") return Buffer.from(text, "base64");
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return bytes;
}

export const load = () => new WebAssembly.Module(decode());
