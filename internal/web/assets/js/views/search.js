// Search, as you type.

import { call } from "../api.js";
import { h, show } from "../dom.js";
import { agent, count, date, fromHome } from "../format.js";
import { eventIcon } from "../icons.js";
import { empty, facts, heading, loading, segments, showError } from "../parts.js";
import { href, projectHref, remember } from "../route.js";
import { state } from "../state.js";
import { isLiteral, toneOf } from "./event.js";

const limit = 30;
const kinds = [["", "All"], ["prompt", "Prompts"], ["commit", "Commits"], ["failed", "Failures"], ["note", "Notes"]];
const filters = { prompt: { kinds: ["prompt"] }, commit: { kinds: ["commit"] }, failed: { failed: true }, note: { kinds: ["note", "vault"] } };

export function searchView(root, { query }, signal) {
  const field = document.querySelector("#query");
  if (document.activeElement !== field) field.value = query.q ?? "";
  let { kind = "", project = "" } = query;
  const [tally, results] = [h("span.muted", { role: "status" }), h("div")];
  const scope = h("select", { "aria-label": "Project", onchange: () => narrow(kind, scope.value) },
    h("option", { value: "" }, "All projects"), state.projects.map((p) => h("option", { value: p.id, selected: p.id === project }, p.name)));
  root.append(heading("Search"), h("div.toolbar.filters", segments("Kind", kinds, kind, (value) => narrow(value, project)), scope, tally), results);

  function narrow(...chosen) {
    [kind, project] = chosen;
    remember(href("search", { q: field.value, kind, project }));
    search();
  }

  // One request is under way at a time; keys typed meanwhile make one more.
  let searching = false, again = false;
  async function search() {
    again = searching;
    if (searching) return;
    const text = field.value;
    if (!text.trim()) {
      tally.textContent = "";
      return show(results, null, () => empty("search", "Search everything", "Prompts, commands, errors, commits and notes of every project that is not private, and the vault."));
    }
    searching = true;
    try {
      const hits = await call("search", { project, signal, text, typing: true, all: !project, limit, ...filters[kind] }) ?? [];
      tally.textContent = hits.length === limit ? `The best ${limit}` : count(hits.length, "result");
      show(results, [hits, hits.length || text], () => hits.length ? h("div.panel.hits", hits.map(hitRow))
        : empty("search", `Nothing found for “${text.trim()}”`, "Try fewer or other words."));
    } catch (error) {
      showError(results, error, search);
    }
    searching = false;
    if (again) search();
  }
  results.append(loading());
  field.addEventListener("input", search, { signal });
  search();
}

function hitRow({ event: e, project, file, snippet, fix }) {
  const id = state.projects.find((p) => p.name === project)?.id;
  const shown = e.kind === "edit" || e.machine || e.kind === "command" && e.outcome !== "failed" ? "everything" : "";
  return h(id ? "a.hit" : "div.hit", { href: id && projectHref(id, "", { show: shown, until: e.time, event: e.id }), tabindex: 0, "data-row": true, "data-tone": toneOf(e) },
    eventIcon(e),
    h("div",
      h(isLiteral(e) ? "p.mono" : "p", snippet?.map((piece) => piece.match ? h("mark", piece.text) : fromHome(piece.text))),
      fix && h("p.muted", "Passed ", fix.edited && `after edits to ${fix.edited.join(", ")} `, "as ", h("code", fromHome(fix.command))),
      facts(h("strong", project ?? "Vault"), file ?? (e.outcome === "failed" ? `failed ${e.kind}` : e.kind), agent(e.source), date(e.time))));
}
