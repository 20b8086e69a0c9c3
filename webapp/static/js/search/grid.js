// A justified grid of any length. The list is cut into blocks; only those near the window are fetched and drawn,
// and the others hold their place with an estimated height.

import { wasCancelled } from "../api.js";
import { fill, html } from "../dom.js";
import { justify } from "./justify.js";

export const BLOCK = 120;
const MOST_FETCHED = 1000;
const GAP = 4;
const CAPTION_PX = 46;
const USUAL_RATIO = 1.3;
const AHEAD_PX = 1500;
const SETTLE_MS = 60;

const windowTop = () => document.querySelector(".masthead").offsetHeight;

export class Grid {
  #blocks = [];
  #drawn = new Set();
  #tiles = new Map();
  #width = 0;
  #footer = 0;
  #sought;
  #timer;

  /** `tile(photo, index)` makes a photo's element. */
  constructor(element, { tile, onError }) {
    Object.assign(this, { element, tile, onError });
    window.addEventListener("scroll", () => this.#schedule(), { passive: true });
    new ResizeObserver(() => requestAnimationFrame(() => this.#resize())).observe(element);
  }

  /** Starts a new list. `load(offset, limit)` fetches a part of it. Tiles that stay are reused, so nothing blinks. */
  reset(load) {
    this.load = load;
    this.#blocks = [];
    this.#drawn.clear();
    this.#tiles = new Map([...this.element.querySelectorAll(".tile")].map((tile) => [tile.dataset.id, tile]));
    this.#width = this.element.clientWidth;
    this.element.style.setProperty("--row", `${this.#target + this.#footer + GAP}px`);
    fill(this.element);
  }

  /** Appends `count` photos, of which `known` are the first, if any are at hand. */
  extend(count, known = [], raggedEnd = true) {
    const first = this.length;
    for (let done = 0; done < count; done += BLOCK) {
      const size = Math.min(BLOCK, count - done);
      const block = { start: first + done, size, raggedEnd: raggedEnd && done + size === count, element: html("div", { class: "grid-block" }) };
      if (known.length >= done + size) block.photos = known.slice(done, done + size);
      this.#measure(block);
      this.#blocks.push(block);
      this.element.append(block.element);
    }
    this.#update();
  }

  get length() {
    const last = this.#blocks.at(-1);
    return last ? last.start + last.size : 0;
  }

  /** The first photo in the window, with its position in the list and its distance from the window's top. */
  place() {
    const block = this.#within(0)[0];
    if (!block) return null;
    const top = block.element.getBoundingClientRect().top;
    const at = Math.max(0, block.boxes?.findIndex((box) => top + box.top + box.height > windowTop()) ?? 0);
    return { index: block.start + at, top: top + (block.boxes?.[at]?.top ?? 0), photo: block.photos?.[at] };
  }

  /** Scrolls the photo at `index` to `top`, or just into view, and gives its tile. */
  async reveal(index, top = undefined) {
    const block = this.#blocks.find(({ start, size }) => index >= start && index < start + size);
    this.#sought = block;
    if (block) await this.#fetch(block);
    if (!this.#blocks.includes(block) || !block.photos) return null;
    this.#draw(block);
    const tile = block.element.children[index - block.start];
    if (top === undefined) tile?.scrollIntoView({ block: "nearest" });
    else if (tile) window.scrollBy(0, tile.getBoundingClientRect().top - top);
    this.#update();
    return tile;
  }

  /** The photos from `start` up to `end`, fetched if they are not at hand. */
  async photos(start, end) {
    const blocks = this.#blocks.filter((block) => block.start < end && block.start + block.size > start);
    if (blocks.every((block) => block.photos)) return blocks.flatMap((block) => block.photos.slice(Math.max(0, start - block.start), end - block.start));
    const found = [];
    for (let at = start; at < end; at += MOST_FETCHED) found.push(...(await this.load(at, Math.min(MOST_FETCHED, end - at))));
    return found;
  }

  /** Puts each photo's text under it, where otherwise it shows only on pointing. */
  showCaptions(shown) {
    this.#footer = shown ? CAPTION_PX : 0;
    this.element.classList.toggle("captioned", shown);
    this.element.style.setProperty("--footer", `${this.#footer}px`);
    this.#layOutAgain();
  }

  get #target() {
    return Math.round(Math.min(230, 84 + this.#width / 9));
  }

  #measure(block) {
    const target = this.#target;
    const layout = block.photos && justify(block.photos, { width: this.#width, target, gap: GAP, raggedEnd: block.raggedEnd, footer: this.#footer });
    const guess = Math.ceil((block.size * target * USUAL_RATIO) / this.#width) * (target + this.#footer + GAP);
    block.boxes = layout?.boxes;
    block.element.style.height = `${layout?.height ?? guess}px`;
  }

  #within(margin) {
    const edges = (at) => this.#blocks[at].element.getBoundingClientRect();
    let [low, high] = [0, this.#blocks.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (edges(middle).bottom > windowTop() - margin) high = middle;
      else low = middle + 1;
    }
    while (high < this.#blocks.length && edges(high).top < window.innerHeight + margin) high++;
    return this.#blocks.slice(low, high);
  }

  // Waiting a moment means that dragging the scroll bar does not fetch every block on the way.
  #schedule() {
    this.#timer ??= setTimeout(() => {
      this.#timer = null;
      this.#update();
    }, SETTLE_MS);
  }

  #update() {
    const near = this.#within(AHEAD_PX);
    for (const block of this.#drawn) {
      if (near.includes(block) || block.element.contains(document.activeElement)) continue;
      fill(block.element);
      this.#drawn.delete(block);
    }
    for (const block of this.#blocks) if (!near.includes(block) && block !== this.#sought) block.request?.abort();
    for (const block of near) {
      if (block.photos) this.#draw(block);
      else this.#fetch(block);
    }
    this.element.dispatchEvent(new Event("moved"));
  }

  #fetch(block) {
    if (block.photos) return null;
    if (block.request && !block.request.signal.aborted) return block.arrival;
    block.request = new AbortController();
    block.arrival = this.load(block.start, block.size, block.request.signal).then(
      (photos) => this.#blocks.includes(block) && this.#receive(block, photos),
      (error) => {
        if (wasCancelled(error)) return;
        block.request = null;
        this.onError(error);
      },
    );
    return block.arrival;
  }

  /** A block's true height differs from the guess. Whatever the user is looking at must not move. */
  #receive(block, photos) {
    const visible = this.#within(0);
    const anchor = (visible.find((other) => other.photos) ?? visible[0] ?? block).element;
    const toEnd = () => document.documentElement.scrollHeight - window.scrollY - window.innerHeight;
    const wasAtEnd = window.scrollY > 0 && toEnd() < 2;
    const before = anchor.getBoundingClientRect().top;
    block.photos = photos;
    this.#measure(block);
    window.scrollBy(0, wasAtEnd ? toEnd() : anchor.getBoundingClientRect().top - before);
    this.#draw(block);
    this.#schedule();
  }

  #draw(block) {
    if (this.#drawn.has(block)) return;
    this.#drawn.add(block);
    fill(block.element, block.photos.map((photo, at) => {
      const tile = this.tile(photo, block.start + at);
      const loaded = this.#tiles.get(photo.id)?.querySelector("img");
      if (loaded?.src === tile.querySelector("img").src) tile.querySelector("img").replaceWith(loaded);
      return tile;
    }));
    this.#position(block);
  }

  #position(block) {
    block.boxes.forEach((box, at) => {
      for (const [side, pixels] of Object.entries(box)) block.element.children[at].style[side] = `${pixels}px`;
    });
  }

  #resize() {
    const width = this.element.clientWidth;
    if (width && width !== this.#width) this.#layOutAgain();
  }

  #layOutAgain() {
    const place = window.scrollY > 0 && this.place();
    this.#width = this.element.clientWidth;
    this.element.style.setProperty("--row", `${this.#target + this.#footer + GAP}px`);
    this.#blocks.forEach((block) => this.#measure(block));
    this.#drawn.forEach((block) => this.#position(block));
    if (place) this.reveal(place.index, place.top);
    else this.#update();
  }
}
