// Teaching, editing and forgetting a class. Each `onDone` gets the name of the class to show, and a sentence.

import { get, send } from "../api.js";
import { ask, field } from "../dialog.js";
import { html } from "../dom.js";
import { termField } from "../term-field.js";
import { outcome } from "../toast.js";

const address = ({ name }) => `/api/classes/${encodeURIComponent(name)}`;
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
const withSynonyms = (fields) => ({ ...fields, synonyms: fields.synonyms.split(",").map((word) => word.trim()).filter(Boolean) });

function classFields({ label, parents, synonyms = [] }) {
  return [
    field("Name", html("input", { name: "label", value: label, placeholder: "lighthouse", required: true, autocapitalize: "none" })),
    termField("A kind of", "classes", { name: "parent", value: parents[0], placeholder: "building" }),
    field("Other words for it", html("input", { name: "synonyms", value: synonyms.join(", "), autocapitalize: "none" }), "Optional, with commas between them."),
  ];
}

export function askToTeach(suggested, onDone) {
  ask({
    title: "Teach a class", action: "Teach",
    body: [html("p", { class: "soft" }, "Triptych looks for it in the photos that it has already read."), classFields(suggested)],
    async submit(fields) {
      const answer = await send("POST", "/api/classes", withSynonyms(fields));
      await onDone(answer.name, outcome(answer, `Learnt “${answer.label}”.`));
    },
  });
}

export async function askToEdit(term, onDone) {
  const own = (await get("/api/classes")).classes.find(({ name }) => name === term.name);
  ask({
    title: `Edit “${own.label}”`, action: "Save",
    body: [classFields(own), field("Plural", html("input", { name: "plural", value: own.plural, autocapitalize: "none" }))],
    async submit(fields) {
      // What is left out stays as it is, except that the plural follows a new name.
      const changes = withSynonyms(fields);
      if (changes.plural === own.plural) delete changes.plural;
      if (changes.parent === own.parents[0]) delete changes.parent;
      const answer = await send("PUT", address(term), changes);
      await onDone(answer.name, outcome(answer, `Saved “${answer.label}”.`));
    },
  });
}

export async function askToForget(term, onDone) {
  const { kinds, files } = await get(`${address(term)}/uses`);
  ask({
    title: `Forget “${term.label}”?`, action: files.length ? "Forget anyway" : "Forget",
    body: [
      html("p", { class: "soft" }, "Its photos stay, but are no longer found by this word."),
      kinds.length > 0 && html("p", { class: "soft" }, `You taught ${listed(kinds)} under it. That moves up to “${term.parents[0].label}”.`),
      files.length > 0 && html("p", { class: "notice" }, `It is used in ${listed(files)}, where it will no longer match anything.`),
    ],
    submit: async () => onDone(null, outcome(await send("DELETE", `${address(term)}?force=${files.length > 0}`), `Forgot “${term.label}”.`)),
  });
}
