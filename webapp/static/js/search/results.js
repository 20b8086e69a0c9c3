// What the search page offers to its features. Each feature is a module that features.js imports.

import { byId } from "../dom.js";
import { toast } from "../toast.js";
import { Grid } from "./grid.js";
import { tile } from "./tile.js";

const listeners = [];
const decorators = [];
let page;

/** The answer of /api/search that is drawn, with `search`: its `q` and `sort`, and `tiles`: its counts with stacks folded. Null until the first. */
export let shown = null;

export const grid = new Grid(byId("grid"), {
  tile(photo, index) {
    const element = tile(photo, index, shown.search);
    for (const decorate of decorators) decorate(element, photo);
    return element;
  },
  onError: (error) => toast(error.message),
});

/** `listener(shown)` runs for each search, and again when the library changes under it, before any tile is drawn. */
export const onResults = (listener) => listeners.push(listener);

/** `decorate(element, photo)` may add to each tile as it is made. */
export const onTile = (decorate) => decorators.push(decorate);

/** The albums, the favourites and so on that a search keeps within, as its tree has them. */
export const collectionsIn = ({ tree: { where } }) => (where?.type === "and" ? where.parts : [where]).filter((part) => part?.type === "collection");

/** Goes to another search. Back returns to this one. */
export const searchFor = (q) => page.searchFor(q);

/** Runs the search again after an edit, and stays at the same place in the grid. */
export const refresh = () => page.refresh();

/** For page.js, which does the searching. */
export function connect(actions) {
  page = actions;
}

/** For page.js. */
export function announce(found) {
  shown = found;
  for (const listener of listeners) listener(found);
}
