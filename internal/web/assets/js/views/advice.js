// A project's skills and recommendations, each with its evidence.

import { action } from "../actions.js";
import { call, write } from "../api.js";
import { chart, chartDays, evidenceSeries } from "../chart.js";
import { h, show, showEach } from "../dom.js";
import { ago, capital, count, date, number } from "../format.js";
import { badge, empty, facts, fold, loading, notice, prose, showError } from "../parts.js";
import { projectByID } from "../state.js";

// Over fewer days than this, a rate of failures says nothing.
const daysToTell = 3;

const inUse = (skill) => ["live", "edited"].includes(skill.state);
const isOpen = (finding) => !finding.covered_by && !finding.lapsed;

export function adviceTab(root, tab) {
  const status = h("div", loading());
  const groups = ["Skills", "Recommendations", "From open tasks", "Set aside"].map((title) => {
    const list = h("div.cards");
    return { list, element: h("section.group", { hidden: true }, h("h2", title), list) };
  });
  root.append(status, ...groups.map((group) => group.element));

  const button = (label, operation, name, outcome, kind) => action(label, async () => {
    const result = await write(operation, { project: tab.id, name });
    await tab.renew();
    const failed = result.changes?.find((change) => change.what === "failed");
    if (failed) throw new Error(`\`${name}\`: ${failed.why}`);
    return result.dry_run ? "Nothing was written: this project's settings ask for dry runs." : `\`${name}\` ${outcome}.`;
  }, kind);
  const dismiss = (name) => button("Dismiss", "dismiss", name, "is dismissed. It can be restored under “Set aside”", "subtle");
  const generate = (name) => button("Generate skill", "generate", name, "is now a skill");
  const restore = (name) => button("Restore", "restore", name, "is allowed again");

  async function load() {
    try {
      const advice = await call("advice", { project: tab.id, signal: tab.signal });
      if (!advice) return show(status, null, () => projectByID(tab.id)?.paused ? notice("bad", "This project is paused.") : loading("Looking for what recurs…"));
      const { skills = [], findings = [], history, fault } = advice;
      const days = Math.min(Math.max(advice.window_days, chartDays), 90);
      show(status, [skills.length + findings.length > 0, history?.sessions, history?.times, fault], ([any]) => fault ? notice("bad", fault)
        : any ? history && h("p.muted.intro", `From ${count(history.times, "prompt or call", "prompts and calls")} in ${count(history.sessions ?? 0, "session")}, ${date(history.first)} to ${date(history.last)}.`)
        : empty("skill", "Nothing recurs yet", "A workflow, failure or request is listed here once it has come back in several sessions."));
      const [live, seen, planned, aside] = groups.map((group) => group.list);
      const recommend = (f) => findingCard(f, days, [f.form === "skill" && generate(f.name), dismiss(f.name)]);
      showEach(live, skills.filter(inUse), (skill) => skillCard(skill, days, dismiss(skill.name)));
      showEach(seen, findings.filter((f) => isOpen(f) && f.kind !== "tasks"), recommend);
      showEach(planned, findings.filter((f) => isOpen(f) && f.kind === "tasks"), recommend);
      showEach(aside, [...skills.filter((s) => !inUse(s)), ...findings.filter((f) => !isOpen(f))],
        (item) => asideRow(item, ["deleted", "dismissed"].includes(item.state) && restore(item.name)));
      for (const group of groups) group.element.hidden = !group.list.firstChild;
    } catch (error) {
      showError(status, error, load);
    }
  }
  tab.onRenewed(load);
  return load();
}

function card(title, label, finding, days, body, actions) {
  const { times, sessions, last, daily } = finding.evidence;
  return h("article.panel.card", { "data-name": finding.name },
    h("div.about", h("h3", h("span", prose(title)), label), body),
    h("div.trend", daily && chart(evidenceSeries(finding, days), "time"),
      facts(count(times, finding.kind === "tasks" ? "open task" : "time"), sessions && count(sessions, "session")),
      last && facts(`last seen ${ago(last)}`), h("div.actions", actions)));
}

function findingCard(f, days, actions) {
  return card(f.title, badge(capital(f.priority), { critical: "bad", high: "warn" }[f.priority]), f, days,
    [h("p", prose(f.action)), f.kind !== "tasks" && h("p.muted", prose(f.why)), evidence(f)], actions);
}

function skillCard(skill, days, actions) {
  const figure = (label, value, detail) => h("div", h("dt", label), h("dd", value), h("dd.muted", detail));
  const rate = (label, r) => figure(label, r.days < daysToTell ? "Too early" : `${(r.failures / r.days).toFixed(1)} a day`, `${r.failures} in ${count(r.days, "day")}`);
  return card(skill.title, skill.state === "live" ? badge("Live", "good") : badge("Edited by you"), skill.finding, days, [
    h("p", prose(skill.finding.action)),
    h("dl.figures",
      figure("Uses", number(skill.uses), skill.last_use ? `last ${ago(skill.last_use)}` : `made ${date(skill.made)}`),
      skill.before.failures + skill.after.failures > 0 && [rate("Failures before", skill.before), rate("Failures after", skill.after)]),
    evidence(skill.finding, h("p.muted", prose(skill.finding.why))),
    skill.text && fold(`${skill.name}/SKILL.md`, () => [facts(skill.folders), h("pre.document", { tabindex: 0 }, skill.text)]),
  ], actions);
}

function evidence(f, why) {
  const row = (what, tally) => h("li", h("div", what), tally && h("span.muted", tally));
  const step = (s) => row(h("code", s.dir ? `cd ${s.dir} && ${s.command}` : s.command), count(s.times, "run") + (s.failed ? `, ${s.failed} failed` : ""));
  const rows = [
    [...f.steps ?? [], ...f.variants ?? []].map(step),
    f.pitfalls?.map((p) => row([prose(p.problem), p.remedy && h("p.muted", prose(p.remedy))], count(p.times, "time"))),
    f.examples?.map((example) => row(`“${example}”`)),
    f.tasks?.map((task) => row(task.text, `${task.file}:${task.line}`)),
    [...f.allow ?? [], ...f.paths ?? []].map((text) => row(h("code", text))),
  ].flat().filter(Boolean);
  return (rows.length > 0 || why) && fold("Evidence", () => [why, h("ul.evidence", rows)]);
}

function asideRow(item, restore) {
  const why = item.state ? capital(item.state) + (item.ended ? ` ${date(item.ended)}` : "") : item.covered_by ? `Already in ${item.covered_by}` : "Not seen lately";
  return h("article.set-aside", { "data-name": item.name }, h("p", prose(item.title)), h("span.muted", why), restore);
}
