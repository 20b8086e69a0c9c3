// Favourites, hiding and stacks in the grid: the badges on a tile, and the actions on a selection.

import { send } from "../api.js";
import { html, icon } from "../dom.js";
import { counted } from "../format.js";
import { toast } from "../toast.js";
import { collectionsIn, grid, onResults, onTile, refresh, searchFor, shown } from "./results.js";
import { addAction } from "./selection-bar.js";

const favourites = new Set();
const searching = (...kinds) => (found) => collectionsIn(found).some(({ kind }) => kinds.includes(kind));
const openStack = (tile) => searchFor(`stack:${tile.dataset.id}`);

/** `said` gets the count in words. */
async function mark(name, on, { body, done }, said) {
  const { photos, ids } = await send("POST", `/api/marks/${name}`, { ...body, on });
  // Some may have been favourites before, and undoing must not take that from them.
  const changed = name === "favourite" && on ? body.photos?.filter((id) => !favourites.has(id)) : ids;
  const undo = () => send("POST", `/api/marks/${name}`, { photos: changed, on: !on }).then(refresh, (error) => toast(error.message));
  toast(said(counted(photos, "photo")), changed && { label: "Undo", run: undo });
  const successor = on && ["hidden", "unstacked"].includes(name) && nextInStack(ids ?? []);
  await done();
  if (successor) searchFor(`stack:${successor.id}`);
}

/** An open stack goes by one of its photos. If that one is among those that leave, another must stand for it. */
function nextInStack(leaving) {
  const stack = collectionsIn(shown).find(({ kind }) => kind === "stack");
  return leaving.includes(stack?.name) && shown.results.find(({ id, match }) => match && !leaving.includes(id));
}

const favourite = (selected) => mark("favourite", true, selected, (photos) => `Added ${photos} to your favourites.`);
const unfavourite = (selected) => mark("favourite", false, selected, (photos) => `Took ${photos} out of your favourites.`);
const [inFavourites, inHidden, inStacks] = [searching("favourites"), searching("hidden"), searching("stack", "duplicates", "copies")];

onResults(() => favourites.clear());
onTile((tile, photo) => {
  if (photo.favourite) {
    favourites.add(photo.id);
    tile.append(html("span", { class: "tile-heart", role: "img", "aria-label": "Favourite" }, icon("heart")));
  }
  if (!photo.stack) return;
  const label = `Open the stack of ${photo.stack.length} (S)`;
  tile.append(html("span", { class: "tile-stack", title: label, role: "img", "aria-label": label }, html("span", {}, icon("stack"), photo.stack.length)));
});

grid.element.addEventListener("click", (event) => {
  if (!event.target.closest(".tile-stack") || grid.element.matches(".selecting")) return;
  event.preventDefault();
  event.stopPropagation();
  openStack(event.target.closest(".tile"));
}, { capture: true });
grid.element.addEventListener("keydown", ({ key, target, ctrlKey, metaKey }) => {
  if (key.toLowerCase() === "s" && !ctrlKey && !metaKey && target.querySelector(".tile-stack")) openStack(target);
});

addAction({
  label: "Favourite", icon: "heart", order: 20, key: "f", when: (found) => !inFavourites(found),
  run: (selected) => (selected.body.photos?.every((id) => favourites.has(id)) ? unfavourite : favourite)(selected),
});
addAction({ label: "Unfavourite", icon: "heart", order: 20, key: "f", when: inFavourites, run: unfavourite });
addAction({ label: "On top", icon: "stack", order: 70, when: searching("stack"), single: true, run: (selected) => mark("top", true, selected, () => "It is now on top of its stack.") });
addAction({ label: "Unstack", icon: "minus", order: 80, when: inStacks, run: (selected) => mark("unstacked", true, selected, (photos) => `${photos} no longer stacked.`) });
addAction({
  label: "Hide", icon: "hide", order: 90, key: "h", when: (found) => !inHidden(found),
  run: (selected) => mark("hidden", true, selected, (photos) => `Hid ${photos}. Hidden photos are under Albums.`),
});
addAction({ label: "Unhide", icon: "show", order: 90, key: "h", when: inHidden, run: (selected) => mark("hidden", false, selected, (photos) => `Brought back ${photos}.`) });
