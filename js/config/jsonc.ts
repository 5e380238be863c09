// Parses JSON with comments into nodes that know their line, for messages that name it.

import { parse, type StringNode, type ValueNode } from "@humanwhocodes/momoa";
import { McpError } from "mayfly-mcp";
import { USAGE } from "../shape.js";

export const misuse = (reason: string, server?: string) => new McpError({ ...USAGE, server, reason });

const failOnLine = (line: number, reason: string, server?: string) => misuse(`line ${line}: ${reason}`, server);

/** A reason never quotes a value, since any value may be a secret. */
export const failAt = (node: ValueNode, reason: string, server?: string) =>
  failOnLine(node.loc.start.line, reason, server);

export function parseJsonc(text: string): ValueNode {
  try {
    return parse(text.replace(/^\uFEFF/, ""), { mode: "jsonc", allowTrailingCommas: true }).body;
  } catch (error) {
    const { line, column, offset, message } = error as Error & { line: number; column: number; offset?: number };
    // The parser recurses, so the only error with no offset is a full stack.
    if (offset === undefined) throw failOnLine(1, "the file nests too deeply");
    // An unquoted word may be a secret, and U+FFFF is how the parser shows the end of the text.
    const what = message.replace(/(?<=identifier) '.*'| found.*/gs, "").replace("character '\uFFFF'", "end of input");
    throw failOnLine(line, `not valid JSON at column ${column}: ${what}`);
  }
}

/** An object's members. A repeated name is refused: a pasted entry would otherwise hide another without a word. */
export function membersOf(node: ValueNode, what: string, server?: string): Map<string, ValueNode> {
  if (node.type !== "Object") throw failAt(node, `${what} must be an object`, server);
  const members = new Map<string, ValueNode>();
  for (const member of node.members) {
    const name = (member.name as StringNode).value;
    if (members.has(name)) throw failAt(member.value, `${JSON.stringify(name)} appears twice in ${what}`, server);
    members.set(name, member.value);
  }
  return members;
}
