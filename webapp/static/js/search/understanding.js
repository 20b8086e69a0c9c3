// How the sentence was understood: a chip for each condition, other readings, notes, and what left no match.

import { html, icon } from "../dom.js";
import { counted } from "../format.js";

const HUES = {
  thing: "thing", count: "thing", absence: "thing", either: "thing", attribute: "thing", relation: "relation", position: "relation",
  words: "words", whole: "words",
};
const TITLES = {
  words: "Decided by how the photo looks, or by its own text",
  whole: "A photo that looks like the whole sentence may lack some of its facts. Remove this to require them all",
};

export function chips(found, link) {
  return found.chips.map(({ label, kind, without, readings, looser, tighter }) => [
    html("span", { class: "chip", "data-kind": HUES[kind], title: TITLES[kind] ?? kind },
      label,
      html("a", { class: "remove", href: link(without), "aria-label": `Remove ${label}` }, icon("close"))),
    [looser, tighter].map((step) =>
      step && html("a", { class: "reading", href: link(step.query), "aria-label": `${step.label}: ${label}` }, step.label)),
    readings.map((reading) =>
      html("a", { class: "reading", href: link(reading.query), title: "Search for this meaning instead" }, icon("swap"), reading.label)),
  ]);
}

/** Where the sentence says nothing of how a photo looks, those after the matches are no look-alikes. */
export function beyondMatches({ chips: conditions }) {
  return conditions.some(({ kind }) => kind in HUES || kind === "text")
    ? { title: "Look-alikes", why: "Not matches: these only look like what you asked for, likeliest first." }
    : { title: "Other photos", why: "Not matches: those that meet more of the conditions come first." };
}

export function remarks({ query, respelling, notes, emptied }, link) {
  const mended = respelling && html("p", { class: "respelling" },
    "Showing results for ", html("strong", {}, query), ". Search instead for ", html("a", { href: link(respelling.query) }, respelling.typed), ".");
  const way = emptied && html("div", { class: "card emptied" },
    html("p", {}, "The condition ", html("strong", {}, emptied.label), " left no photo."),
    html("a", { class: "button", href: link(emptied.without) }, emptied.count ? `Drop it and see ${counted(emptied.count, "photo")}` : "Drop it"));
  return [mended, way, notes.map((note) => html("p", {}, note))];
}
