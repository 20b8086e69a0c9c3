// Which photos are selected: some that were picked, or every match but some.

import { shown } from "./results.js";

/** A request has room for about 50,000 ids. */
export const MOST_PICKED = 20000;

/** The photos that a tile stands for. */
export const idsOf = (photo) => photo.stack ?? [photo.id];

class Selection extends EventTarget {
  /** Whether the user is selecting, though perhaps nothing is selected yet. */
  active = false;
  everyMatch = false;
  /** Those that are picked, in order, or with `everyMatch` those that are left out. */
  #ids = new Set();

  get count() {
    return this.everyMatch ? Math.max(0, shown.total - this.#ids.size) : this.#ids.size;
  }

  /** As a request's body names it. */
  get body() {
    if (!this.everyMatch) return { photos: [...this.#ids] };
    return { search: shown.tree, except: [...this.#ids], sort: shown.search.sort || "oldest", count: this.count };
  }

  has(photo) {
    return idsOf(photo).some((id) => (this.everyMatch ? photo.match && !this.#ids.has(id) : this.#ids.has(id)));
  }

  /** Selects photos of the grid, or unselects them. */
  set(photos, selected) {
    if (this.everyMatch && selected && photos.some((photo) => !photo.match)) throw new Error("All the matches are selected, and this is not one of them.");
    const ids = new Set(this.#ids);
    for (const id of photos.filter((photo) => photo.match || !this.everyMatch).flatMap(idsOf)) ids[selected === this.everyMatch ? "delete" : "add"](id);
    if (ids.size > MOST_PICKED) throw tooMany();
    this.state = { active: true, everyMatch: this.everyMatch, ids };
    if (!this.count) this.clear();
  }

  begin() {
    this.state = { active: true };
  }

  takeEveryMatch() {
    this.state = { active: true, everyMatch: true };
  }

  clear() {
    this.state = {};
  }

  /** As plain values, which can be stored. */
  get state() {
    return { active: this.active, everyMatch: this.everyMatch, ids: [...this.#ids] };
  }

  set state({ active = false, everyMatch = false, ids = [] }) {
    [this.active, this.everyMatch, this.#ids] = [active, everyMatch, new Set(ids)];
    this.dispatchEvent(new Event("change"));
  }
}

export const tooMany = () => new Error(`At most ${MOST_PICKED.toLocaleString("en")} photos can be picked. Narrow the search, and select all.`);

export const selection = new Selection();
