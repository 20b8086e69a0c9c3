// The albums page: a cover for each album and saved search, which opens it as a search.

import { watching } from "../activity.js";
import { get, searchUrl } from "../api.js";
import { byId, fill, html, icon, iconButton } from "../dom.js";
import { counted, number } from "../format.js";
import { coverOf, deleteAlbum, editAlbum } from "./dialogs.js";

const ICONS = { favourites: "heart", duplicates: "stack", hidden: "hide" };
let drawn;

function card(album) {
  const face = [coverOf(album, album.search ? "search" : "albums"), html("strong", {}, album.name)];
  if (!album.problem) return html("a", { class: "album", href: searchUrl(album.query), title: album.search ?? album.name }, face, html("span", { class: "count" }, counted(album.count, "photo")));
  // It cannot be opened, so it is mended here.
  return html("div", { class: "album" }, face, html("small", { class: "soft" }, album.problem),
    html("div", { class: "row" }, iconButton("edit", `Edit ${album.name}`, () => editAlbum(album, show)), iconButton("close", `Delete ${album.name}`, () => deleteAlbum(album, show))));
}

function shortcut({ id, name, query, count }) {
  return html("a", { class: "button", href: searchUrl(query) }, icon(ICONS[id]), name, html("span", { class: "count" }, number(count)));
}

async function show() {
  try {
    const found = await get("/api/albums");
    byId("problem").textContent = "";
    if (drawn === JSON.stringify(found)) return;
    drawn = JSON.stringify(found);
    const [plain, saved] = [false, true].map((wanted) => found.albums.filter(({ search }) => Boolean(search) === wanted));
    fill(byId("built-in"), found.built_in.map(shortcut));
    fill(byId("albums"), plain.map(card));
    fill(byId("saved"), saved.map(card)).parentElement.hidden = !saved.length;
    byId("no-albums").hidden = plain.length > 0;
  } catch (error) {
    byId("problem").textContent = error.message;
  }
}

document.addEventListener("librarychange", show);
window.addEventListener("pageshow", (event) => event.persisted && show());
watching.then(show);
