// A field that takes one of the ontology's classes, relations or attributes, and offers them as the user types.

import { get } from "./api.js";
import { html } from "./dom.js";
import { combobox, matching } from "./options.js";

const MOST = 50;

/** `kind` is "classes", "relations" or "attributes". The server accepts any of a term's words. */
export function termField(label, kind, attributes, offered = () => true) {
  const input = html("input", { required: true, spellcheck: "false", autocapitalize: "none", ...attributes });
  const element = html("label", { class: "field" }, html("span", {}, label), input);
  const terms = get("/api/ontology").then((ontology) => ontology[kind].filter(offered).toSorted((a, b) => (b.count ?? 0) - (a.count ?? 0)), () => []);
  const suggest = async (text) => (text ? matching(await terms, text).slice(0, MOST).map(({ label: word }) => ({ label: word })) : []);
  combobox(input, { suggest, picking: true });
  return element;
}
