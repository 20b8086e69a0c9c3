// The console's place in the browser's history. An entry holds a query, whether it was answered, and what has been
// typed over it since, so that Back loses no text and starts no query that was cancelled.

import { url } from "../api.js";

const LONGEST_ADDRESS = 8000;
const LATEST_DRAFT = "console draft";

const draftKey = () => `${LATEST_DRAFT} ${history.state.id}`;
const newEntry = (query) => ({ id: Math.random().toString(36).slice(2), query, answered: false });

/** The entry that is showing, as `{query, answered, draft}`. `draft` is null if nothing was typed over the query. */
export const currentEntry = () => ({ ...history.state, draft: sessionStorage.getItem(draftKey()) });

/** Makes the entry of a page that is newly opened. */
export function beginEntry(query) {
  history.replaceState(newEntry(query), "");
}

/** The text last typed in this tab, if it was never run. */
export const latestDraft = () => sessionStorage.getItem(LATEST_DRAFT);

export function keepDraft(text) {
  for (const key of [draftKey(), LATEST_DRAFT]) {
    if (text === history.state.query) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, text);
  }
}

/** Gives a query that is about to run its entry. Another text that was being written stays one Back away. */
export function enter(query) {
  for (const key of [draftKey(), LATEST_DRAFT]) if (sessionStorage.getItem(key) === query) sessionStorage.removeItem(key);
  if (history.state.query === query && currentEntry().draft === null) return markAnswered(false);
  const address = url("/console", { query });
  history.pushState(newEntry(query), "", address.length < LONGEST_ADDRESS ? address : "/console");
}

export function markAnswered(answered) {
  history.replaceState({ ...history.state, answered }, "");
}
