// A project's events, newest first. New ones appear as they are stored.

import { call } from "../api.js";
import { h, show, showEach } from "../dom.js";
import { day, moment } from "../format.js";
import { icon } from "../icons.js";
import { empty, loading, segments, showError } from "../parts.js";
import { projectHref, remember } from "../route.js";
import { onPoll, projectByID, state } from "../state.js";
import { eventRow } from "./event.js";

const selections = [["", "Highlights"], ["sessions", "Sessions"], ["commits", "Commits"], ["failures", "Failures"], ["everything", "All"]];

// Rare matches take several requests. After so many, the reader decides whether to go on.
const enough = 15;
const mostRequests = 25;

export function timeline({ id, query, signal }) {
  const filter = { show: query.show ?? "", session: query.session, until: query.until };
  const [chips, live, list, foot] = [h("div.chips"), h("span.live"), h("ol.events"), h("div.foot")];
  const element = h("section.timeline",
    h("div.toolbar", h("h2", "Timeline"), live, segments("Show", selections, filter.show, (value) => narrow({ show: value }))), chips, list, foot);
  let events = [], next, revision, turn = 0, busy = false;

  // Reads on from until. A newer call makes an older one's answer void.
  async function read(until, take) {
    const mine = ++turn;
    const page = { events: [], next: until };
    busy = true;
    try {
      let requests = 0;
      do {
        const more = await call("timeline", { project: id, signal, ...filter, until: page.next });
        if (mine !== turn) return;
        page.events.push(...more.events);
        page.next = more.next;
      } while (page.next && page.events.length < enough && ++requests < mostRequests);
      take(page);
      render();
    } catch (error) {
      if (mine === turn) showError(foot, error, () => read(until, take));
    }
    if (mine === turn) busy = false;
  }

  const older = () => read(next, (page) => {
    events.push(...page.events);
    next = page.next;
  });

  // The first page is read again, as events may also be replaced or retracted.
  function newest() {
    revision = projectByID(id)?.revision;
    return read(filter.until, (page) => {
      const reaches = page.next && events.length && Date.parse(events[0].time) >= Date.parse(page.next);
      const fresh = new Set(page.events.map((e) => e.id));
      const kept = reaches ? events.filter((e) => !fresh.has(e.id) && Date.parse(e.time) <= Date.parse(page.next)) : [];
      events = [...page.events, ...kept];
      if (!kept.length) next = page.next;
    });
  }

  function render() {
    const rows = events.flatMap((e, i) => i && day(e.time) === day(events[i - 1].time) ? [e] : [day(e.time), e]);
    showEach(list, rows, (row) => typeof row === "string" ? h("li.day", row) : eventRow(row, showSession, row.id === query.event));
    show(foot, { more: Boolean(next), none: !events.length }, ({ more, none }) => more ? h("button.button", { onclick: older }, none ? "None so far; look further back" : "Show older")
      : none && empty("search", "Nothing here", "No event matches. Sessions, commits and failures appear as they happen."));
  }

  function showLive() {
    show(live, Boolean(state.daemon && !state.error && !state.as_of && !filter.until), (on) => on && [h("span.dot.good"), "Live"]);
  }

  function narrow(change) {
    Object.assign(filter, change);
    if (change) remember(projectHref(id, "", filter));
    const chip = (key, text) => filter[key] && h("button.chip", { onclick: () => narrow({ [key]: undefined }), title: "Remove this filter" }, text(), icon("close"));
    show(chips, [filter.session, filter.until], () => [chip("session", () => `Session ${filter.session.slice(0, 8)}`), chip("until", () => `Up to ${moment(filter.until)}`)]);
    events = [];
    showEach(list, []);
    show(foot, "loading", () => loading());
    showLive();
    return newest();
  }

  function showSession(session) {
    narrow({ session });
    element.scrollIntoView({ block: "nearest" });
  }

  onPoll(() => {
    showLive();
    if (!busy && !state.error && revision !== projectByID(id)?.revision) newest();
  }, signal);
  const ready = narrow().then(() => list.querySelector("[open]")?.scrollIntoView({ block: "nearest" }));
  return { element, ready, showSession, showDay: (start) => narrow({ until: new Date(start.setHours(23, 59, 59, 999)).toISOString() }) };
}
