// The sidebar: a timeline, and the people, things, relations, attributes, places, seasons and kinds among the matches.

import { html } from "../dom.js";
import { counted, number } from "../format.js";
import { placeItems } from "./place-tree.js";

const HEADINGS = {
  year: "When", album: "Albums", period: "Periods", person: "People", thing: "Things", relation: "Relations", attribute: "Colours and doings",
  place: "Places", season: "Seasons", kind: "Kinds of photo",
};
const SHOWN_AT_FIRST = { year: 3, album: 3, period: 3, person: 5, thing: 7, relation: 5, attribute: 4, place: 5, season: 4, kind: 3 };
// One old scan must not squeeze all the other years into a corner.
const LONGEST_GAP = 8;
const opened = new Set(JSON.parse(sessionStorage.getItem("facets")));

function timeline(years, link) {
  const [first, last] = [years[0].label, years.at(-1).label];
  const most = Math.max(...years.map((year) => year.count));
  const bars = years.flatMap((year, at) => {
    const skipped = at ? year.label - years[at - 1].label - 1 : 0;
    const gap = skipped > LONGEST_GAP ? [html("span", { class: "break" }, "…")] : Array.from({ length: skipped }, () => html("span"));
    const title = `${year.label}: ${counted(year.count, "photo")}`;
    return [...gap, html("a", { href: link(year.query), title, tabindex: -1, style: { "--share": year.count / most } })];
  });
  return html("div", { class: "timeline", "aria-hidden": "true" },
    html("div", { class: "timeline-bars", style: { "--years": bars.length } }, bars),
    html("div", { class: "timeline-ends count" }, html("span", {}, first), html("span", {}, last)));
}

function facet(kind, options, link, reloadPlaces) {
  const listed = kind === "year" ? options.toReversed() : options;
  const entry = ({ label, count, query }) =>
    html("a", { class: "entry", href: link(query), title: label }, html("span", {}, label), html("span", { class: "count" }, number(count)));
  const entries = kind === "place" ? placeItems(listed, entry, reloadPlaces) : listed.map(entry);
  const toggle = html("button", { type: "button", class: "entry all", hidden: entries.length <= SHOWN_AT_FIRST[kind] + 1 });

  function fold() {
    const all = toggle.hidden || opened.has(kind);
    entries.forEach((line, index) => (line.hidden = !all && index >= SHOWN_AT_FIRST[kind]));
    toggle.textContent = all ? "Fewer" : `${entries.length - SHOWN_AT_FIRST[kind]} more`;
  }

  toggle.addEventListener("click", () => {
    if (!opened.delete(kind)) opened.add(kind);
    sessionStorage.setItem("facets", JSON.stringify([...opened]));
    fold();
  });
  fold();
  const chart = kind === "year" && options.length > 1 && timeline(options, link);
  const list = kind === "place" ? html("ul", { class: "tree" }, entries) : entries;
  return html("section", { "aria-label": HEADINGS[kind] }, html("h2", { class: "eyebrow" }, HEADINGS[kind]), chart, list, toggle);
}

/** `link(query)` gives a search's address, and `reloadPlaces()` the place facet anew. */
export function facetSections(facets, link, reloadPlaces) {
  return Object.keys(HEADINGS).filter((kind) => facets[kind]?.length).map((kind) => facet(kind, facets[kind], link, reloadPlaces));
}
