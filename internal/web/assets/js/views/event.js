// One line of a timeline, which unfolds to all that is stored of the event.

import { h } from "../dom.js";
import { agent, capital, clock, count, fromHome } from "../format.js";
import { eventIcon } from "../icons.js";
import { facts, fold } from "../parts.js";
import { branchFact } from "./standing.js";

export const isLiteral = (e) => ["command", "edit", "miss"].includes(e.kind);
export const toneOf = (e) => e.outcome === "failed" ? "failed" : e.kind;

function headline(e) {
  switch (e.kind) {
    case "change": return `${count(e.count ?? e.paths?.length ?? 0, "file")} changed`;
    case "branch": return `Switched to ${e.summary}`;
    case "plan": return e.items ? `Plan: ${e.items[0]}` : "Plan finished";
    case "note": return e.summary || "A note was withdrawn";
    default: return fromHome(e.summary);
  }
}

const tag = (e) => e.kind === "commit" ? h("code", e.id.slice(0, 7)) : e.kind === "prompt" ? agent(e.source) : !isLiteral(e) && (e.type ?? e.kind);

export function eventRow(e, showSession, open) {
  const details = fold([
    h("time", { datetime: e.time }, clock(e.time)),
    eventIcon(e),
    h("span.what", h(`span.headline${isLiteral(e) ? ".mono" : ""}`, headline(e)), e.errors && h("span.cause.mono", fromHome(e.errors.join("\n")))),
    h("span.tag", tag(e)),
  ], () => [
    e.detail && h("p.verbatim", e.detail),
    e.kind !== "commit" && e.items && h("ol.steps", e.items.map((item) => h("li", item))),
    e.paths && h("pre", e.paths.join("\n")),
    facts(capital(e.kind), agent(e.source), e.author, branchFact(e.branch), e.dir && `in ${fromHome(e.dir)}`,
      e.outcome === "ok" ? "passed" : e.outcome, e.machine && "not by a person",
      e.session && h("button.link", { onclick: () => showSession(e.session) }, "Only this session")),
  ]);
  details.open = open;
  return h("li.event", { "data-tone": toneOf(e) }, details);
}
