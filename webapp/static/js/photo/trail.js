// The way back from the photo page. Each history entry knows how many steps back the list is that led here,
// so Esc returns to that list, at its place, however many similar photos were opened on the way.

import { searchUrl } from "../api.js";

const parameters = new URLSearchParams(location.search);
export const search = { q: parameters.get("q") ?? "", sort: parameters.get("sort") ?? "" };
export const results = searchUrl(search.q, search.sort);

function cameFromList() {
  const from = document.referrer && new URL(document.referrer);
  if (!from || from.origin !== location.origin || history.length < 2) return false;
  if (from.pathname === "/") return searchUrl(from.searchParams.get("q")?.trim(), from.searchParams.get("sort")) === results;
  return ["/console", "/ontology"].includes(from.pathname);
}

if (!history.state) history.replaceState({ stepsBack: cameFromList() ? 1 : 0 }, "");

/** For the next or previous result, which Back passes over. */
export function stepTo(address) {
  history.replaceState(history.state, "", address);
}

/** For a similar photo, from which Back returns to this one. */
export function branchTo(address) {
  const { stepsBack } = history.state;
  history.pushState({ stepsBack: stepsBack && stepsBack + 1 }, "", address);
}

export function leave() {
  const { stepsBack } = history.state;
  if (stepsBack && stepsBack < history.length) history.go(-stepsBack);
  else location.assign(results);
}
