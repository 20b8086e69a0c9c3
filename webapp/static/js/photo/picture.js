// The photo with its boxes. The thumbnail shows at once, and the large picture covers it when it arrives.

import { previewUrl, thumbnailUrl } from "../api.js";
import { html } from "../dom.js";
import { standsFor } from "./spotlight.js";

const LINGER_MS = 80;
const ROOM_FOR_TAG = 0.07;

export function boxStyle([x, y, width, height]) {
  return { left: `${x * 100}%`, top: `${y * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` };
}

export function picture(photo, onload) {
  const large = !photo.missing && html("img", { alt: "", onload, onerror: () => large.remove() });
  // Holding an arrow key down must not make the server decode every photo on the way.
  if (large) setTimeout(() => large.isConnected && (large.src = previewUrl(photo.id)), LINGER_MS);
  const style = { "--ratio": photo.width / photo.height, "--widest": `max(480px, ${2 * photo.width}px)` };
  return html("div", { class: "picture", "data-id": photo.id, style },
    html("img", { src: thumbnailUrl(photo.id), alt: photo.description || photo.caption }), large, html("div", { class: "boxes" }));
}

/** Largest first, so that a small box inside a large one can be pointed at. */
export function boxes(things, onChoose) {
  const area = ({ box }) => box[2] * box[3];
  return things.filter(({ box }) => box).sort((a, b) => area(b) - area(a)).map((thing) =>
    html("button", {
      type: "button", tabindex: -1, style: boxStyle(thing.box),
      class: ["box", thing.matched && "matched", thing.box[1] > ROOM_FOR_TAG && "tag-above"].filter(Boolean).join(" "),
      onclick: () => onChoose(thing.fact), ...standsFor(thing.fact),
    }, html("span", {}, thing.shown)));
}

/** A round cut of the thumbnail around a thing's box. */
export function crop(photo, box) {
  const [x, y, width, height] = box.map((fraction, at) => fraction * (at % 2 ? photo.height : photo.width));
  const side = Math.min(Math.sqrt(width * height), photo.width, photo.height);
  const within = (start, length) => Math.min(Math.max(start, 0), length - side);
  // Of something tall, such as a person, the top says most.
  const [left, top] = [within(x + (width - side) / 2, photo.width), within(y + Math.min(0, (height - side) / 2), photo.height)];
  const style = boxStyle([-left, -top, photo.width, photo.height].map((length) => length / side));
  return html("span", { class: "crop" }, html("img", { src: thumbnailUrl(photo.id), alt: "", style }));
}
