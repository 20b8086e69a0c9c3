// One photo in the grid.

import { photoUrl, thumbnailUrl } from "../api.js";
import { html } from "../dom.js";
import { capitalised, date } from "../format.js";

export function tile(photo, index, search) {
  const text = photo.description || capitalised(photo.caption);
  const href = photoUrl(photo.id, { ...search, at: index, frame: photo.frame });
  return html("a", { class: "tile", href, tabindex: -1, "data-id": photo.id, "data-index": index, "data-match": String(photo.match) },
    html("img", { loading: "lazy", decoding: "async", alt: text, src: thumbnailUrl(photo.id, photo.frame) }),
    html("div", { class: "tile-text", "aria-hidden": "true" }, html("span", {}, text), photo.taken && html("small", {}, date(photo.taken, "day"))));
}
