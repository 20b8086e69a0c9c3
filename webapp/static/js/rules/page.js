// Editing one rule: preview, save and delete.

import { photoUrl, send, thumbnailUrl, url } from "../api.js";
import { ask } from "../dialog.js";
import { byId, fill, html } from "../dom.js";
import { Editor } from "../editor/editor.js";
import { capitalised, counted, number } from "../format.js";
import { outcome, toastAt } from "../toast.js";

const editor = new Editor(byId("rule"), preview);
const { origin } = byId("rule").dataset;
const address = () => `/api/rules/${encodeURIComponent(byId("name").value)}`;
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
    await work({ name: byId("name").value, text: editor.text });
  } catch (error) {
    fill(byId("outcome"));
    byId("problem").textContent = error.message;
    if (error.line) editor.pointAt(error.line, error.column);
  }
  busy("");
}

function affected({ count, photos, examined, total, estimate, unknown }) {
  const sampled = examined < total;
  const headline = sampled ? `About ${number(estimate)} of ${counted(total, "photo")}` : `${number(count)} of ${counted(total, "photo")}`;
  const square = ({ id, caption, adds }) => html("a", { href: photoUrl(id), target: "_blank", title: adds.join("\n") },
    html("img", { src: thumbnailUrl(id), alt: caption, loading: "lazy" }), html("span", {}, capitalised(adds[0].replace(/^the photo's /, ""))));
  return [
    html("div", {},
      html("h2", {}, `${headline} would be affected`),
      html("p", { class: "soft" }, sampled && `Estimated from ${number(examined)} of them. `, "This is a preview: nothing has changed."),
      unknown.length > 0 && html("p", {}, `Not in the ontology, so perhaps misspelt: ${unknown.join(", ")}.`)),
    html("div", { class: "squares" }, photos.map(square)),
  ];
}

function preview() {
  attempt("Trying it on your photos…", async (rule) => fill(byId("outcome"), affected(await send("POST", "/api/rule-preview", rule))));
}

byId("preview").addEventListener("click", preview);
byId("save").addEventListener("click", () => attempt("Saving…", async (rule) => {
  const answer = await (origin ? send("PUT", address(), rule) : send("POST", "/api/rules", rule));
  saved = editor.text;
  toastAt(url("/rules", { rule: answer.name }), outcome(answer, `Saved ${answer.file}.`));
}));
byId("delete")?.addEventListener("click", () => ask({
  title: origin === "own" ? "Delete this rule?" : "Restore the built-in rule?",
  action: origin === "own" ? "Delete" : "Restore",
  body: html("p", { class: "soft" }, "Your file is deleted for good, and the facts that it added are withdrawn."),
  async submit() {
    const answer = await send("DELETE", address());
    saved = editor.text;
    toastAt(url("/rules", { rule: origin === "own" ? "" : byId("name").value }), outcome(answer, "Your file is deleted."));
  },
}));
window.addEventListener("beforeunload", (event) => editor.text !== saved && event.preventDefault());
