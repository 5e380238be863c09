// Reduces a tool's result to what models can read: text, common images and PDF.

import type { CallToolResult, Content } from "mayfly-mcp";

const MEDIA_TYPES = ["image/jpeg", "image/png", "image/gif", "image/webp", "application/pdf"] as const;
const BASE64 = /^[A-Za-z\d+/]+={0,2}$/;

export type MediaType = (typeof MEDIA_TYPES)[number];
export type Part = { text: string } | { mediaType: MediaType; base64: string };

/** A model API refuses the whole request over one type or encoding that it does not take, so the model gets a note instead. */
const note = (mimeType: string) => `[The tool returned ${mimeType} content, which cannot be shown here.]`;

function media(data: unknown, mimeType = "binary"): Part {
  const essence = String(mimeType).split(";")[0]!.trim().toLowerCase().replace("image/jpg", "image/jpeg");
  const mediaType = MEDIA_TYPES.find((each) => each === essence);
  // Some encoders break lines.
  const base64 = typeof data === "string" ? data.replace(/[\r\n]/g, "") : "";
  return mediaType && BASE64.test(base64) ? { mediaType, base64 } : { text: note(mimeType) };
}

/** Links, embedded text and types that the specification does not have reach the model as JSON. */
function partOf(content: Content): Part {
  if (content?.type === "text" && typeof content.text === "string") return { text: content.text };
  if (content?.type === "image" || content?.type === "audio") return media(content.data, content.mimeType);
  const { blob, mimeType } = ((content?.type === "resource" && content.resource) || {}) as Record<string, string>;
  return blob ? media(blob, mimeType) : { text: JSON.stringify({ ...content, _meta: undefined }) };
}

function spellsOut(part: Part, json: string): boolean {
  try {
    return "text" in part && (part.text === json || JSON.stringify(JSON.parse(part.text)) === json);
  } catch {
    return false;
  }
}

export function partsOf({ content, structuredContent, isError }: CallToolResult): Part[] {
  // Anthropic refuses a blank text block, and an error with no content.
  const parts = (content ?? []).map(partOf).filter((part) => !("text" in part) || part.text.trim());
  if (structuredContent === undefined) return isError && parts.length === 0 ? [{ text: "The tool failed." }] : parts;
  // Servers usually repeat it as text, and the model need not read it twice.
  const json = JSON.stringify(structuredContent);
  return parts.some((part) => spellsOut(part, json)) ? parts : [...parts, { text: json }];
}

export const isAllText = (parts: Part[]) => parts.every((part) => "text" in part);

export const textOf = (parts: Part[]) =>
  parts.map((part) => ("text" in part ? part.text : note(part.mediaType))).join("\n");
