// Buttons that change something, and how their outcome is told.

import { h } from "./dom.js";
import { fromHome } from "./format.js";
import { icon } from "./icons.js";
import { prose } from "./parts.js";

const toastLife = 6000;

// A failure stays until it is closed.
function toast(text, failed) {
  const element = h(`div.toast${failed ? ".bad" : ""}`, icon(failed ? "warning" : "passed"), h("p", prose(fromHome(text))),
    h("button.button.quiet", { "aria-label": "Close", onclick: () => element.remove() }, icon("close")));
  document.querySelector("#toasts").replaceChildren(element);
  if (!failed) setTimeout(() => element.remove(), toastLife);
}

// A button that runs act once at a time, and tells what it returns or throws.
export function action(label, act, kind = "") {
  const button = h(`button.button.${kind}`, { type: "button" }, label);
  button.addEventListener("click", async () => {
    if (button.ariaBusy) return;
    button.ariaBusy = "true";
    try {
      const outcome = await act();
      if (outcome) toast(outcome);
    } catch (error) {
      if (error.name !== "AbortError") toast(error.message, true);
    }
    button.ariaBusy = null;
  });
  return button;
}

export function confirmed(question, consequence, verb) {
  const dialog = h("dialog", { "aria-label": question }, h("h2", question), h("p.muted", prose(fromHome(consequence))),
    h("div.actions",
      h("button.button", { onclick: () => dialog.close() }, "Cancel"),
      h("button.button.primary", { onclick: () => dialog.close("yes") }, verb)));
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => {
    dialog.remove();
    resolve(dialog.returnValue === "yes");
  }));
}
