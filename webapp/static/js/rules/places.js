// The user's places and home hemisphere.

import { send } from "../api.js";
import { ask } from "../dialog.js";
import { byId, html } from "../dom.js";
import { outcome, toast, toastAt } from "../toast.js";
import { askForPlace, askToEditPlace } from "./place-form.js";

const done = (message) => toastAt("/rules/places", message);

byId("add-place").addEventListener("click", () => askForPlace({}, done));

for (const buttons of document.querySelectorAll("[data-place]")) {
  const place = JSON.parse(buttons.dataset.place);
  const { name, label } = place;
  buttons.querySelector("[name=edit]").addEventListener("click", () => askToEditPlace(place, done));
  buttons.querySelector("[name=remove]").addEventListener("click", () => ask({
    title: `Remove ${label}?`, action: "Remove",
    body: html("p", { class: "soft" }, "Its photos stay, but are no longer found by this name."),
    submit: async () => done(outcome(await send("DELETE", `/api/places/${encodeURIComponent(name)}`), `Removed ${label}.`)),
  }));
}

for (const button of document.querySelectorAll("[data-hemisphere]")) {
  const { hemisphere } = button.dataset;
  button.addEventListener("click", () => send("PUT", "/api/settings", { home_hemisphere: hemisphere }).then(
    (answer) => done(outcome(answer, `Home is in the ${hemisphere}.`)),
    (error) => toast(error.message),
  ));
}
