// Shows the unified diff of one file.

import { h } from "../dom.js";
import { count } from "../format.js";

const firstLines = 300;

function linesOf(diff) {
  const lines = [];
  let before, after;
  for (const text of diff.split("\n").slice(2)) { // past the two names
    const hunk = text.match(/^@@ -(\d+),\d+ \+(\d+),/);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      if (lines.length) lines.push({ kind: "gap", text: "" });
    } else if (text[0] === "+") lines.push({ kind: "added", at: after++, text });
    else if (text[0] === "-") lines.push({ kind: "removed", at: before++, text });
  }
  return lines;
}

export function diffTally(diff) {
  const lines = linesOf(diff);
  const [added, removed] = ["added", "removed"].map((kind) => lines.filter((line) => line.kind === kind).length);
  return [added && h("span.good", `+${added}`), removed && h("span.bad", `−${removed}`)];
}

export function diffTable(diff) {
  const lines = linesOf(diff);
  const rows = (some) => h("div", some.map(({ kind, at, text }) => h(`div.line.${kind}`, h("span", at ? String(at) : "⋯"), h("span", text.slice(0, 1)), h("span", text.slice(1)))));
  const more = lines.length > firstLines && h("button.link", { onclick: () => more.replaceWith(rows(lines.slice(firstLines))) }, `Show ${count(lines.length - firstLines, "more line")}`);
  return h("div.diff.mono", rows(lines.slice(0, firstLines)), more);
}
