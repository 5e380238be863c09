// Writes figures as Markdown tables, a row at a time, with each row's standing against its target.

export const CLIENTS = {
  mayfly: "mayfly-mcp",
  official: "@modelcontextprotocol/client",
  "ai-sdk": "@ai-sdk/mcp",
  floor: "Floor",
  "guarded-floor": "Guarded floor",
};

const digits = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });
export const times = (ratio) => `${digits(ratio)}×`;
export const duration = (ms) => (ms < 1 ? `${digits(ms * 1000)} µs` : `${digits(ms)} ms`);
export const quantity = (unit) => (value) => `${digits(value)} ${unit}`.trim();

/** A figure, or a dash for a client that was not run. */
export const cell = (value, format) => (Number.isFinite(value) ? format(value) : "–");
export const bestPeer = (figures) => Math.min(figures.official ?? Infinity, figures["ai-sdk"] ?? Infinity);

/** Returns the function that prints a row. A table with no rows prints nothing. */
export function table(heading, columns) {
  const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
  let isOpen = false;
  return (cells) => {
    if (!isOpen) {
      console.log(`\n## ${heading}\n`);
      line(columns);
      line(columns.map(() => "---"));
      isOpen = true;
    }
    line(cells);
  };
}

function standing({ faster, overFloor, atMost }, figures, format) {
  const speedUp = bestPeer(figures) / figures.mayfly;
  const excess = figures.mayfly / figures.floor;
  const verdict = (value, isMet) => cell(value, () => (isMet ? "yes" : "**no**"));
  if (faster)
    return [`${times(faster)} faster than the best peer`, cell(speedUp, times), verdict(speedUp, speedUp >= faster)];
  if (overFloor)
    return [`at most ${times(overFloor)} the floor`, cell(excess, times), verdict(excess, excess <= overFloor)];
  if (atMost)
    return [
      `at most ${format(atMost)}`,
      cell(figures.mayfly, format),
      verdict(figures.mayfly, figures.mayfly <= atMost),
    ];
  return ["", "", ""];
}

/** Returns the function that prints one workload's figures, by client. */
export function comparison(heading) {
  const print = table(heading, ["Work", ...Object.values(CLIENTS), "Target", "Reached", "Met"]);
  return (work, figures, format = duration) =>
    print([
      work.title,
      ...Object.keys(CLIENTS).map((name) => cell(figures[name], format)),
      ...standing(work, figures, format),
    ]);
}
