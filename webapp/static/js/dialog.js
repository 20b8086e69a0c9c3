// A form in a modal dialog. It stays open, with what was typed, until the server has accepted it.

import { html } from "./dom.js";

export function field(label, control, hint = undefined) {
  return html("label", { class: "field" }, html("span", {}, label), control, hint && html("small", {}, hint));
}

/** `submit` gets the form's values by name. Returns the dialog. */
export function ask({ title, body, action, submit }) {
  const problem = html("div", { class: "notice error", role: "alert" });
  const confirm = html("button", { class: "button primary" }, action);
  const cancel = html("button", { type: "button", class: "button quiet push", onclick: () => dialog.close() }, "Cancel");

  async function onsubmit(event) {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await submit(Object.fromEntries(new FormData(event.target)));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      confirm.disabled = false;
    }
  }

  const buttons = html("div", { class: "row" }, cancel, confirm);
  const form = html("form", { class: "stack", autocomplete: "off", onsubmit }, html("h2", {}, title), body, problem, buttons);
  const dialog = html("dialog", { "aria-label": title, onclose: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
