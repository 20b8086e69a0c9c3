// The sidebar's places as a tree. The server lists the rows of the branches that are open.

import { fill, html, icon } from "../dom.js";

/** By a place's IRI, whether the user opened or closed it. */
const toggled = new Map(JSON.parse(sessionStorage.getItem("places")));

export const openPlaces = () => [...toggled].filter(([, open]) => open).map(([iri]) => iri).slice(-50).join(" ");

/** Nests rows that come depth first. */
function nested(rows) {
  const levels = [[]];
  for (const row of rows.filter(({ depth }) => depth !== null)) levels[row.depth].push({ ...row, children: (levels[row.depth + 1] = []) });
  return levels[0];
}

/**
 * A list item for each place at the top of the tree. `entry(option)` makes a place's link,
 * and `reload()` gives the rows again, for the branches that are open by then.
 */
export function placeItems(rows, entry, reload) {
  function item(place) {
    const inner = html("ul");
    const toggle = place.expanded !== null && html("button", { type: "button", "aria-label": `Places in ${place.label}`, onclick }, icon("right"));
    const find = (places) => places.flatMap((other) => (other.name === place.name ? [other] : find(other.children)));

    function draw(open) {
      toggle.ariaExpanded = open;
      fill(inner, open && place.children.map(item));
    }

    async function onclick() {
      const open = toggle.ariaExpanded === "false";
      toggled.delete(place.name);
      sessionStorage.setItem("places", JSON.stringify([...toggled.set(place.name, open)]));
      if (open && !place.children.length) place.children = find(nested(await reload()))[0]?.children ?? [];
      draw(open && place.children.length > 0);
    }

    if (toggle) draw(place.children.length > 0 && toggled.get(place.name) !== false);
    return html("li", {}, html("div", { class: "branch" }, toggle, entry(place)), inner);
  }
  return nested(rows).map(item);
}
