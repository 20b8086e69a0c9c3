// The relations that await an answer, fetched a few photos ahead so that the next one is there at once.

import { previewUrl, send, thumbnailUrl } from "../api.js";
import { html } from "../dom.js";

const AHEAD = 3;

export class Queue {
  #fetched = new Map();

  /** `photos` are the ids of the matches when the review began. Rejecting changes the matches, but not this list. */
  constructor(tree, photos) {
    Object.assign(this, { tree, photos });
  }

  /** The first relation at or after a place, with its own place. Null past the last. */
  async from({ photo, relation }) {
    for (; photo < this.photos.length; photo++, relation = 0) {
      const relations = this.#relationsOf(photo);
      for (let next = photo + 1; next <= photo + AHEAD && next < this.photos.length; next++) this.#relationsOf(next).catch(() => {});
      const found = (await relations)[relation];
      if (found) return { ...found, place: { photo, relation } };
    }
    return null;
  }

  #relationsOf(at) {
    if (!this.#fetched.has(at)) this.#fetched.set(at, this.#fetch(at));
    return this.#fetched.get(at);
  }

  async #fetch(at) {
    const id = this.photos[at];
    try {
      const { relations } = await send("POST", `/api/photos/${id}/review`, this.tree);
      if (relations.length) for (const src of [thumbnailUrl, previewUrl].map((address) => address(id, relations[0].frame))) html("img", { src });
      return relations;
    } catch (error) {
      if (error.status === 404) return []; // It was pruned meanwhile.
      this.#fetched.delete(at);
      throw error;
    }
  }
}
