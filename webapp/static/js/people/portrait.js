// A square cut of a photo's thumbnail. A `part` is the photo's `id`, `width`, `height` and `frame`, and a `box` in it or null.

import { thumbnailUrl, url } from "../api.js";
import { html } from "../dom.js";
import { boxStyle } from "../photo/picture.js";

const TALLEST = 1.3;
const MARGIN = 1.15;
// A thumbnail cut any closer is only a blur.
const SMALLEST_SHARE = 0.4;

export const personUrl = (name) => url("/people", { name });

const inPixels = ({ width, height, box }) => (box ?? [0, 0, 1, 1]).map((share, at) => share * (at % 2 ? height : width));

function cut(part, [left, top, side], attributes, outlined) {
  const within = (start, length) => (side > length ? (length - side) / 2 : Math.min(Math.max(start, 0), length - side));
  const placed = ([x, y, width, height]) => boxStyle([x - within(left, part.width), y - within(top, part.height), width, height].map((length) => length / side));
  return html("span", attributes,
    html("img", { src: thumbnailUrl(part.id, part.frame), alt: "", loading: "lazy", style: placed([0, 0, part.width, part.height]) }),
    outlined && html("span", { class: "outline", style: placed(inPixels(part)) }));
}

/** Round. Of somebody who stands, it shows the top. */
export function portrait(part) {
  if (!part) return html("span", { class: "portrait" });
  const [x, y, width, height] = inPixels(part);
  const side = Math.min(Math.max(width, Math.min(height, width * TALLEST)), part.width, part.height);
  return cut(part, [x + (width - side) / 2, y + Math.min(0, (height - side) / 2), side], { class: "portrait" });
}

/** The whole box, outlined, so that it is clear which of the photo's people is meant. */
export function closeUp(part) {
  const [x, y, width, height] = inPixels(part);
  const shortest = Math.min(part.width, part.height);
  const side = Math.max(Math.min(Math.max(width, height) * MARGIN, Math.max(shortest, height)), shortest * SMALLEST_SHARE);
  return cut(part, [x + (width - side) / 2, y + (height - side) / 2, side], { class: "close-up" }, true);
}
