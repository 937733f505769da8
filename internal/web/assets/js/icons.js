// Line icons on a 16-pixel grid.

import { svg } from "./dom.js";

const circle = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const paths = {
  projects: "M2.5 2.5h4.5v4.5h-4.5zM9 2.5h4.5v4.5H9zM2.5 9h4.5v4.5h-4.5zM9 9h4.5v4.5H9z",
  review: "M2 9l2-6h8l2 6v4H2zM2 9h3.5l1 1.5h3l1-1.5H14",
  writes: "M5 3L2.5 5.5 5 8M2.5 5.5h7a3.75 3.75 0 0 1 0 7.5H6",
  search: circle(7, 7, 4.5) + "M10.5 10.5l3 3",
  theme: "M13.25 9.5A5.5 5.5 0 1 1 6.5 2.75a4.8 4.8 0 0 0 6.75 6.75z",
  prompt: "M2.5 3h11v8H7l-3 2.5V11H2.5z",
  commit: circle(8, 8, 2.75) + "M1.5 8h3.75M10.75 8h3.75",
  branch: circle(4.5, 12.25, 1.5) + circle(11.5, 4.5, 1.5) + "M4.5 2.5v8.25M11.5 6c0 3-7 1.5-7 4.75",
  command: "M3 4.5l3.5 3.5L3 11.5M8.5 12H13",
  failed: circle(8, 8, 5.75) + "M6 6l4 4M10 6l-4 4",
  passed: "M3 8.5l3.25 3.25L13 4.75",
  warning: "M8 2.25l6.25 11H1.75zM8 6.5v3M8 11.4v.1",
  edit: "M2.75 13.25l.75-3 7.5-7.5 2.25 2.25-7.5 7.5z",
  note: "M4 2.5h8v11l-4-3-4 3z",
  file: "M3.5 2h6l3 3v9h-9zM9.5 2v3h3",
  skill: "M9 1.75L3.5 9H8l-1 5.25L12.5 7H8z",
  close: "M4.5 4.5l7 7M11.5 4.5l-7 7",
  other: circle(8, 8, 1.5),
};

export const icon = (name) => svg("svg.icon", { viewBox: "0 0 16 16", "aria-hidden": "true" }, svg("path", { d: paths[name] ?? paths.other }));

export const eventIcon = (e) => icon(e.outcome === "failed" ? "failed" : { session: "prompt", change: "file", miss: "search", vault: "file" }[e.kind] ?? e.kind);
