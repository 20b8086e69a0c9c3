// How the sentence was understood: a chip for each condition, other readings, notes, and what left no match.

import { html, icon } from "../dom.js";
import { counted } from "../format.js";

const HUES = { thing: "thing", count: "thing", absence: "thing", either: "thing", relation: "relation", position: "relation", words: "words" };

export function chips(found, link) {
  return found.chips.map(({ label, kind, without, readings }) => [
    html("span", { class: "chip", "data-kind": HUES[kind], title: kind === "words" ? "Ranks by appearance and text" : kind },
      label,
      html("a", { class: "remove", href: link(without), "aria-label": `Remove ${label}` }, icon("close"))),
    readings.map((reading) =>
      html("a", { class: "reading", href: link(reading.query), title: "Search for this meaning instead" }, icon("swap"), reading.label)),
  ]);
}

export function remarks({ notes, emptied }, link) {
  const way = emptied && html("div", { class: "card emptied" },
    html("p", {}, "The condition ", html("strong", {}, emptied.label), " left no photo."),
    html("a", { class: "button", href: link(emptied.without) }, `Drop it and see ${counted(emptied.count, "photo")}`));
  return [way, notes.map((note) => html("p", {}, note))];
}
