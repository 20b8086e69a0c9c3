// One fact as a line, with its "why?" folded beneath it.

import { get } from "../api.js";
import { fill, html } from "../dom.js";
import { capitalised, percent } from "../format.js";
import { standsFor } from "./spotlight.js";

function reasoning({ statement, because, premises }) {
  return [
    html("p", {}, html("strong", {}, `${capitalised(statement).replace(/\.$/, "")}. `), html("span", { class: "soft" }, because)),
    premises.length > 0 && html("ul", {}, premises.map((premise) => html("li", {}, reasoning(premise)))),
  ];
}

/** A "why?" button and the panel that it opens. `beneath()` gives what else belongs in the panel. */
export function why(photo, fact, subject, beneath = () => null) {
  const panel = html("div", { class: "why", hidden: true });
  const button = html("button", { type: "button", class: "button quiet small why-button", "aria-expanded": "false", "aria-label": `Why? ${subject}` }, "why?");
  let loaded = false;

  async function load() {
    try {
      fill(panel, reasoning(await get(`/api/photos/${photo.id}/why`, { fact, frame: photo.frame })), beneath());
      loaded = true;
    } catch (error) {
      const again = html("button", { type: "button", class: "link", onclick: () => load().then(() => button.focus()) }, "Try again");
      fill(panel, html("p", {}, error.message, " ", again), beneath());
    }
  }

  button.addEventListener("click", async () => {
    const opening = button.ariaExpanded === "false";
    button.ariaExpanded = opening;
    if (opening && !loaded) await load();
    panel.hidden = button.ariaExpanded === "false";
  });
  return { button, panel };
}

/** `item` has the `fact` id, and may have an `origin` and a `score`. `note` follows the text, and `action` is a button. */
export function factLine(photo, item, { name, text, note, action, related = [], beneath }) {
  const content = html("span", { class: "fact-text" }, text);
  const { button, panel } = item.fact ? why(photo, item.fact, content.textContent, beneath) : {};
  if (note) content.append(html("span", { class: "soft" }, ` · ${note}`));
  if (item.origin === "user") content.append(html("span", { class: "badge yours" }, "yours"));
  const score = item.origin === "model" && item.score != null && html("span", { class: "count", title: "The model's score" }, percent(item.score));
  const line = html("div", { class: "fact-line" },
    name != null && html("span", { class: "fact-name" }, name), content, score, button, action || html("span", { class: "spacer" }));
  return html("div", { class: "fact", ...(item.fact && standsFor(item.fact, ...related)) }, line, panel);
}

/** Brings a fact's line into view, with its reasons open. */
export function explain(fact) {
  const line = [...document.querySelectorAll(".fact")].find(({ dataset }) => dataset.key === fact);
  const button = line.querySelector(".why-button");
  if (button.ariaExpanded === "false") button.click();
  line.scrollIntoView({ block: "center" });
  button.focus({ preventScroll: true });
}
