// The People page: everybody, or with ?name= one individual and the suggestions for them.

import { watching } from "../activity.js";
import { get, newestOnly, searchUrl, wasCancelled } from "../api.js";
import { byId, fill, html, icon } from "../dom.js";
import { counted, number } from "../format.js";
import { PersonEdits } from "./edits.js";
import { personUrl, portrait } from "./portrait.js";
import { clearSelection, suggestionList } from "./suggestions.js";

const FEW_PEOPLE = 18;
const RECENT_EDITS = 20;

const page = byId("people");
const freshSignal = newestOnly();
const edits = new PersonEdits(show);
const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const finder = html("input", { type: "search", class: "push", placeholder: "Find a name", "aria-label": "Find a name", oninput: narrow });
const action = (label, onclick) => html("button", { type: "button", class: "button", onclick }, label);
const fold = (summary, content) => html("details", { "data-fold": summary.split(" (")[0] }, html("summary", {}, summary), content);
let drawn;

function narrow() {
  for (const card of page.querySelectorAll("[data-names]")) card.hidden = !card.dataset.names.includes(plain(finder.value.trim()));
}

function cards(people) {
  return html("ul", { class: "people" }, people.map((one) => html("li", { "data-names": plain([one.name, ...one.other_names].join("\n")) },
    html("a", { href: personUrl(one.name) }, portrait(one.portrait), html("strong", {}, one.name), html("span", { class: "count" }, counted(one.count, "photo"))))));
}

function everybody({ people }, { edits: made }) {
  if (!people.length) {
    return html("div", { class: "blank" }, html("h1", {}, "Nobody has a name yet"),
      html("p", {}, "Open a photo and name a person or a pet in it. Triptych then suggests others that look like them. Faces that you have named in another app appear here when their files are ingested."),
      html("a", { class: "button", href: searchUrl("a person or a pet") }, "Photos of people and pets"));
  }
  const hidden = people.filter((one) => one.hidden);
  const line = (edit) => html("li", { class: "row" }, html("span", {}, edit.sentence),
    html("button", { type: "button", class: "button quiet small", "aria-label": `Undo: ${edit.sentence}`, onclick: () => edits.undo(edit) }, "Undo"));
  return [
    html("div", { class: "row" }, html("h1", {}, "People and pets"), people.length > FEW_PEOPLE && finder),
    cards(people.filter((one) => !one.hidden)),
    hidden.length > 0 && fold(`Hidden (${number(hidden.length)})`, cards(hidden)),
    made.length > 0 && fold("Your changes", html("ul", {}, made.slice(-RECENT_EDITS).toReversed().map(line))),
  ];
}

function individual({ person, suggestions }) {
  document.title = `${person.name} · Triptych`;
  return [
    html("a", { class: "button quiet back", href: "/people" }, icon("back"), "People"),
    html("header", { class: "person" }, portrait(person.portrait),
      html("div", {}, html("h1", {}, person.name, " ", person.hidden && html("span", { class: "badge" }, "hidden")),
        person.other_names.length > 0 && html("p", { class: "soft" }, `Also called ${person.other_names.join(", ")}`)),
      html("div", { class: "row" },
        html("a", { class: "button primary", href: searchUrl(person.query) }, icon("photos"), counted(person.count, "photo")),
        action("Rename", () => edits.rename(person)), action("Other names", () => edits.otherNames(person)),
        action("Merge", () => edits.merge(person)), action(person.hidden ? "Unhide" : "Hide", () => edits.toggleHidden(person)))),
    suggestionList(person, suggestions, edits),
  ];
}

/** Keeps the open folds open, and the keyboard on the button of the same name. */
function redraw(content) {
  const open = [...page.querySelectorAll("details[open]")].map(({ dataset }) => dataset.fold);
  const used = page.contains(document.activeElement) && document.activeElement;
  fill(page, content);
  for (const details of page.querySelectorAll("details")) details.open = open.includes(details.dataset.fold);
  const same = (other) => other === used || (other.ariaLabel ?? other.textContent) === (used.ariaLabel ?? used.textContent);
  if (used) ([...page.querySelectorAll("button, input, a")].find(same) ?? page.querySelector(".suggested button"))?.focus({ preventScroll: true });
  narrow();
}

/** After a rename or a merge, the address follows the individual to their new `name`. */
async function show(name = undefined) {
  const current = new URLSearchParams(location.search).get("name");
  const wanted = current && (name ?? current);
  if (wanted !== current) {
    history.replaceState(null, "", personUrl(wanted));
    clearSelection();
  }
  const signal = freshSignal();
  try {
    const answers = await Promise.all(wanted ? [get("/api/people/suggestions", { name: wanted }, signal)] : ["/api/people", "/api/people/edits"].map((path) => get(path, {}, signal)));
    const state = JSON.stringify(answers);
    if (state !== drawn) redraw(wanted ? individual(...answers) : everybody(...answers));
    drawn = state;
  } catch (error) {
    if (wasCancelled(error)) return;
    drawn = null;
    fill(page, html("p", { class: "notice", role: "alert" }, error.message, " ", html("a", { class: "link", href: "/people" }, "See everybody")));
  }
}

document.addEventListener("librarychange", () => show());
watching.then(() => show());
