// Renaming, merging and hiding somebody, and giving them other names. Each is saved at once and can be undone.

import { send } from "../api.js";
import { ask, field } from "../dialog.js";
import { html } from "../dom.js";
import { outcome, toast } from "../toast.js";
import { nameField } from "./name-field.js";

/** `show(name)` draws the page again, for the individual of that name if it is about one. */
export class PersonEdits {
  constructor(show) {
    this.show = show;
  }

  async save(action, name, fields, sentence = undefined) {
    const edit = await send("POST", `/api/people/${action}`, { name, ...fields });
    await this.show(edit.name ?? name);
    toast(outcome(edit, sentence ?? edit.sentence), { label: "Undo", run: () => this.undo(edit, name) });
  }

  async undo({ id }, name = undefined) {
    try {
      const undone = await send("DELETE", `/api/corrections/${id}`);
      await this.show(name);
      toast(outcome(undone, "Undone."));
    } catch (error) {
      toast(error.message);
    }
  }

  rename({ name }) {
    const input = html("input", { name: "new", value: name, required: true, maxlength: 200, spellcheck: "false" });
    ask({
      title: `Rename ${name}`, action: "Rename",
      body: field("Name", input, "Your files are not changed. Photos that you add later get the new name too."),
      submit: (fields) => fields.new.trim() === name || this.save("rename", name, fields),
    });
    input.select();
  }

  merge({ name }) {
    ask({
      title: `Merge ${name}`, action: "Merge",
      body: nameField("They are the same as", { name: "into" }, { hint: "That name is the one that is kept.", offered: (other) => other.name !== name }),
      submit: (fields) => this.save("merge", name, fields),
    });
  }

  otherNames({ name, other_names: others }) {
    const input = html("textarea", { name: "others", rows: 3, placeholder: "grandma" }, others.join("\n"));
    ask({
      title: `Other names for ${name}`, action: "Save",
      body: field("Also called", input, "One on each line. A search for any of them finds the same photos."),
      submit: (fields) => this.save("other-names", name, { other_names: fields.others.split("\n").filter((line) => line.trim()) }),
    });
  }

  toggleHidden({ name, hidden }) {
    this.save("hide", name, { hidden: !hidden }).catch((error) => toast(error.message));
  }
}
