// Opens the view that the address names. A view is a function of its element,
// the route, and a signal that aborts when it is left.

import { h } from "./dom.js";
import { showFrame, wireFrame } from "./frame.js";
import { empty, loading, showError } from "./parts.js";
import { current } from "./route.js";
import { keepPolling, onPoll, poll, state } from "./state.js";
import { projectView } from "./views/project.js";
import { projectsView } from "./views/projects.js";
import { reviewView } from "./views/review.js";
import { searchView } from "./views/search.js";
import { writesView } from "./views/writes.js";

const views = new Map([["", projectsView], ["project", projectView], ["review", reviewView], ["writes", writesView], ["search", searchView]]);
const main = document.querySelector("main");
let leave;

function open() {
  leave?.abort();
  leave = new AbortController();
  const route = current();
  const root = h("div.view");
  main.replaceChildren(root);
  if (route.section !== "search") document.querySelector("#query").value = "";
  showFrame();
  if (!state.loaded) {
    showError(root, state.error, poll);
    return onPoll(() => state.loaded && open(), leave.signal);
  }
  const view = views.get(route.section) ?? (() => root.append(empty("search", "There is no such page", "Choose one from the navigation.")));
  view(root, route, leave.signal);
  document.title = [root.querySelector("h1")?.textContent, "brainsyncd"].filter(Boolean).join(" · ");
}

wireFrame();
main.append(loading());
onPoll(showFrame);
await poll();
open();
keepPolling();
addEventListener("hashchange", () => {
  open();
  scrollTo(0, 0);
  if (document.activeElement.id !== "query" || current().section !== "search") main.focus({ preventScroll: true });
});
