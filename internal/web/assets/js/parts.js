// Small pieces that several views share.

import { h, show } from "./dom.js";
import { fromHome } from "./format.js";
import { icon } from "./icons.js";

// Text in which the engine marks commands and paths with backticks.
export const prose = (text) => text.split(/`([^`]+)`/).map((piece, i) => i % 2 ? h("code", piece) : piece);

export const badge = (text, tone = "") => h(`span.badge.${tone}`, text);

// A line of small facts. Those that are falsy are left out.
export function facts(...items) {
  const known = items.flat().filter(Boolean);
  return known.length > 0 && h("p.facts", known.map((item) => h("span", item)));
}

export const heading = (title, subtitle) => h("header.heading", h("h1", title), subtitle && h("p.muted", subtitle));

export const empty = (symbol, title, text) => h("div.empty", icon(symbol), h("h2", title), h("p", prose(text)));

export const notice = (tone, text, ...actions) => h(`div.notice.${tone}`, icon("warning"), h("p", prose(fromHome(text))), actions);

export const loading = (text = "") => h("div.loading", { role: "status", "aria-label": text || "Loading" }, h("i"), h("i"), h("i"), text && h("p.muted", text));

export function showError(parent, error, retry) {
  if (error.name === "AbortError") return;
  show(parent, { error: error.message }, () =>
    h("div.empty.failure", { role: "alert" }, icon("warning"), h("h2", "This could not be loaded"), h("p", prose(fromHome(error.message))),
      h("button.button", { onclick: retry }, "Try again")));
}

// A fold whose content is built when it first opens.
export function fold(summary, content) {
  const details = h("details", h("summary", summary));
  details.addEventListener("toggle", () => details.append(h("div.folded", content())), { once: true });
  return details;
}

// One choice among a few: options are [value, label].
export function segments(label, options, chosen, choose) {
  const buttons = options.map(([value, text]) => h("button", {
    "aria-pressed": String(value === chosen),
    onclick(event) {
      for (const button of buttons) button.setAttribute("aria-pressed", button === event.currentTarget);
      choose(value);
    },
  }, text));
  return h("div.segments", { role: "group", "aria-label": label }, buttons);
}
