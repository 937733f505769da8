// A project's digest, beside its timeline.

import { call } from "../api.js";
import { activitySeries, chart, chartDays, sum } from "../chart.js";
import { h, show } from "../dom.js";
import { agent, ago, count, date, dayBefore, number } from "../format.js";
import { facts, fold, loading, prose, showError } from "../parts.js";
import { onPoll, projectByID, state } from "../state.js";
import { branchFact, checkFact } from "./standing.js";
import { timeline } from "./timeline.js";

const listed = 5;

export function overviewTab(root, tab) {
  const [active, activity, lists] = [h("div.active", loading()), h("section.activity"), h("div")];
  const events = timeline(tab);
  root.append(h("div.overview", active, h("aside.digest", activity, lists), events.element));

  function showActivity() {
    show(activity, activitySeries(projectByID(tab.id)?.card?.activity), (series) => [
      h("h2", "Activity"),
      chart(series, "event", events.showDay),
      h("p.axis", h("span", date(dayBefore(chartDays - 1))), h("span", date(state.now))),
      facts(count(sum(series.all), "event"), sum(series.failed) && h("span.with-icon", h("span.dot.bad"), `${number(sum(series.failed))} failed`)),
    ]);
  }
  async function load() {
    try {
      const digest = await call("project", { project: tab.id, signal: tab.signal });
      if (!digest) return show(active, null, () => !projectByID(tab.id)?.paused && loading("Reading its history…"));
      const [work, last] = [digest.active, digest.sessions?.find((session) => session.request)];
      show(active, [work ?? last, ago(work?.touched ?? last?.end ?? state.now)], () => work ? activeTask(work, events.showSession) : lastSession(last, events.showSession));
      show(lists, digest, sections);
    } catch (error) {
      showError(active, error, load);
    }
  }
  showActivity();
  onPoll(showActivity, tab.signal);
  tab.onRenewed(load);
  return Promise.all([load(), events.ready]);
}

const edited = (files) => files && h("span", { title: files.join("\n") }, `${count(files.length, "file")} edited`);
const sessionLink = (id, showSession) => id && h("button.link", { onclick: () => showSession(id) }, "Show the session");

function lastSession(s, showSession) {
  if (!s) return h("section.panel.padded", h("h2", "No task in hand"), h("p.muted", prose("Ask your agent for something, or run `brainsyncd note active TEXT`.")));
  return h("section.panel.padded", h("h2", "Last session"), h("p.lead", prose(s.request)),
    facts(agent(s.agent), ago(s.end), checkFact(s.check), edited(s.files), s.commits && count(s.commits.length, "commit"), sessionLink(s.id, showSession)));
}

function activeTask(work, showSession) {
  const basis = { request: `Asked of ${agent(work.agent) || "an agent"}`, note: "Noted", commit: "From the branch's last commit" }[work.basis];
  return h("section.panel.padded", h("h2", "Active task"),
    h("p.lead", prose(work.text)),
    work.why && h("p.muted", work.why),
    work.opening && h("p.muted", "The session began with: ", work.opening),
    work.steps && h("ol.steps", work.steps.map((step) => h("li", step))),
    work.check?.error && h("pre.error", work.check.error),
    facts(basis, ago(work.touched), branchFact(work.branch), checkFact(work.check), edited(work.files), sessionLink(work.session, showSession)));
}

function section(title, items, render) {
  if (!items?.length) return null;
  const list = (some) => h("ul.entries", some.map((item) => h("li", render(item))));
  return h("section", h("h2", title), list(items.slice(0, listed)),
    items.length > listed && fold(`${items.length - listed} more`, () => list(items.slice(listed))));
}

const entry = (text, ...about) => [h("p", prose(text)), facts(about)];

function sections(d) {
  const note = (n) => entry(n.text, n.why, n.time && date(n.time));
  const notable = d.shipped?.filter((c) => !c.routine && !c.minor);
  return [
    section("Next", d.next, (task) => entry(task.text, task.file ? `${task.file}:${task.line}` : `noted ${date(task.time)}`)),
    section("Shipped", notable?.length ? notable : d.shipped, (c) => entry(c.title, date(c.time), c.ref, c.commits > 1 && count(c.commits, "commit"))),
    section("Open bugs", d.bugs?.filter((bug) => !bug.fixed), note),
    section("Decisions", d.decisions, (n) => entry(n.text, n.why, n.time && date(n.time), n.status)),
    section("Gotchas", d.gotchas, note),
    section("Facts", d.facts, note),
    section("Commands", d.commands, (c) => h("p.command", h("span.muted", c.role), h("code", { title: c.file }, c.line))),
    section("Not understood", d.faults, (fault) => entry(fault)),
  ];
}
