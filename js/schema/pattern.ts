// Matches a schema's regular expressions without backtracking, as a Thompson automaton.
// The host's engine cannot be stopped, and `^(a+)+$` would hold it for years. It still decides single characters.

import { Refusal, type Budget } from "./limits.js";

/** Whether the expression matches anywhere in `text`. */
export type Pattern = (text: string, budget: Budget) => boolean;

/** Consumes a character, tests a position, or only branches. One with nowhere to go is the match. */
interface State {
  accepts: ((codePoint: number) => boolean) | undefined;
  holds: ((text: string, at: number, budget: Budget) => boolean) | undefined;
  next: State[];
  visited: number;
}

/** Builds the states of one part of an expression, leading to `next`. A lookbehind is built and run backward. */
type Part = (next: State, backward: boolean) => State;

const MAX_GROUP_DEPTH = 64;
const STEPS_TO_START = 6;
const WEIGHT_OF_A_STATE = 64;
const WEIGHT_OF_A_CLASS = 1024;
const TOKEN =
  /\((?:\?(?:<?[=!]|<[^>]*>|:)?)?|(?:[*+?]|\{\d+(?:,\d*)?\})\??|\[(?:\\.|[^\]\\])*\]|\\(?:[pPu]\{\w[\w=]*\}|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|u[\da-fA-F]{4}|x[\da-fA-F]{2}|c[a-zA-Z]|0[0-7]{0,2}|.)|./gsu;
const QUANTIFIER = /^(?:([*+?])|\{(\d+)(,?)(\d*)\})/;
const WORD_CODES = Array.from({ length: 128 }, (_, code) => /\w/.test(String.fromCharCode(code)));
const isWord = (text: string, at: number) => at >= 0 && at < text.length && WORD_CODES[text.charCodeAt(at)] === true;
const POSITIONS = new Map<string, State["holds"]>([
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

function characterClass(token: string): State["accepts"] {
  const regExp = hostRegExp(`^${token}$`);
  const ascii: (boolean | undefined)[] = new Array(128);
  const test = (codePoint: number) => regExp.test(String.fromCodePoint(codePoint));
  // A counted repeat asks about one character many times in a row.
  let [last, verdict] = [-1, false];
  return (codePoint) => {
    if (codePoint < ascii.length) return (ascii[codePoint] ??= test(codePoint));
    if (codePoint !== last) [last, verdict] = [codePoint, test(codePoint)];
    return verdict;
  };
}

let visits = 0;

/** Follows every path at once. Unless `anchored`, a new one starts at each position. */
function run(start: State, text: string, at: number, backward: boolean, anchored: boolean, budget: Budget): boolean {
  budget.spend(STEPS_TO_START);
  const pending = [start];
  const waiting: State[] = [];
  for (;;) {
    const visit = ++visits;
    let steps = 1;
    for (let state; (state = pending.pop()); steps++) {
      if (state.visited === visit) continue;
      state.visited = visit;
      if (state.next.length === 0) return (budget.spend(steps), true);
      if (state.accepts) waiting.push(state);
      else if (!state.holds || state.holds(text, at, budget)) for (const next of state.next) pending.push(next);
    }
    budget.spend(steps);
    if (at === (backward ? 0 : text.length) || (anchored && waiting.length === 0)) return false;
    const width = (text.codePointAt(backward ? at - 2 : at) ?? 0) > 0xffff ? 2 : 1;
    const codePoint = text.codePointAt(backward ? at - width : at)!;
    at += backward ? -width : width;
    for (let state; (state = waiting.pop());) if (state.accepts!(codePoint)) pending.push(state.next[0]!);
    if (!anchored) pending.push(start);
  }
}

/** `weight` pays for the automaton's memory, since a counted repeat is written out. */
export function compilePattern(source: string, weight: Budget): Pattern {
  const refuse = (why: string) => new Refusal(`the pattern ${JSON.stringify(source.slice(0, 100))} ${why}`);
  weight.spend(source.length * WEIGHT_OF_A_STATE);
  try {
    hostRegExp(source);
  } catch {
    throw refuse("is not an ECMAScript regular expression");
  }
  const tokens = (source.match(TOKEN) ?? []).reverse();
  const classes = new Map<string, State["accepts"]>();

  function state(next: State[], accepts?: State["accepts"], holds?: State["holds"]): State {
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
    const start = inner(state([]), behind);
    return (next) =>
      state([next], undefined, (text, at, budget) => run(start, text, at, behind, true, budget) === wanted);
  }

  function atom(token: string): Part {
    if (/^\\[1-9k]/.test(token)) throw refuse("has a backreference, which cannot be matched in bounded time");
    const holds = POSITIONS.get(token);
    if (!holds && !classes.has(token)) {
      weight.spend(WEIGHT_OF_A_CLASS);
      classes.set(token, characterClass(token));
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
  const start = alternatives(0)(state([]), false);
  return (text, budget) => run(start, text, 0, false, anchored, budget);
}
