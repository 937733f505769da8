// All projects, the most recently active first.

import { activitySeries, chart, chartDays } from "../chart.js";
import { h, show, showEach } from "../dom.js";
import { ago, count, moment } from "../format.js";
import { empty, facts, heading, notice } from "../parts.js";
import { projectHref } from "../route.js";
import { isBehind, isDue, onPoll, refresh, state, wasRefreshed } from "../state.js";
import { branchFact, checkFact, troubles } from "./standing.js";

export function projectsView(root, _, signal) {
  const notices = h("div.notices");
  const list = h("div");
  const rows = h("div.projects");
  const table = h("section.panel", h("div.project-row.columns", { "aria-hidden": "true" },
    h("span", "Project"), h("span", "Where you were"), h("span", `${chartDays} days`), h("span", "Last activity")), rows);
  root.append(heading("Projects"), notices, list);

  let refreshing = false;
  async function update() {
    show(notices, generalNotices(), (all) => all.map(([tone, text]) => notice(tone, text)));
    show(list, state.projects.length > 0, (any) => any ? table
      : empty("projects", "No projects yet", "Run `brainsyncd add` in a repository. It reads the history and appears here."));
    showEach(rows, state.projects.map((p) => ({ ...p, ago: p.last_activity && ago(p.last_activity), today: state.now.getDate() })), row);

    // Without the daemon nothing tells that a project is behind, so each is read once.
    const behind = state.projects.find((p) => isDue(p) && (isBehind(p) || !state.daemon && !wasRefreshed(p)));
    if (!behind || refreshing || state.error) return;
    refreshing = true;
    await refresh(behind.id).catch(() => {}); // its own view tells why
    refreshing = false;
    if (!signal.aborted) update();
  }
  onPoll(update, signal);
  update();
}

function generalNotices() {
  const notices = state.faults.flatMap((fault) => fault.messages.map((message) => ["bad", `${fault.step}: ${message}`]));
  if (!state.daemon && !state.as_of && state.projects.length) {
    notices.push(["warn", "The daemon is not running, so no file is kept up to date. `brainsyncd install` starts it now and at every login."]);
  }
  return notices;
}

function row(p) {
  const card = p.card ?? {};
  return h("a.project-row", { href: projectHref(p.id), "data-row": true },
    h("div.name", h("strong.clip", { title: p.name }, p.name), facts(branchFact(card.branch), p.private && "private")),
    h("div.where", task(p), facts(
      checkFact(card.check),
      card.uncommitted && count(card.uncommitted, "uncommitted file"),
      card.recommendations && count(card.recommendations, "recommendation"),
    ), troubles(p)),
    chart(activitySeries(card.activity), "event"),
    h("time.when", { title: p.ago && moment(p.last_activity) }, p.ago ?? "never"));
}

function task({ card, paused }) {
  if (card?.active) return h("p.task", card.active);
  if (card?.shipped) return h("p.task", h("span.muted", "Shipped "), card.shipped);
  return h("p.task.muted", card ? "No task in hand" : paused ? "Paused" : "Reading its history…");
}
