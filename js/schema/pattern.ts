// Compiles a schema's regular expression to an automaton, which does not backtrack.
// The host's engine cannot be stopped, and `^(a+)+$` would hold it for years. It still decides single characters.

import { automaton, CharacterClass, type State, type Test } from "./automaton.js";
import { NoVerdict, type Budget } from "./limits.js";

/** Whether the expression matches anywhere in `text`. */
export type Pattern = (text: string, budget: Budget) => boolean;

/** Builds the states of one part of an expression, leading to `next`. A lookbehind is built and run backward. */
type Part = (next: State, backward: boolean) => State;

const MAX_GROUP_DEPTH = 64;
const WEIGHT_OF_A_STATE = 64;
const WEIGHT_OF_A_CLASS = 1024;
/** The host writes out the ranges of each `\p{…}`, several hundred for a letter. */
const WEIGHT_OF_A_PROPERTY = 16 * 1024;
const TOKEN =
  /\((?:\?(?:<?[=!]|<[^>]*>|:)?)?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{\w[\w=]*\}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0[0-7]{0,2}|.)|./gsu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
const WORD_CODES = Array.from({ length: 128 }, (_, code) => /\w/.test(String.fromCharCode(code)));
const isWord = (text: string, at: number) => at >= 0 && at < text.length && WORD_CODES[text.charCodeAt(at)] === true;
const POSITIONS = new Map<string, Test>([
  ["^", (_, at) => at === 0],
  ["$", (text, at) => at === text.length],
  ["\\b", (text, at) => isWord(text, at - 1) !== isWord(text, at)],
  ["\\B", (text, at) => isWord(text, at - 1) === isWord(text, at)],
]);

/** JSON Schema asks for the `u` flag, but servers in other languages write escapes such as `\_` that it forbids. */
function hostRegExp(source: string): RegExp {
  try {
    return new RegExp(source, "u");
  } catch {
    return new RegExp(source);
  }
}

/** `weight` pays for the automaton's memory, since a counted repeat is written out. */
export function compilePattern(source: string, weight: Budget): Pattern {
  const refuse = (why: string) => new NoVerdict(`the pattern ${JSON.stringify(source.slice(0, 100))} ${why}`);
  weight.spend(source.length * WEIGHT_OF_A_STATE);
  weight.spend((source.match(/\\p\{/gi)?.length ?? 0) * WEIGHT_OF_A_PROPERTY);
  try {
    hostRegExp(source);
  } catch {
    throw refuse("is not an ECMAScript regular expression");
  }
  const tokens = (source.match(TOKEN) ?? []).reverse();
  const classes = new Map<string, CharacterClass>();

  function state(next: State[], accepts?: CharacterClass, holds?: Test): State {
    weight.spend(WEIGHT_OF_A_STATE);
    return { accepts, holds, next, visited: 0 };
  }

  function repeated(part: Part, [, sign, least, comma, most]: RegExpExecArray): Part {
    const min = sign ? Number(sign === "+") : Number(least);
    const max = sign ? (sign === "?" ? 1 : Infinity) : comma ? Number(most || Infinity) : min;
    return (next, backward) => {
      let first = next;
      if (max === Infinity) (first = state([next])).next.push(part(first, backward));
      else for (let count = min; count < max; count++) first = state([next, part(first, backward)]);
      for (let count = 0; count < min; count++) first = part(first, backward);
      return first;
    };
  }

  function group(opening: string, depth: number): Part {
    if (opening === "(?") throw refuse("sets flags, which is not supported");
    if (depth === MAX_GROUP_DEPTH) throw refuse(`nests deeper than ${MAX_GROUP_DEPTH} groups`);
    const inner = alternatives(depth + 1);
    if (!/[=!]$/.test(opening)) return inner;
    const [behind, wanted] = [opening.includes("<"), opening.endsWith("=")];
    const matches = automaton(inner(state([]), behind), { backward: behind, anchored: true });
    return (next) => state([next], undefined, (text, at, budget) => matches(text, at, budget) === wanted);
  }

  function atom(token: string): Part {
    if (/^\\[1-9k]/.test(token)) throw refuse("has a backreference, which cannot be matched in bounded time");
    const holds = POSITIONS.get(token);
    if (!holds && !classes.has(token)) {
      weight.spend(WEIGHT_OF_A_CLASS);
      classes.set(token, new CharacterClass(hostRegExp(`^${token}$`)));
    }
    return (next) => state([next], classes.get(token), holds);
  }

  function alternatives(depth: number): Part {
    let parts: Part[] = [];
    const branches = [parts];
    for (let token; (token = tokens.pop()) && token !== ")";) {
      const quantifier = QUANTIFIER.exec(token);
      if (quantifier) parts.push(repeated(parts.pop()!, quantifier));
      else if (token === "|") branches.push((parts = []));
      else parts.push(token.startsWith("(") ? group(token, depth) : atom(token));
    }
    return (next, backward) => {
      const link = (after: State, part: Part) => (weight.spend(1), part(after, backward));
      weight.spend(branches.length);
      return state(branches.map((parts) => (backward ? parts.reduce(link, next) : parts.reduceRight(link, next))));
    };
  }

  const anchored = source.startsWith("^") && !tokens.includes("|");
  const matches = automaton(alternatives(0)(state([]), false), { backward: false, anchored });
  return (text, budget) => matches(text, 0, budget);
}
