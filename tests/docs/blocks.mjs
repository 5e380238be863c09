// Finds the JavaScript examples in the README and the docs.

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** tests/oauth/ runs these, as they need an authorization server. */
const TESTED_ELSEWHERE = [join("docs", "auth.md")];
const FENCE = /^( *)```(?:js|javascript)\b.*\n([^]*?)^\1```/gm;

/** `expected` holds the text after each `// =>`: the lines that the example says it prints. */
export function blocksOf(markdown) {
  return Array.from(markdown.matchAll(FENCE), ({ 2: code, index }) => ({
    line: markdown.slice(0, index).split("\n").length,
    code,
    isWorker: /^\s*export default\b/m.test(code),
    expected: Array.from(code.matchAll(/\/\/ => (.*)/g), ([, text]) => text),
  }));
}

export function findBlocks(root) {
  const files = globSync(["README.md", "docs/*.md"], { cwd: root }).filter((file) => !TESTED_ELSEWHERE.includes(file));
  return files
    .sort()
    .flatMap((file) => blocksOf(readFileSync(join(root, file), "utf8")).map((block) => ({ file, ...block })));
}
