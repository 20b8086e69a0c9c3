// Boxes that may be somebody, to select and then confirm or reject together.

import { photoUrl } from "../api.js";
import { html, icon } from "../dom.js";
import { counted, date, number } from "../format.js";
import { toast } from "../toast.js";
import { closeUp } from "./portrait.js";

/** Photo and thing of each selected suggestion. It outlasts a redraw, which an ingest may cause at any time. */
const selected = new Set();
const keyOf = ({ photo, thing }) => `${photo} ${thing}`;

export function suggestionList({ name }, suggestions, edits) {
  const title = html("h2", {}, `Is this ${name}?`);
  if (!suggestions.length) {
    const advice = "No unnamed box looks like them. Name a large, clear box of theirs on a photo's page to get more.";
    return html("section", { class: "stack", "aria-label": "Suggestions" }, html("h2", {}, "No suggestions"), html("p", { class: "soft" }, advice));
  }
  const chosen = () => suggestions.filter((suggestion) => selected.has(keyOf(suggestion)));
  let anchor = 0;

  function select(some, on) {
    for (const suggestion of some) selected[on ? "add" : "delete"](keyOf(suggestion));
    const count = chosen().length;
    choices.forEach((choice, at) => (choice.ariaPressed = selected.has(keyOf(suggestions[at]))));
    all.textContent = count === suggestions.length ? "Select none" : "Select all";
    tally.textContent = `${number(count)} selected`;
    bar.hidden = !count;
  }

  function toggle(at, { shiftKey }) {
    const from = shiftKey ? anchor : at;
    select(suggestions.slice(Math.min(from, at), Math.max(from, at) + 1), !selected.has(keyOf(suggestions[at])));
    anchor = at;
  }

  async function answer(action) {
    const things = chosen().map(({ photo, thing }) => ({ photo, thing }));
    const sentence = action === "confirm" ? `Named ${name} in ${counted(things.length, "photo")}.` : `Rejected ${counted(things.length, "suggestion")}.`;
    bar.inert = true;
    await edits.save(action, name, { things }, sentence).then(() => things.forEach((thing) => selected.delete(keyOf(thing))), (error) => toast(error.message));
    bar.inert = false;
  }

  const choices = suggestions.map((suggestion, at) => html("button", {
    type: "button", "aria-label": `Suggestion ${at + 1}${suggestion.taken ? `, ${date(suggestion.taken)}` : ""}`, onclick: (event) => toggle(at, event),
  }, closeUp(suggestion.picture), html("span", { class: "chosen" }, icon("tick"))));
  const tiles = suggestions.map((suggestion, at) => html("li", {}, choices[at],
    html("a", { class: "count", href: photoUrl(suggestion.photo, { frame: suggestion.picture.frame }), target: "_blank", title: "Open the photo" }, suggestion.taken ? date(suggestion.taken, "day") : "Open the photo")));
  const all = html("button", { type: "button", class: "button quiet push", onclick: () => select(suggestions, chosen().length < suggestions.length) });
  const tally = html("span", { class: "soft", role: "status" });
  const bar = html("div", { class: "answer-bar" }, tally,
    html("button", { type: "button", class: "button", onclick: () => answer("reject") }, icon("close"), "Reject"),
    html("button", { type: "button", class: "button primary", onclick: () => answer("confirm") }, icon("tick"), "Confirm"));
  select([], true);
  return html("section", { class: "stack", "aria-label": "Suggestions" },
    html("div", {}, html("div", { class: "row" }, title, all), html("p", { class: "faint" }, "Likeliest first. No search finds them by name until you confirm.")),
    html("ul", { class: "suggested" }, tiles), bar);
}

export const clearSelection = () => selected.clear();
