// Editing one rule: preview, save, rename and delete.

import { get, send, url } from "../api.js";
import { ask } from "../dialog.js";
import { byId, fill, html } from "../dom.js";
import { SparqlEditor } from "../editor/editor.js";
import { outcome, toastAt } from "../toast.js";
import { previewed } from "./preview.js";

const TYPED_WHILE_SAVING = "rule typed while saving";
const editor = new SparqlEditor(byId("rule"), preview);
// The rule as it was opened. A new one has an empty name.
const { origin, name, version } = byId("rule").dataset;
const address = `/api/rules/${encodeURIComponent(name)}`;
let saved = editor.text;

async function attempt(status, work) {
  if (byId("save").disabled) return;
  const busy = (text) => {
    byId("status").textContent = text;
    byId("save").disabled = byId("preview").disabled = Boolean(text);
  };
  fill(byId("problem"));
  busy(status);
  try {
    await work();
  } catch (error) {
    fill(byId("outcome"));
    byId("problem").textContent = error.message;
    if (error.line) editor.pointAt(error.line, error.column);
  }
  busy("");
}

function preview() {
  attempt("Trying it on your photos…", async () =>
    fill(byId("outcome"), previewed(await send("POST", "/api/rule-preview", { name, text: editor.text }))));
}

/** Saves in place of one version of the rule, or as a new rule if there is none. */
async function save(replaced) {
  const [text, wanted] = [editor.text, byId("name").value];
  const answer = await (replaced
    ? send("PUT", address, { text, version: replaced, new_name: wanted })
    : send("POST", "/api/rules", { text, name: wanted }));
  const next = url("/rules", { rule: answer.name });
  // The page loads again, and the user may type until the moment that it goes.
  window.addEventListener("pagehide", () => editor.text !== text && sessionStorage.setItem(TYPED_WHILE_SAVING, JSON.stringify([answer.name, editor.text])));
  saved = null;
  toastAt(next, outcome(answer, `Saved ${answer.file}.`));
}

/** After a refused save: if the rule has changed elsewhere, shows how, and offers to save all the same. */
async function offerToReplace(refusal) {
  if (refusal.status !== 409 || !name) throw refusal;
  const newer = (await get("/api/rules")).rules.find((rule) => rule.name === name);
  if (newer?.version === version) throw refusal;
  ask({
    title: "This rule has changed", action: newer ? "Replace it with mine" : "Save it again",
    body: [
      html("p", { class: "soft" }, refusal.message, newer && " It now reads:"),
      newer && html("pre", { class: "newer-rule" }, newer.text),
    ],
    submit: () => save(newer?.version),
  });
}

function resumeTyping() {
  const [of, text] = JSON.parse(sessionStorage.getItem(TYPED_WHILE_SAVING)) ?? [];
  sessionStorage.removeItem(TYPED_WHILE_SAVING);
  if (of !== name) return;
  editor.text = text;
  byId("status").textContent = "What you typed meanwhile is not saved yet.";
}

byId("preview").addEventListener("click", preview);
byId("save").addEventListener("click", () => attempt("Saving…", () => save(version).catch(offerToReplace)));
byId("delete")?.addEventListener("click", () => ask({
  title: origin === "own" ? "Delete this rule?" : "Restore the built-in rule?",
  action: origin === "own" ? "Delete" : "Restore",
  body: html("p", { class: "soft" }, "Your file is deleted for good, and the facts that it added are withdrawn."),
  async submit() {
    const answer = await send("DELETE", url(address, { version }));
    saved = null;
    toastAt(url("/rules", { rule: origin === "own" ? "" : name }), outcome(answer, "Your file is deleted."));
  },
}));
window.addEventListener("beforeunload", (event) => saved !== null && editor.text !== saved && event.preventDefault());
resumeTyping();
