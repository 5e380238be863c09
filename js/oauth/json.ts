// Reads the JSON of real servers, which is looser than their specifications.

import { isObject, type Members } from "../shape.js";

/** The members of a JSON object, without those that are null. Nothing for any other text. */
export function parseObject(text: string): Members | undefined {
  try {
    const value: unknown = JSON.parse(text);
    if (isObject(value)) return Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null));
  } catch {
    // An HTML page, most often.
  }
  return undefined;
}

export const strings = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];

/** From a positive count of seconds, which some servers send as text. */
export function milliseconds(seconds: unknown): number | undefined {
  const ms = typeof seconds === "number" || typeof seconds === "string" ? Number(seconds) * 1000 : 0;
  return ms > 0 && Number.isFinite(ms) ? ms : undefined;
}
