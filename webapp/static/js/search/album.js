// Albums on the search page: adding to one, saving the search, and the heading and actions of the album that is open.

import { addToAlbum, albumQuery, deleteAlbum, editAlbum, saveSearch } from "../albums/dialogs.js";
import { isCollection, send } from "../api.js";
import { ask } from "../dialog.js";
import { byId, fill, html, iconButton } from "../dom.js";
import { counted } from "../format.js";
import { toast, toastAt } from "../toast.js";
import { collectionsIn, onResults, searchFor, shown } from "./results.js";
import { addAction } from "./selection-bar.js";

const head = html("div", { class: "row album-head" });
const inAlbum = ({ album }) => Boolean(album) && !album.search;

onResults((found) => {
  const { album, search } = found;
  byId("save-search").hidden = !search.q || isCollection(found);
  // A search that says nothing of how photos look comes in its collection's own order.
  const ownOrder = inAlbum(found) ? "Album order" : collectionsIn(found).some(({ kind }) => ["stack", "duplicates"].includes(kind)) && "By stack";
  byId("sort").options[0].textContent = (found.in_own_order && ownOrder) || "Best match";
  if (!album) return head.remove();
  document.querySelector(".summary").before(fill(head,
    html("h2", { title: album.search }, album.name),
    iconButton("edit", album.search ? "Edit the saved search" : "Rename the album", () => editAlbum(album, (name) => searchFor(albumQuery(name)))),
    iconButton("bin", album.search ? "Delete the saved search" : "Delete the album", () => deleteAlbum(album, () => toastAt("/albums", `Deleted “${album.name}”.`)))));
});

function remove({ body, count, done }) {
  const { id, name } = shown.album;
  async function submit() {
    const { photos } = await send("POST", `/api/albums/${id}/remove`, body);
    toast(`Took ${counted(photos, "photo")} out of “${name}”.`);
    await done();
  }
  if (count === 1) return submit();
  ask({ title: `Take ${counted(count, "photo")} out of “${name}”?`, body: html("p", { class: "soft" }, "They stay in the library."), action: "Remove", submit });
}

async function setCover({ body, done }) {
  await send("PUT", `/api/albums/${shown.album.id}/cover`, { photo: body.photos[0] });
  toast("It is now the cover.");
  await done();
}

byId("save-search").addEventListener("click", () => saveSearch(shown.query));
addAction({ label: "Album", icon: "albums", order: 10, key: "a", run: addToAlbum });
addAction({ label: "Cover", icon: "photos", order: 60, when: ({ album }) => Boolean(album), single: true, run: setCover });
addAction({ label: "Remove", icon: "minus", order: 80, when: inAlbum, run: remove });
