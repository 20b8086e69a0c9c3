// The sidebar's tree. A branch is drawn when it is opened.

import { html, icon } from "../dom.js";
import { number } from "../format.js";
import { matching } from "../options.js";
import { lineage } from "./hierarchy.js";

const HEADINGS = { class: "Things", relation: "Relations" };
const opened = new Set();

export const openDownTo = (term) => lineage(term).forEach(({ href }) => opened.add(href));

function entry(term, current) {
  return html("a", { class: term.count ? "entry" : "entry unheld", href: term.href, "aria-current": term === current && "page" },
    html("span", {}, term.label), term.count > 0 && html("span", { class: "count" }, number(term.count)));
}

function branches(terms, view, above) {
  return html("ul", {}, terms.filter((term) => view.keeps(term) && !above.includes(term)).map((term) => {
    const item = html("li");
    const toggle = term.children.some(view.keeps) && html("button", { type: "button", "aria-label": `Kinds of ${term.label}` }, icon("right"));
    const unfold = () => {
      toggle.ariaExpanded = opened.has(term.href);
      item.querySelector("ul")?.remove();
      if (opened.has(term.href)) item.append(branches(term.children, view, [...above, term]));
    };
    item.append(html("div", { class: "branch" }, toggle, entry(term, view.current)));
    if (!toggle) return item;
    toggle.addEventListener("click", () => {
      if (!opened.delete(term.href)) opened.add(term.href);
      unfold();
    });
    unfold();
    return item;
  }));
}

export function tree(hierarchies, { current, typed, heldOnly }) {
  const keeps = (term) => !heldOnly || term.count > 0;
  const sections = hierarchies.map(({ kind, root, all }) => {
    const list = typed.trim()
      ? matching(all.filter(keeps), typed).map((term) => entry(term, current))
      : [branches(root.children, { current, keeps }, [root])];
    return list.length > 0 && html("section", { class: "tree" }, html("h2", { class: "eyebrow" }, HEADINGS[kind]), list);
  });
  return sections.some(Boolean) ? sections : html("p", { class: "entry unheld" }, "No such word yet. You can teach it.");
}
