// A passing message at the foot of the window, with at most one action.

import { byId, fill, html } from "./dom.js";

const SHOWN_MS = 8000;

export function toast(message, action = undefined) {
  const act = () => {
    element.remove();
    action.run();
  };
  const button = action && html("button", { type: "button", onclick: act }, action.label);
  const element = html("div", { class: "toast" }, html("span", {}, message), button);
  fill(byId("toasts"), element);
  setTimeout(() => element.remove(), SHOWN_MS);
}

/** Goes to a page, which then shows the message. */
export function toastAt(address, message) {
  sessionStorage.setItem("toast", message);
  location.assign(address);
}

/** An edit's answer in words: `done` once searches show it. */
export function outcome({ applied, problem }, done) {
  if (problem) return `Saved, but not applied. ${problem.message}`;
  return applied ? done : `${done} The photos are being updated.`;
}

if (sessionStorage.getItem("toast")) toast(sessionStorage.getItem("toast"));
sessionStorage.removeItem("toast");
