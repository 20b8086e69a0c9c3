// What every page has: the search box, the theme, the phone's sheet and the keyboard's shortcuts.

import "./activity.js";
import { get } from "./api.js";
import { byId, shortcuts } from "./dom.js";
import { combobox } from "./options.js";
import "./picture-search.js";
import "./sheet.js";

// These leave the sentence unfinished, so choosing one does not search yet.
const OPEN_ENDED = ["absence", "count", "position"];

const search = byId("search");

combobox(search, {
  async suggest(q, signal) {
    const { completions } = q.trim() ? await get("/api/complete", { q }, signal) : { completions: [] };
    return completions.map(({ query, kind, count }) => ({ label: query, note: kind, count }));
  },
  choose({ label, note }) {
    search.value = OPEN_ENDED.includes(note) ? `${label} ` : label;
    if (OPEN_ENDED.includes(note)) search.dispatchEvent(new Event("input"));
    else search.form.requestSubmit();
  },
});

byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.dataset.theme = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
  // Switching back to the system's theme means following the system again.
  if (root.dataset.theme !== system) return localStorage.setItem("theme", root.dataset.theme);
  localStorage.removeItem("theme");
  delete root.dataset.theme;
});

// Following a skip link would add a history entry, which the pages would take for a step of their own.
for (const link of document.querySelectorAll("a.skip")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    document.querySelector(link.hash).focus();
  });
}

shortcuts({
  "/": () => {
    search.focus();
    search.select();
  },
  "?": () => byId("keys").showModal(),
});
