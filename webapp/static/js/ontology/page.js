// The ontology browser: a tree, one term with its photos, and the user's own classes.

import { watching } from "../activity.js";
import { get, newestOnly, photoUrl, searchUrl, thumbnailUrl, url } from "../api.js";
import { byId, fill, html, isPlainClick } from "../dom.js";
import { capitalised, counted, number } from "../format.js";
import { toast } from "../toast.js";
import { askToEdit, askToForget, askToTeach } from "./class-forms.js";
import { Hierarchy } from "./hierarchy.js";
import { openDownTo, tree } from "./tree.js";

const AXIOMS = { domain: "Done by", range: "Done to", inverse_of: "Inverse of", disjoint_with: "Never also" };
const HUES = { class: "thing", relation: "relation" };
const freshSignal = newestOnly();
let hierarchies = [];

function currentTerm() {
  const parameters = new URLSearchParams(location.search);
  return hierarchies.map(({ kind, terms }) => terms.get(parameters.get(kind))).find(Boolean);
}

function chip(term) {
  return html("a", { class: term.count ? "chip" : "chip plain", "data-kind": term.count > 0 && HUES[term.kind], href: term.href },
    term.label, term.count > 0 && html("span", { class: "count" }, number(term.count)));
}

function overview() {
  const [classes, relations] = hierarchies;
  const group = (most) => (term) => html("a", { class: "card", href: term.href },
    html("h3", {}, capitalised(term.label), html("span", { class: "count" }, number(term.count))),
    html("p", {}, (term.children.length ? term.children.map(({ label }) => label) : term.words).slice(0, 6).join(", ")),
    html("div", { class: "share", style: { "--share": term.count / (most || 1), "--hue": `var(--${HUES[term.kind]})` } }));
  const groups = (title, { root }) => html("section", { class: "stack" },
    html("h2", {}, title), html("div", { class: "groups" }, root.children.slice(0, 20).map(group(root.children[0].count))));
  const own = classes.all.filter((term) => term.own);
  return [
    html("p", { class: "soft lead" },
      `Triptych knows ${number(classes.all.length)} kinds of thing and ${counted(relations.all.length, "relation")}. `,
      "A search for one finds all its kinds. The numbers count your photos."),
    own.length > 0 && html("section", { class: "stack" }, html("h2", {}, "Taught by you"), html("div", { class: "row" }, own.map(chip))),
    groups("Things", classes),
    groups("Relations", relations),
  ];
}

function foundBy(term) {
  if (term.own) return "Your ontology. A class that no rule or definition covers is recognised by its look.";
  return term.boxed ? "The detector, with a box, so that it can be counted and placed." : null;
}

function description(term) {
  const row = (name, value, attributes = {}) => value?.length > 0 && [html("dt", {}, name), html("dd", attributes, value)];
  return html("dl", {},
    row("A kind of", term.parents.map(chip), { class: "row" }),
    row("Its kinds", term.children.map(chip), { class: "row" }),
    row("Words for it", term.words.join(", ")),
    row("Found by", foundBy(term)),
    row("Direction", term.symmetric ? "It holds both ways." : null),
    Object.entries(term.axioms).map(([key, labels]) => row(AXIOMS[key], labels.join(", "))));
}

async function photosOf(term, signal) {
  if (!term.count) return html("p", { class: "faint" }, "None of your photos has this.");
  const { query: q } = await get("/api/builder", { [term.kind === "class" ? "subject" : "predicate"]: term.name }, signal);
  const { results, total } = await get("/api/search", { q, limit: 21 }, signal);
  const squares = results.filter(({ match }) => match).map((photo, at) =>
    html("a", { href: photoUrl(photo.id, { q, at, frame: photo.frame }) }, html("img", { src: thumbnailUrl(photo.id, photo.frame), alt: photo.description || photo.caption })));
  return [
    html("div", { class: "row" }, html("h2", {}, counted(total, "photo")), html("a", { class: "link push", href: searchUrl(q) }, "Show all")),
    html("div", { class: "squares" }, squares),
  ];
}

function actions(term) {
  const button = (label, kind, open) =>
    html("button", { type: "button", class: kind, onclick: () => open(term, changed).catch((error) => toast(error.message)) }, label);
  return html("div", { class: "row" }, button("Edit this class", "button", askToEdit), button("Forget this class", "button danger", askToForget));
}

function drawTree() {
  fill(byId("tree"), tree(hierarchies, { current: currentTerm(), typed: byId("find").value, heldOnly: byId("held").checked }));
}

function draw() {
  const [term, signal, photos] = [currentTerm(), freshSignal(), html("section", { class: "stack" })];
  document.title = `${term ? capitalised(term.label) : "Ontology"} · Triptych`;
  if (term) openDownTo(term);
  drawTree();
  fill(byId("heading"), html("h1", {}, term ? capitalised(term.label) : "Ontology"), term && html("code", {}, term.term));
  if (!term) return fill(byId("term"), overview());
  fill(byId("term"), description(term), photos, term.removable && actions(term));
  photosOf(term, signal).catch((error) => error.message).then((content) => fill(photos, content));
}

async function load() {
  try {
    const { classes, relations } = await get("/api/ontology");
    hierarchies = [new Hierarchy("class", classes), new Hierarchy("relation", relations)];
    fill(byId("problem"));
    draw();
  } catch (error) {
    byId("problem").textContent = error.message;
  }
}

async function changed(name, message) {
  history.pushState(null, "", url("/ontology", { class: name }));
  byId("find").value = "";
  await load();
  toast(message);
}

document.addEventListener("click", (event) => {
  const anchor = event.target.closest("a[href]");
  if (anchor?.pathname !== "/ontology" || anchor.hash || !isPlainClick(event)) return;
  event.preventDefault();
  const inTree = byId("tree").contains(anchor);
  history.pushState(null, "", anchor.href);
  draw();
  window.scrollTo(0, 0);
  const entry = byId("tree").querySelector("[aria-current]");
  if (inTree) entry?.focus();
  else entry?.scrollIntoView({ block: "nearest" });
});
byId("teach").addEventListener("click", () => {
  const term = currentTerm();
  askToTeach({ label: byId("find").value, parents: term?.kind === "class" ? [term.label] : [] }, changed);
});
for (const id of ["find", "held"]) byId(id).addEventListener("input", drawTree);
window.addEventListener("popstate", draw);
// Redrawing under the keyboard's focus would lose it, and the counts can wait.
document.addEventListener("librarychange", () => byId("tree").contains(document.activeElement) || load());
watching.then(load);
