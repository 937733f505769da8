// What surrounds every view: navigation, the search field, the theme and the keys.

import { h, show, showEach } from "./dom.js";
import { moment } from "./format.js";
import { icon } from "./icons.js";
import { prose } from "./parts.js";
import { current, href, projectHref, remember } from "./route.js";
import { state } from "./state.js";

const recentProjects = 12;
const $ = (id) => document.getElementById(id);

export function showFrame() {
  const { section, id } = current();
  const sections = [["", "Projects", "projects"], ["review", "Review", "review"], ["writes", "Writes", "writes"]];
  showEach($("sections"), sections.map((s) => [...s, s[0] === section]), ([path, label, symbol, here]) =>
    h("a", { href: href(path), "aria-current": here && "page" }, icon(symbol), label));

  const recent = state.projects.filter((p, i) => i < recentProjects || p.id === id);
  showEach($("recent"), recent.map((p) => ({ id: p.id, name: p.name, here: p.id === id, fault: Boolean(p.faults) })), (p) =>
    h("a", { href: projectHref(p.id), "aria-current": p.here && "page" }, h("span.clip", p.name),
      p.fault && h("span.dot.bad", { role: "img", "aria-label": "has a fault" })));

  show($("daemon"), daemonState(), ([tone, text]) => [h(`span.dot.${tone}`), text]);
  $("offline").hidden = !state.error || !state.loaded;
  show($("offline"), state.error?.message ?? "", (message) => [icon("warning"), h("p", prose(message))]);
}

function daemonState() {
  if (state.error || !state.loaded) return ["", "Not connected"];
  if (state.as_of) return ["", `As of ${moment(state.now)}`];
  return state.daemon ? ["good", "Daemon running"] : ["warn", "Daemon stopped"];
}

export function wireFrame() {
  $("skip").onclick = () => $("main").focus();
  wireTheme();
  wireSearch();
  document.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog")) return;
    const typing = event.target.matches("input, textarea, select");
    const arrows = event.target.matches("#query, .hit") ? { ArrowDown: 1, ArrowUp: -1 } : {};
    const step = { ...arrows, ...!typing && { j: 1, k: -1 } }[event.key];
    const searching = event.key === "/" && !typing;
    if (searching || step) event.preventDefault();
    if (step) moveFocus(step);
    if (searching) {
      $("query").focus();
      $("query").select();
    }
  });
}

function moveFocus(step) {
  const rows = [...document.querySelectorAll("main :is([data-row], summary)")];
  const at = rows.indexOf(document.activeElement);
  (rows[at + step] ?? (at === 0 && step < 0 ? $("query") : null))?.focus();
}

function wireTheme() {
  const root = document.documentElement;
  root.dataset.theme = localStorage.theme ?? "";
  $("theme").append(icon("theme"));
  $("theme").onclick = () => {
    const dark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
    localStorage.theme = root.dataset.theme = dark ? "light" : "dark";
  };
}

// The first key opens the search view, which listens to the field from then on.
function wireSearch() {
  $("query").before(icon("search"));
  $("query").addEventListener("input", () => {
    const { section, id, query } = current();
    const q = $("query").value;
    if (section === "search") return remember(href("search", { ...query, q }));
    // A private project is found only by a search in it.
    const isPrivate = state.projects.some((p) => p.id === id && p.private);
    location.hash = href("search", { q, project: isPrivate && id });
  });
}
