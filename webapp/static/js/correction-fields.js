// The form fields that the photo page and the Edit dialog share.

import { field } from "./dialog.js";
import { html } from "./dom.js";

export const textField = (label, name, hint, attributes = {}) => field(label, html("input", { name, ...attributes }), hint);

export const keywordField = () => textField("Keyword", "keyword", "To file one under another, write Family|Smith.", { required: true });

export const titleField = (value) => textField("Title", "title", "Empty removes it.", { value });

export const descriptionField = (value) => field("Description", html("textarea", { name: "description", rows: 4 }, value), "Empty removes it.");

export function dateField(taken) {
  const hint = "As much as you know: 1920s, c. 1925, 1920 to 1935, May 1925 or 1987-06-21 14:30. Empty means unknown.";
  return textField("Date", "taken", hint, { value: taken?.replace("T", " "), placeholder: "c. 1925" });
}

/** A form's values as a correction takes them, with null for what was left empty. */
export const filledIn = (values) => Object.fromEntries(Object.entries(values).map(([name, value]) => [name, value.trim() || null]));
