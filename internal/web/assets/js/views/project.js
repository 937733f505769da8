// One project: its heading and tabs, and keeping its summary current.

import { h, show } from "../dom.js";
import { count, fromHome } from "../format.js";
import { empty, facts, notice } from "../parts.js";
import { projectHref } from "../route.js";
import { isBehind, isDue, onPoll, projectByID, refresh, state } from "../state.js";
import { adviceTab } from "./advice.js";
import { architectureTab } from "./architecture.js";
import { overviewTab } from "./overview.js";
import { branchFact, troubleNotices } from "./standing.js";
import { writesTab } from "./writes.js";

const tabs = [["", "Overview", overviewTab], ["skills", "Recommendations", adviceTab], ["architecture", "Architecture", architectureTab], ["writes", "Writes", writesTab]];

export function projectView(root, route, signal) {
  const project = projectByID(route.id);
  if (!project) return root.append(empty("projects", "This project is not registered", "Run `brainsyncd add` in its folder to see it here."));
  const [chosen, , openTab] = tabs.find(([tab]) => tab === route.tab) ?? tabs[0];
  const [about, notices, failure, body] = [h("div"), h("div.notices"), h("div.notices"), h("div")];
  root.append(
    h("header.heading", h("h1", project.name), about),
    h("nav.tabs", { "aria-label": "Project" }, tabs.map(([tab, label]) =>
      h("a", { href: projectHref(project.id, tab), "aria-current": tab === chosen && "page" }, label))),
    notices, failure, body);

  // Tabs show what is kept at once, and load again when this says so.
  const renewed = new EventTarget();
  const onRenewed = (listener) => renewed.addEventListener("renewed", listener, { signal });
  async function renew() {
    const message = await refresh(project.id).then(() => "", (error) => error.message);
    show(failure, state.error ? "" : message, (text) => text && notice("bad", text));
    renewed.dispatchEvent(new Event("renewed"));
  }

  let summarised = project.card?.revision;
  function update() {
    const p = projectByID(project.id) ?? project;
    const { branch, uncommitted, drift, revision } = p.card ?? {};
    show(about, [p.root, branch, uncommitted], () =>
      facts(fromHome(p.root), branchFact(branch), uncommitted && count(uncommitted, "uncommitted file"), p.private && "private"));
    if (chosen === "") show(notices, { id: p.id, root: p.root, faults: p.faults, held: p.held, drift }, troubleNotices);
    if (revision !== summarised) renewed.dispatchEvent(new Event("renewed"));
    summarised = revision;
    return p;
  }
  update();
  onPoll(() => {
    const p = update();
    if (!state.error && isDue(p) && (isBehind(p) || !state.daemon)) renew();
  }, signal);
  // Without the daemon a refresh holds the store, so the tab's own requests go first.
  Promise.resolve(openTab(body, { id: project.id, query: route.query, signal, onRenewed, renew })).then(() => {
    if (!signal.aborted && isDue(project)) renew();
  });
}
