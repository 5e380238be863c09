// Runs a Thompson automaton over a text, following every path at once, so that nothing is ever tried twice.

import type { Budget } from "./limits.js";

/** Whether something holds at a position of `text`. */
export type Test = (text: string, at: number, budget: Budget) => boolean;

/** Consumes a character, tests a position, or only branches. One with nowhere to go is the match. */
export interface State {
  accepts: CharacterClass | undefined;
  holds: Test | undefined;
  next: State[];
  visited: number;
}

const STEPS_TO_START = 10;
const STEPS_TO_ASK_THE_HOST = 20;

/** A set of characters, as the host's own engine reads an expression that matches one. */
export class CharacterClass {
  private readonly ascii: (boolean | undefined)[] = new Array(128);
  /** A counted repeat asks about one character many times in a row. */
  private last = -1;
  private hasLast = false;

  constructor(private readonly regExp: RegExp) {}

  has(codePoint: number, budget: Budget): boolean {
    if (codePoint < 128) return (this.ascii[codePoint] ??= this.regExp.test(String.fromCodePoint(codePoint)));
    if (codePoint !== this.last) {
      budget.spend(STEPS_TO_ASK_THE_HOST);
      this.last = codePoint;
      this.hasLast = this.regExp.test(String.fromCodePoint(codePoint));
    }
    return this.hasLast;
  }
}

let visits = 0;

/** Tests whether a path from `start` reaches the match. Unless `anchored`, a new one starts at each position. */
export function automaton(start: State, { backward, anchored }: { backward: boolean; anchored: boolean }): Test {
  // Stacks with counts of their own, as `push` and `pop` would resize them at each character.
  const pending: State[] = [];
  const waiting: State[] = [];
  return (text, at, budget) => {
    budget.spend(STEPS_TO_START);
    let pendingCount = 0;
    pending[pendingCount++] = start;
    for (;;) {
      const visit = ++visits;
      let waitingCount = 0;
      let steps = 1;
      for (; pendingCount > 0; steps++) {
        const state = pending[--pendingCount]!;
        if (state.visited === visit) continue;
        state.visited = visit;
        const { accepts, holds, next } = state;
        if (next.length === 0) return (budget.spend(steps), true);
        if (accepts) waiting[waitingCount++] = state;
        else if (!holds || holds(text, at, budget))
          for (let index = 0; index < next.length; index++) pending[pendingCount++] = next[index]!;
      }
      budget.spend(steps);
      if (at === (backward ? 0 : text.length) || (anchored && waitingCount === 0)) return false;
      const isPairBehind = backward && (text.codePointAt(at - 2) ?? 0) > 0xffff;
      const codePoint = text.codePointAt(backward ? at - (isPairBehind ? 2 : 1) : at)!;
      at += (codePoint > 0xffff ? 2 : 1) * (backward ? -1 : 1);
      while (waitingCount > 0) {
        const { accepts, next } = waiting[--waitingCount]!;
        if (accepts!.has(codePoint, budget)) pending[pendingCount++] = next[0]!;
      }
      if (!anchored) pending[pendingCount++] = start;
    }
  };
}
