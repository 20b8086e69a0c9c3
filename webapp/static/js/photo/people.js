// Who is in the photo: each person and animal with a box, to name, and the names that have no box.

import { ask } from "../dialog.js";
import { html, icon, iconButton } from "../dom.js";
import { nameField } from "../people/name-field.js";
import { personUrl, portrait } from "../people/portrait.js";
import { standsFor } from "./spotlight.js";

const MOST_UNNAMED = 7;

const isAnimate = ({ memberships }) => memberships.some(({ name }) => name === "Person" || name === "Animal");
const centre = ({ box }) => (box ? box[0] + box[2] / 2 : 1);
const area = ({ box }) => box[2] * box[3];

export function askForName(photo, thing, correct) {
  const input = nameField("Name", { name: "name", value: thing.name });
  const choice = (label, run) => html("button", { type: "button", class: "chip plain", onclick: () => (dialog.close(), run()) }, label);
  const choices = thing.name
    ? [choice(`This is not ${thing.name}`, () => correct.saveNow("reject-name", { thing: thing.id, name: thing.name }))]
    : withoutBox(photo).map((name) => choice(name, () => correct.saveNow("set-name", { thing: thing.id, name })));
  const dialog = ask({
    title: thing.name ? "Who is this?" : `Name the ${thing.numbered}`, action: "Save",
    body: [html("div", { class: "naming" }, thing.box && portrait({ ...photo, box: thing.box }), input), choices.length > 0 && html("div", { class: "row" }, choices)],
    submit: ({ name }) => correct.save("set-name", { thing: thing.id, name }),
  });
  input.querySelector("input").select();
}

export function addPerson(correct) {
  const hint = "Searches then find this photo by that name. Name their box too, to search for what they do.";
  ask({ title: "Add a name", action: "Add", body: nameField("Name", { name: "name" }, { hint }), submit: (fields) => correct.save("add-person", fields) });
}

const withoutBox = ({ people, things }) => people.filter((name) => !things.some((thing) => thing.name === name));

/** Null where the photo shows nobody. */
export function peopleList(photo, correct) {
  const boxed = photo.things.filter(({ box }) => box);
  const unnamed = boxed.filter((thing) => !thing.name && isAnimate(thing)).sort((a, b) => area(b) - area(a)).slice(0, MOST_UNNAMED);
  const shown = photo.things.filter((thing) => thing.name || unnamed.includes(thing)).sort((a, b) => centre(a) - centre(b));
  const card = (thing) => html("li", standsFor(thing.fact),
    html("button", { type: "button", "aria-label": thing.name ? `Correct the name ${thing.name}` : `Name the ${thing.numbered}`, onclick: () => askForName(photo, thing, correct) },
      portrait({ ...photo, box: thing.box }), !thing.name && html("span", { class: "faint" }, icon("plus"), "Name")),
    thing.name && html("a", { href: personUrl(thing.name), title: `${thing.name}: photos and suggestions` }, thing.name));
  const chip = (name) => html("span", { class: "chip plain" }, html("a", { href: personUrl(name) }, name),
    iconButton("close", `Remove the name ${name}`, () => correct.saveNow("remove-person", { name })));
  const others = withoutBox(photo);
  if (!shown.length && !others.length) return null;
  return [
    shown.length > 0 && html("ul", { class: "in-photo" }, shown.map(card)),
    others.length > 0 && html("div", { class: "row unplaced" }, html("span", { class: "faint" }, "With no box"), others.map(chip)),
  ];
}
