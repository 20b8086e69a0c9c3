// The dialogs that add photos to an album, save a search, and rename or delete either.

import { get, searchUrl, send, thumbnailUrl } from "../api.js";
import { ask, field } from "../dialog.js";
import { fill, html, icon } from "../dom.js";
import { counted, number } from "../format.js";
import { toast } from "../toast.js";

const LONGEST_NAME = 200;

export const albumQuery = (name) => `album:"${name.replace(/["“”„«»]/g, " ").replace(/\s+/g, " ").trim()}"`;
export const coverOf = ({ cover }, symbol = "albums") => html("span", { class: "cover" }, cover ? html("img", { src: thumbnailUrl(cover), alt: "", loading: "lazy" }) : icon(symbol));

const nameInput = (value = "") => html("input", { name: "name", value, required: true, maxlength: LONGEST_NAME });
const opening = (name) => ({ label: "Open", run: () => location.assign(searchUrl(albumQuery(name))) });

/** `body` names `count` photos. Typing narrows the list of albums, or names a new one. */
export async function addToAlbum({ body, count, done }) {
  const albums = (await get("/api/albums", { saved: false })).albums;
  const [input, list] = [nameInput(), html("div", { class: "album-choices" })];

  function choose(album) {
    input.value = album.name;
    input.form.requestSubmit();
  }

  function narrow() {
    const typed = input.value.trim().toLowerCase();
    fill(list, albums.filter(({ name }) => name.toLowerCase().includes(typed)).map((album) =>
      html("button", { type: "button", class: "entry", onclick: () => choose(album) }, coverOf(album), html("span", {}, album.name), html("span", { class: "count" }, number(album.count)))));
  }

  input.addEventListener("input", narrow);
  narrow();
  ask({
    title: `Add ${counted(count, "photo")} to an album`,
    body: [field(albums.length ? "Find an album, or name a new one" : "Name the album", input), list],
    action: "Add",
    async submit({ name }) {
      const change = await send("POST", "/api/albums", { ...body, name });
      toast(change.photos ? `Added ${counted(change.photos, "photo")} to “${change.name}”.` : `Already in “${change.name}”.`, opening(change.name));
      done();
    },
  });
}

export function saveSearch(search) {
  const input = nameInput(search.slice(0, LONGEST_NAME).replaceAll('"', ""));
  ask({
    title: "Save this search",
    body: field("Name", input, "It is listed with your albums, and new photos that match join it."),
    action: "Save",
    async submit({ name }) {
      const change = await send("POST", "/api/saved-searches", { name, search });
      toast(`Saved as “${change.name}”.`, opening(change.name));
    },
  });
  input.select();
}

/** A saved search's sentence can be changed too. `done` gets the new name. */
export function editAlbum(album, done) {
  const sentence = album.search && field("Search", html("input", { name: "search", value: album.search, required: true, spellcheck: "false" }));
  ask({
    title: album.search ? "Edit the saved search" : "Rename the album",
    body: [field("Name", nameInput(album.name)), sentence],
    action: "Save",
    async submit({ name, search }) {
      if (search && search !== album.search) await send("POST", "/api/saved-searches", { name: album.id, search, overwrite: true });
      done((await send("PUT", `/api/albums/${album.id}/name`, { name })).name);
    },
  });
}

export function deleteAlbum(album, done) {
  ask({
    title: `Delete “${album.name}”?`,
    body: html("p", { class: "soft" }, `Its photos stay in the library. The ${album.search ? "saved search" : "album and its order"} cannot be brought back.`),
    action: "Delete",
    submit: () => send("DELETE", `/api/albums/${album.id}`).then(done),
  });
}
