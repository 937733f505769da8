// How a project stands, as the list and the project's own view both show it.

import { action, confirmed } from "../actions.js";
import { write } from "../api.js";
import { h } from "../dom.js";
import { capital, count, fromHome } from "../format.js";
import { icon } from "../icons.js";
import { badge, notice, prose } from "../parts.js";
import { poll } from "../state.js";

export const branchFact = (branch) => branch && h("span.with-icon", icon("branch"), h("span.clip", branch));

export function checkFact(check) {
  if (!check) return null;
  const text = `${{ test: "Tests" }[check.role] ?? capital(check.role)} ${check.failed ? "failed" : "passed"}${check.edited ? ", edited since" : ""}`;
  const tone = check.failed ? "bad" : check.edited ? "" : "good";
  return h(`span.with-icon.${tone}`, { title: check.command }, icon(check.failed ? "failed" : "passed"), text);
}

// One line for each kind of trouble.
export function troubles(p) {
  const line = (tone, label, text) => h("p.trouble", badge(label, tone), h("span.clip", prose(fromHome(text))));
  return [
    p.faults && line("bad", p.paused ? "Paused" : "Fault", p.faults[0].messages[0]),
    p.card?.drift && line("warn", "Drift", p.card.drift),
    p.held && line("", "Held", `${count(p.held.length, "file is", "files are")} no longer updated`),
  ];
}

export function troubleNotices({ id, root, faults = [], drift, held = [] }) {
  return [
    faults.flatMap((fault) => fault.messages.map((message) => notice("bad", fault.step === "root" ? message : `${fault.step}: ${message}`))),
    drift && notice("warn", `${drift}. \`brainsyncd checkpoint\` shows the evidence.`),
    held.map((hold) => {
      const file = hold.file.startsWith(root + "/") ? hold.file.slice(root.length + 1) : hold.file;
      return notice("", `\`${file}\` ${hold.reason}.`, hold.resume && action("Resume", async () => {
        if (!await confirmed("Write this file again?", `The next sync writes \`${file}\`, and replaces any edits to the part that brainsyncd keeps.`, "Resume")) return;
        await write("resume", { project: id, path: hold.file });
        await poll();
        return `\`${file}\` is written again from the next sync.`;
      }));
    }),
  ];
}
