// The photo with its boxes. The thumbnail shows at once, and the large picture covers it when it arrives.

import { previewUrl, thumbnailUrl } from "../api.js";
import { fill, html } from "../dom.js";
import { arrangeLabels } from "./labels.js";
import { standsFor } from "./spotlight.js";

const LINGER_MS = 80;

const resizes = new ResizeObserver(([{ target }]) => arrangeLabels(target));

export function boxStyle([x, y, width, height]) {
  return { left: `${x * 100}%`, top: `${y * 100}%`, width: `${width * 100}%`, height: `${height * 100}%` };
}

export function picture(photo, onload) {
  const onerror = () => {
    large.parentElement.classList.add("failed");
    large.remove();
  };
  const large = !photo.missing && html("img", { alt: "", onload, onerror });
  // Holding an arrow key down must not make the server decode every photo on the way.
  if (large) setTimeout(() => large.isConnected && (large.src = previewUrl(photo.id, photo.frame)), LINGER_MS);
  const style = { "--ratio": photo.width / photo.height, "--widest": `max(480px, ${2 * photo.width}px)` };
  return html("div", { class: "picture", "data-id": photo.id, style },
    html("img", { src: thumbnailUrl(photo.id, photo.frame), alt: photo.description || photo.caption }), large, html("div", { class: "boxes" }));
}

/** Largest first, so that a small box inside a large one can be pointed at. */
export function drawBoxes(things, onChoose) {
  const element = document.querySelector(".boxes");
  const area = ({ box }) => box[2] * box[3];
  fill(element, things.filter(({ box }) => box).sort((a, b) => area(b) - area(a)).map((thing) =>
    html("button", {
      type: "button", tabindex: -1, style: boxStyle(thing.box),
      class: thing.matched ? "box matched" : "box",
      onclick: () => onChoose(thing.fact), ...standsFor(thing.fact),
    }, html("span", {}, thing.shown))));
  arrangeLabels(element);
  resizes.disconnect();
  resizes.observe(element);
}

/** A round cut of the thumbnail around a thing's box. */
export function crop(photo, box) {
  const [x, y, width, height] = box.map((fraction, at) => fraction * (at % 2 ? photo.height : photo.width));
  const side = Math.min(Math.sqrt(width * height), photo.width, photo.height);
  const within = (start, length) => Math.min(Math.max(start, 0), length - side);
  // Of something tall, such as a person, the top says most.
  const [left, top] = [within(x + (width - side) / 2, photo.width), within(y + Math.min(0, (height - side) / 2), photo.height)];
  const style = boxStyle([-left, -top, photo.width, photo.height].map((length) => length / side));
  return html("span", { class: "crop" }, html("img", { src: thumbnailUrl(photo.id, photo.frame), alt: "", style }));
}
