// The Edit action: any correction, made of the whole selection as one batch that one undo takes back.

import { get, send } from "../api.js";
import { dateField, descriptionField, filledIn, keywordField, textField, titleField } from "../correction-fields.js";
import { ask, field } from "../dialog.js";
import { fill, html } from "../dom.js";
import { counted } from "../format.js";
import { nameField } from "../people/name-field.js";
import { termField } from "../term-field.js";
import { toast } from "../toast.js";
import { refresh, shown } from "./results.js";
import { selection } from "./selection.js";
import { addAction } from "./selection-bar.js";

const RECENT = 5;

const required = (label, name, hint, placeholder) => textField(label, name, hint, { required: true, placeholder });
const name = (label) => nameField(label, { name: "name" });
const kind = (label, name, placeholder) => termField(label, "classes", { name, placeholder });
const attribute = (label, ofPhoto) => termField(label, "attributes", { name: "attribute" }, ({ group }) => (group === "photoKind") === ofPhoto);
const relation = () => [kind("Who or what", "subject", "person"), termField("Does what", "relations", { name: "predicate", placeholder: "rides" }), kind("To whom or what", "object", "horse")];
const note = (text) => html("p", { class: "faint" }, text);
const onlyOne = () => note("A photo with several that could be meant is left as it is.");

function ratingField() {
  const options = [5, 4, 3, 2, 1].map((count) => html("option", { value: count }, counted(count, "star")));
  return field("Rating", html("select", { name: "rating" }, options, html("option", { value: "" }, "No rating")));
}

/** By group: what the menu says, the correction's action, and its fields. */
const CHANGES = {
  Catalogue: [
    ["Add a keyword", "add-keyword", keywordField],
    ["Remove a keyword", "remove-keyword", () => required("Keyword", "keyword")],
    ["Set the title", "set-title", titleField],
    ["Set the description", "set-description", descriptionField],
    ["Set the rating", "set-rating", ratingField],
    ["Set the caption", "set-caption", () => required("Caption", "caption")],
  ],
  "Time and place": [
    ["Set the date", "set-date", dateField],
    ["Shift the time", "shift-time", () => required("By", "by", "Such as +2h, -1:30, +1d 12h or -1 year.", "+2h")],
    ["Set the place", "set-place", () => textField("Place", "place", "A town, a country, a place of your own, or a position. Empty means unknown.", { placeholder: "Paris, France" })],
  ],
  People: [
    ["Add a person", "add-person", () => name("Name")],
    ["Remove a person", "remove-person", () => name("Name")],
    ["Name a person or pet", "set-name", () => [kind("The one", "thing", "person"), name("Is called"), onlyOne()]],
    ["Take a name off", "reject-name", () => [kind("No", "thing", "person"), name("Is called")]],
  ],
  Things: [
    ["Add a thing", "add-thing", () => kind("Each photo shows a", "kind", "boat")],
    ["Reject a thing", "reject-thing", () => kind("There is no", "thing", "dog")],
    ["Say what a thing is", "add-class", () => [kind("Each", "thing", "dog"), kind("Is a", "kind", "cat")]],
    ["Say what a thing is not", "reject-class", () => [kind("No", "thing", "person"), kind("Is a", "kind", "child")]],
    ["Add a colour or doing", "add-attribute", () => [kind("Each", "thing", "car"), attribute("Is", false)]],
    ["Reject a colour or doing", "reject-attribute", () => [kind("No", "thing", "car"), attribute("Is", false)]],
    ["Add a relation", "add-relation", () => [relation(), onlyOne()]],
    ["Reject a relation", "reject-relation", relation],
    ["Add a kind of photo", "add-attribute", () => attribute("Each photo is", true)],
    ["Reject a kind of photo", "reject-attribute", () => attribute("No photo is", true)],
  ],
};

const changes = new Map(Object.values(CHANGES).flat().map(([label, action, fields]) => [label, { action, fields }]));
let lastChosen;

/** The selection stays for the next change, unless photos may leave the list, where they would be selected unseen. */
async function redraw({ applied }) {
  const { total } = shown;
  await refresh();
  if (!applied || shown.total !== total) selection.clear();
}

async function undo({ id }) {
  try {
    const undone = await send("DELETE", `/api/corrections/${id}`);
    await redraw(undone);
    toast(`Undone on ${counted(undone.photos, "photo")}.`);
  } catch (error) {
    toast(error.message);
  }
}

function outcome({ photos, sentence, unchanged, applied }) {
  const left = Object.values(unchanged);
  return [
    `${counted(photos, "photo")}: ${sentence}`,
    left.length > 0 && `${counted(left.length, "photo")} left unchanged. ${left[0]}`,
    !applied && "It is saved, and will show in a moment.",
  ].filter(Boolean).join(" ");
}

function positionChoice() {
  const choice = (value, label) => html("label", { class: "row" }, html("input", { type: "radio", name: "position", value, required: true }), label);
  return html("div", { class: "stack", role: "radiogroup", "aria-label": "Positions" },
    choice("", "Drop the positions that lie elsewhere"), choice("keep", "Keep them, and change only the name"));
}

function recentBatches(close) {
  const fold = html("details", { class: "recent", hidden: true });
  const line = (batch) => html("div", { class: "row" },
    html("span", { title: batch.sentence }, batch.sentence), html("span", { class: "count" }, counted(batch.photos, "photo")),
    html("button", { type: "button", class: "button quiet small", "aria-label": `Undo: ${batch.sentence}`, onclick: () => undo(batch).then(close) }, "Undo"));
  // The dialog works without the list, so a failure to fetch it is not worth a message.
  get("/api/batches", { limit: RECENT }).then(({ batches }) => {
    fill(fold, html("summary", {}, "Recent changes"), batches.map(line)).hidden = !batches.length;
  }, () => {});
  return fold;
}

function edit({ body, count }) {
  const [fields, question] = [html("div", { class: "stack", oninput: () => fill(question) }), html("div")];
  const groups = Object.entries(CHANGES).map(([group, its]) =>
    html("optgroup", { label: group }, its.map(([label]) => html("option", { selected: label === lastChosen }, label))));
  const menu = html("select", { onchange: choose }, groups);

  function choose() {
    lastChosen = menu.value;
    fill(fields, changes.get(menu.value).fields());
    question.hidden = true;
    fill(question);
  }

  async function submit(values) {
    const { action } = changes.get(menu.value);
    try {
      const batch = await send("POST", "/api/corrections", { action, ...(action === "set-place" && { position: "ask" }), ...filledIn(values), ...body });
      await redraw(batch);
      toast(outcome(batch), { label: "Undo", run: () => undo(batch) });
    } catch (error) {
      if (action !== "set-place" || error.status !== 409 || !error.message.includes("has a position")) throw error;
      fill(question, positionChoice()).hidden = false;
      question.querySelector("input").focus();
      throw new Error("Some of these photos have a position that is not in that place.");
    }
  }

  choose();
  const dialog = ask({
    title: `Edit ${counted(count, "photo")}`, action: "Apply", submit,
    body: [field("Change", menu), fields, question, recentBatches(() => dialog.close())],
  });
  fields.querySelector("input, textarea, select").focus();
}

addAction({ label: "Edit", icon: "edit", order: 30, key: "e", run: edit });
