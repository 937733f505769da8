// The journal: every change to a file, with its diff, and the way back.

import { action, confirmed } from "../actions.js";
import { call, write } from "../api.js";
import { h, show, showEach } from "../dom.js";
import { capital, count, fromHome, moment } from "../format.js";
import { badge, empty, facts, fold, heading, loading, showError } from "../parts.js";
import { poll, projectByID } from "../state.js";
import { diffTable, diffTally } from "./diff.js";

const pageSize = 15;

export function writesView(root, _, signal) {
  root.append(heading("Writes", "Every change that brainsyncd made to a file in the last 90 days."));
  writesTab(root, { signal });
}

// Without an id it shows all projects.
export function writesTab(root, { id, signal }) {
  const [list, foot] = [h("div.cards"), h("div.foot", loading())];
  root.append(list, foot);
  let sets = [];

  // Reads the page before an id, or else all that is shown anew.
  async function load(before) {
    const limit = before ? pageSize : Math.max(pageSize, sets.length);
    try {
      const page = await call("changes", { project: id, signal, all: !id, before, limit: limit + 1 }) ?? [];
      sets = [...before ? sets.filter((set) => set.id >= before) : [], ...page.slice(0, limit)];
      showEach(list, sets, (set) => changeSet(set, !id, undo));
      show(foot, { more: page.length > limit, none: !sets.length }, ({ more, none }) => more ? h("button.button", { onclick: () => load(sets.at(-1).id) }, "Show older")
        : none && empty("writes", "Nothing has been written", "Each change to a file is listed here, and can be undone."));
    } catch (error) {
      showError(foot, error, () => load(before));
    }
  }
  async function undo(set) {
    const files = set.files.filter((file) => !file.undone);
    const which = files.length === 1 ? `\`${nameOf(files[0].target)}\` goes` : `${files.length} files go`;
    if (!await confirmed("Undo this change?", `${which} back to the state before it, unless changed since. The daemon will not make the same change again.`, "Undo")) return;
    try {
      await write("undo", { id: set.id });
    } finally {
      await Promise.all([load(), poll()]); // some files may be restored though others failed
    }
    return `Restored ${count(files.length, "file")}.`;
  }
  return load();
}

const nameOf = ({ place, root, path }) => ["project", "vault"].includes(place) ? path : fromHome(`${root}/${path}`);

function changeSet(set, named, undo) {
  const undone = set.files.every((file) => file.undone);
  const project = named && projectByID(set.files.find((file) => file.project)?.project);
  return h("article.panel.change", { "data-id": set.id },
    h("header", h("h3", capital(set.label ?? "change")),
      facts(project?.name, moment(set.time), set.by === "user" ? "by a command" : "automatic"),
      undone ? badge("Undone") : action("Undo", () => undo(set))),
    set.files.map((file) => fold([
      h("span.mono.path", nameOf(file.target)),
      file.target.place === "vault" && badge("vault"),
      file.undone && !undone && badge("Undone"),
      h("span.tally", file.outcome !== "updated" && h("span.muted", file.outcome), diffTally(file.diff)),
    ], () => diffTable(file.diff))));
}
