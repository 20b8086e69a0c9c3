// What is known of a photo, section by section.

import { searchUrl } from "../api.js";
import { html, icon, iconButton } from "../dom.js";
import { bytes, capitalised, counted, date, number } from "../format.js";
import { askForPlace } from "../rules/place-form.js";
import { toast } from "../toast.js";
import { addKeyword, CATALOGUE_FIELDS, catalogueLines } from "./catalogue.js";
import { explain, factLine, why } from "./fact.js";
import { sceneGraph } from "./graph.js";
import { addPerson, askForName, peopleList } from "./people.js";
import { textList } from "./text.js";

export function section(title, content, ...actions) {
  return html("section", { "aria-label": title }, html("header", {}, html("h2", { class: "eyebrow" }, title), actions), content);
}

const addButton = (label, onclick) => html("button", { type: "button", class: "button quiet small", onclick }, icon("plus"), label);
const fold = (summary, lines) => lines.length > 0 && html("details", {}, html("summary", {}, summary), lines);
const searchLink = (kind, value) => html("a", { href: searchUrl(`${kind}:"${value.replaceAll('"', " ")}"`) }, value);

/** The user's own words come first. Ours say that they are generated. */
function heading(photo, correct) {
  const [first, ...rest] = [...new Set([photo.title, photo.description].filter(Boolean)), capitalised(photo.caption)];
  const { button, panel } = why(photo, "caption", "The caption");
  const mark = photo.caption_corrected ? html("span", { class: "badge yours" }, "Your caption") : html("span", { class: "badge" }, "Generated caption");
  return html("section", { class: "fact", "aria-label": "Caption" },
    photo.missing && html("p", { class: "notice" }, "The file is not where it was, so this is its thumbnail. Plug its drive in, or ingest the folder it moved to."),
    html("h1", {}, first),
    rest.map((text) => html("p", { class: "soft" }, text)),
    html("div", { class: "fact-line" }, html("span", { class: "caption-mark" }, mark), button, iconButton("edit", "Correct the caption", () => correct.setCaption())),
    panel);
}

function match({ match: matches, conditions }) {
  const chip = ({ label, met }) =>
    html("span", { class: met ? "chip met" : "chip unmet" }, icon(met ? "tick" : "close"), html("span", { class: "unseen" }, met ? "Holds: " : "Not found: "), label);
  return conditions.length > 0 && section(matches ? "Why it matches" : "A look-alike, not a match", html("div", { class: "row" }, conditions.map(chip)));
}

function relations(photo, things, correct) {
  const line = (relation) => {
    const [subject, object] = [relation.subject_id, relation.object_id].map((id) => things.get(id).name ?? things.get(id).numbered);
    return factLine(photo, relation, {
      text: [subject, " ", html("em", {}, relation.predicate), " ", object],
      related: [relation.subject_id, relation.object_id],
      action: iconButton("close", `Reject ${subject} ${relation.predicate} ${object}`, () => correct.rejectRelation(relation)),
    });
  };
  const rejected = photo.rejected_relations.map(({ subject, predicate, object, reason }) =>
    html("p", { class: "path" }, html("s", {}, `${subject} ${predicate} ${object}`), ` ${reason}`));
  const content = html("div", {},
    photo.relations.length ? photo.relations.map(line) : html("p", { class: "faint" }, "None found."),
    fold(`${number(photo.inferred_relations.length)} more by inference`, photo.inferred_relations.map(line)),
    fold(`${number(rejected.length)} ruled out by the ontology`, rejected));
  return section("Relations", content, photo.things.length > 1 && addButton("Add a relation", () => correct.addRelation()));
}

/** A thing's colours and doings or, with no `thing`, the kinds of the photo. */
function attributeLines(photo, thing, correct) {
  return (thing ?? photo).attributes.map((attribute, at) => factLine(photo, attribute, {
    name: thing ? null : at ? "" : "Kind", text: attribute.label, related: thing ? [thing.fact] : [],
    action: iconButton("close", `The ${thing?.numbered ?? "photo"} is not ${attribute.label}`, () => correct.rejectAttribute(thing, attribute)),
  }));
}

function thingList(photo, correct) {
  const classes = (thing) => html("div", { class: "classes" },
    thing.naming && factLine(photo, thing.naming, { text: `Named ${thing.name}`, related: [thing.fact] }),
    attributeLines(photo, thing, correct),
    thing.memberships.slice(1).map((kind) => factLine(photo, kind, {
      text: kind.label, related: [thing.fact],
      action: iconButton("close", `The ${thing.numbered} is no ${kind.label}`, () => correct.rejectClass(thing, kind)),
    })),
    addButton("Say more of it", () => correct.addClass(thing)),
    addButton("Add a colour or doing", () => correct.addAttribute(thing)),
    !thing.name && addButton("Name it", () => askForName(photo, thing, correct)));
  const lines = photo.things.map((thing) => factLine(photo, thing, {
    text: thing.shown, note: [...(thing.name ? [thing] : []), ...thing.attributes].map(({ label }) => label).join(", "), beneath: () => classes(thing),
    action: iconButton("close", `Reject ${thing.numbered}`, () => correct.rejectThing(thing)),
  }));
  return section("Things", html("div", {}, lines.length ? lines : html("p", { class: "faint" }, "None found.")), addButton("Add a thing", () => correct.addThing()));
}

function timeAndPlace(photo, correct) {
  const factsOf = (field) => photo.facts.filter((fact) => fact.field === field);
  const line = (name, field, text, action) => factLine(photo, factsOf(field)[0] ?? {}, { name, text, action });
  const unknown = () => html("span", { class: "faint" }, "Unknown");
  const derived = { season: "Season", time_of_day: "Time of day", day_of_week: "Day", day_type: "Kind of day" };
  const places = factsOf("place").sort((a, b) => photo.places.indexOf(a.value) - photo.places.indexOf(b.value));
  const placeLine = factLine(photo, places[0] ?? {}, {
    name: "Place",
    text: photo.places.length ? photo.places.map((place, at) => [at > 0 && ", ", searchLink("place", place)]) : unknown(),
    action: iconButton("edit", "Correct the place", () => correct.setPlace()),
    beneath: () => places.length > 1 && html("div", { class: "classes" }, places.slice(1).map((place) => factLine(photo, place, { text: place.value }))),
  });
  const nameSpot = () => askForPlace(photo, (message) => correct.onChange().then(() => toast(message)));
  return section("Time and place", html("div", {},
    line("Date", "taken", photo.taken ? date(photo.taken) : unknown(), iconButton("edit", "Correct the date", () => correct.setDate())),
    Object.entries(derived).map(([field, name]) => photo[field] && line(name, field, capitalised(photo[field]))),
    placeLine,
    photo.latitude != null && line("Position", "latitude", `${photo.latitude.toFixed(5)}, ${photo.longitude.toFixed(5)}`, iconButton("plus", "Name this spot", nameSpot))));
}

function details(photo, correct) {
  const searchable = { tags: "keyword", people: "person", creators: "creator", camera: "camera" };
  const shownElsewhere = [...CATALOGUE_FIELDS, "caption", "taken", "latitude", "longitude", "place", "season", "time_of_day", "day_of_week", "day_type"];
  const lines = photo.facts.filter(({ field }) => !shownElsewhere.includes(field)).map((fact, at, all) =>
    factLine(photo, fact, {
      name: all[at - 1]?.property === fact.property ? "" : capitalised(fact.property.replace("named ", "")),
      text: fact.field in searchable ? searchLink(searchable[fact.field], fact.value) : fact.value,
    }));
  const size = factLine(photo, {}, { name: "Size", text: `${number(photo.width)} × ${number(photo.height)} pixels` });
  const files = photo.files.map((file) =>
    html("p", { class: "path" }, file.path, " ", html("span", { class: "badge" }, file.missing ? "missing" : bytes(file.size))));
  return section("Details", [html("div", {}, lines, attributeLines(photo, null, correct), size), files], addButton("Add a kind", () => correct.addAttribute(null)));
}

function history(photo, correct) {
  const line = (correction) => html("div", { class: "fact-line" },
    html("span", { class: "fact-text" }, correction.sentence,
      !correction.applied && html("span", { class: "badge" }, correction.unapplied ? "not applied" : "waiting"),
      correction.unapplied && html("span", { class: "faint" }, ` ${correction.unapplied}`)),
    html("button", { type: "button", class: "button quiet small", "aria-label": `Undo: ${correction.sentence}`, onclick: () => correct.undo(correction) }, "Undo"),
    correction.batch !== correction.id && html("button", {
      type: "button", class: "button quiet small", title: "Undo it on every photo that was corrected with this one", onclick: () => correct.undo({ id: correction.batch }),
    }, "Undo batch"));
  return photo.corrections.length > 0 && section("Your corrections", html("div", {}, photo.corrections.toReversed().map(line)));
}

export function panel(photo, things, evidence, correct) {
  const summary = html("span", { class: "count" }, `${counted(photo.things.length, "thing")}, ${counted(photo.relations.length, "relation")}`);
  const people = peopleList(photo, correct);
  return [
    heading(photo, correct),
    evidence && match(evidence),
    people && section("People and pets", people, addButton("Add a name", () => addPerson(correct))),
    photo.text_lines.length > 0 && section("Text", ...textList(photo, correct)),
    photo.things.length > 0 && section("Scene graph", sceneGraph(photo, things, explain), summary),
    timeAndPlace(photo, correct),
    section("Catalogue", catalogueLines(photo, correct), addButton("Add a keyword", () => addKeyword(correct)), !people && addButton("Add a name", () => addPerson(correct))),
    relations(photo, things, correct),
    thingList(photo, correct),
    details(photo, correct),
    history(photo, correct),
  ];
}
