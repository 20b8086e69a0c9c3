// Every way to correct a photo. Each is saved at once and can be undone.

import { send } from "../api.js";
import { dateField, filledIn } from "../correction-fields.js";
import { ask, field } from "../dialog.js";
import { fill, html } from "../dom.js";
import { termField } from "../term-field.js";
import { toast } from "../toast.js";
import { sketch } from "./sketch.js";
import { standsFor } from "./spotlight.js";

export class Corrections {
  constructor(photo, onChange) {
    Object.assign(this, { photo, onChange });
  }

  async save(action, fields) {
    const correction = await send("POST", `/api/photos/${this.photo.id}/corrections`, { action, frame: this.photo.frame ?? undefined, ...fields });
    await this.onChange();
    const delay = correction.applied ? "" : " It is saved, and will show in a moment.";
    toast(correction.sentence + delay, { label: "Undo", run: () => this.undo(correction) });
  }

  saveNow(action, fields) {
    return this.save(action, fields).catch((error) => toast(error.message));
  }

  async undo({ id }) {
    try {
      await send("DELETE", `/api/corrections/${id}`);
      await this.onChange();
      toast("Undone.");
    } catch (error) {
      toast(error.message);
    }
  }

  rejectThing(thing) {
    this.saveNow("reject-thing", { thing: thing.id });
  }

  rejectClass(thing, { name }) {
    this.saveNow("reject-class", { thing: thing.id, kind: name });
  }

  rejectRelation({ subject_id: subject, name, object_id: object }) {
    this.saveNow("reject-relation", { subject, predicate: name, object });
  }

  /** With no `thing`, it is a kind of the photo itself. */
  rejectAttribute(thing, { name }) {
    this.saveNow("reject-attribute", { thing: thing?.id, attribute: name });
  }

  rejectText({ text }) {
    this.saveNow("reject-text", { text });
  }

  addAttribute(thing) {
    const input = { name: "attribute", placeholder: thing ? "red" : "blurry" };
    ask({
      title: thing ? `Describe the ${thing.numbered}` : "Add a kind of photo", action: "Add",
      body: termField(thing ? "Its colour, or what it is doing" : "This photo is", "attributes", input, ({ group }) => (group === "photoKind") === !thing),
      submit: ({ attribute }) => this.save("add-attribute", { thing: thing?.id, attribute }),
    });
  }

  addThing() {
    let box = null;
    const hint = html("p", { class: "faint" }, "Drag a box around it if you like, so that searches know where it is.");
    ask({
      title: "Add a thing", action: "Add",
      body: [termField("What is it?", "classes", { name: "kind", placeholder: "dog" }), sketch(this.photo, (drawn) => (box = drawn)), hint],
      submit: ({ kind }) => this.save("add-thing", { kind, box }),
    });
  }

  addClass(thing) {
    ask({
      title: `Say more of the ${thing.numbered}`, action: "Add",
      body: [termField("It is a", "classes", { name: "kind" }), html("p", { class: "faint" }, "What cannot also be true is withdrawn: a woman is no longer a man.")],
      submit: ({ kind }) => this.save("add-class", { thing: thing.id, kind }),
    });
  }

  addRelation() {
    const choice = (name, chosen) =>
      html("select", { name }, this.photo.things.map((thing, at) => html("option", { value: thing.id, selected: at === chosen, ...standsFor(thing.fact) }, thing.shown)));
    ask({
      title: "Add a relation", action: "Add",
      body: [
        field("Who or what", choice("subject", 0)),
        termField("Does what", "relations", { name: "predicate", placeholder: "holds" }),
        field("To whom or what", choice("object", 1)),
      ],
      submit: (fields) => this.save("add-relation", fields),
    });
  }

  setCaption() {
    ask({
      title: "Correct the caption", action: "Save",
      body: field("Caption", html("textarea", { name: "caption", rows: 3, required: true }, this.photo.caption)),
      submit: (fields) => this.save("set-caption", fields),
    });
  }

  setDate() {
    ask({ title: "Correct the date", action: "Save", body: dateField(this.photo.taken), submit: (values) => this.save("set-date", filledIn(values)) });
  }

  setPlace() {
    const { latitude, longitude, places } = this.photo;
    // The last of several names is the continent, which an address leaves out.
    const now = latitude == null ? places.slice(0, Math.max(places.length - 1, 1)).join(", ") : `${latitude.toFixed(6)}, ${longitude.toFixed(6)}`;
    const question = html("div");
    const input = html("input", { name: "place", value: now, placeholder: "Paris, France", oninput: () => fill(question) });
    ask({
      title: "Correct the place", action: "Save",
      body: [field("Place", input, "A town, a country, a place of your own, or a position such as 48.858, 2.294. Empty means unknown."), question],
      submit: async ({ place, position }) => {
        if (place.trim() === now) return;
        try {
          await this.save("set-place", { place: place.trim() || null, position: position ?? "ask" });
        } catch (error) {
          if (error.status === 409) fill(question, positionChoice(now)).querySelector("input").focus();
          throw error;
        }
      },
    });
  }
}

function positionChoice(position) {
  const choice = (value, label) => html("label", { class: "row" }, html("input", { type: "radio", name: "position", value, required: true }), label);
  return html("div", { class: "stack", role: "radiogroup", "aria-label": "The position" },
    choice("drop", `Drop the position ${position}`), choice("keep", "Keep the position, and change only the name"));
}
