// A field for somebody's name, which offers the library's people as the user types.

import { get } from "../api.js";
import { field } from "../dialog.js";
import { html } from "../dom.js";
import { combobox, matching } from "../options.js";

const MOST = 30;

/** With `offered`, only those people can be meant, so the list opens at once and Enter takes the first. */
export function nameField(label, attributes, { hint, offered } = {}) {
  const input = html("input", { required: true, maxlength: 200, spellcheck: "false", autocapitalize: "words", ...attributes });
  const element = field(label, input, hint);
  const options = get("/api/people").then(({ people }) => people, () => []).then((people) =>
    people.filter(offered ?? (({ hidden }) => !hidden)).map(({ name, other_names: words, count }) => ({ label: name, words, count, note: words.join(", ") })));
  combobox(input, { suggest: async (text) => (text || offered ? matching(await options, text).slice(0, MOST) : []), picking: Boolean(offered) });
  return element;
}
