// Candidates for the vault's Tier 2, which only a person may approve.

import { action, confirmed } from "../actions.js";
import { call, write } from "../api.js";
import { h, show, showEach } from "../dom.js";
import { capital, date } from "../format.js";
import { badge, empty, facts, heading, loading, notice, prose, showError } from "../parts.js";
import { state } from "../state.js";

const origins = { marked: "Marked as shared", repeated: "Noted in several projects", pattern: "One fix in several projects", proposed: "Proposed" };
const fields = [["title", "Title"], ["text", "Text"], ["why", "Why"], ["how", "How to apply"]];

export function reviewView(root, _, signal) {
  root.append(heading("Review", "Decisions and learnings that span projects. None enters the vault's Tier 2 until you approve it."));
  if (!state.vault) return root.append(empty("review", "No vault is in use", "Run `brainsyncd vault use DIR`, or `brainsyncd vault init DIR` to start one."));
  const [status, pending, judged] = [h("div", loading()), h("div.cards.narrow"), h("div.cards.narrow")];
  const past = h("section.group", { hidden: true }, h("h2", "Judged"), judged);
  root.append(status, pending, past);

  async function judge(c, verdict, more) {
    const { candidates } = await write("review", { ids: [c.id], verdict, ...more });
    await load();
    return candidates[0];
  }
  async function load() {
    try {
      const { candidates } = await call("review", { all: true, signal });
      const waiting = candidates.filter((c) => c.verdict === "pending");
      show(status, waiting.length > 0, (any) => !any && empty("passed", "Nothing to review", "A candidate appears when several projects note the same thing, or a note says `#shared`."));
      showEach(pending, waiting, (c) => candidate(c, judge));
      showEach(judged, candidates.filter((c) => c.verdict !== "pending").reverse(), (c) =>
        h("article.set-aside", h("p", prose(c.title || c.text)), h("span.muted", c.path ?? "Rejected"),
          c.verdict === "rejected" && action("Reconsider", () => judge(c, "pending").then(() => "It is waiting for review again."))));
      past.hidden = !judged.firstChild;
    } catch (error) {
      showError(status, error, load);
    }
  }
  load();
}

// A fix that was found has a text made of its title and its advice.
const repeats = (c) => c.text === `${c.title}: ${c.how}`;

function candidate(c, judge) {
  const article = h("article.panel.padded.candidate");
  const about = () => h("div.toolbar", badge(capital(c.kind), "accent"), facts(origins[c.origin], c.projects?.join(", "), c.time && date(c.time)));

  async function approve() {
    const force = c.kind === "decision" && Boolean(c.conflicts);
    if (force && !await confirmed("Let both decisions stand?", `This may conflict with \`${c.conflicts[0].path}\`.`, "Approve")) return;
    return `Written to \`${(await judge(c, "approved", { force })).path}\`.`;
  }
  function read() {
    const edit = h("button.button", { onclick: revise }, "Edit");
    article.replaceChildren(h("div.contents", about(),
      h("h3", h("span", prose(c.title || c.text))), c.title && !repeats(c) && h("p", prose(c.text)),
      c.why && h("p", h("span.muted", "Why: "), prose(c.why)), c.how && h("p", h("span.muted", "How to apply: "), prose(c.how)),
      c.conflicts?.map((other) => notice("warn", `On the same subject: ${other.title} (\`${other.path}\`)`)),
      h("div.actions", action("Approve", approve, "primary"), edit, action("Reject", () => judge(c, "rejected").then(() => "Rejected. It will not be proposed again.")))));
    return edit;
  }
  function revise() {
    const inputs = fields.map(([name]) => h("textarea", { name, rows: name === "title" ? 1 : 2 }, c[name]));
    const save = async () => {
      const emptied = inputs.find((input) => c[input.name] && !input.value.trim());
      if (emptied) throw new Error(`The ${emptied.name} can be reworded, but not removed.`);
      await judge(c, "pending", { wording: Object.fromEntries(inputs.map((input) => [input.name, input.value])) });
      read().focus();
      return "Saved. It still waits for your verdict.";
    };
    article.replaceChildren(about(), ...fields.map(([, label], i) => h("label.field", label, inputs[i])),
      h("div.actions", action("Save", save, "primary"), h("button.button", { onclick: () => read().focus() }, "Cancel")));
    inputs[0].focus();
  }
  read();
  return article;
}
