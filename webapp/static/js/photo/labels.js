// Places the boxes' labels, each against its own box, inside the picture and clear of the others.

const overlap = (a, b) => a.left < b.left + b.width && b.left < a.left + a.width && a.top < b.top + b.height && b.top < a.top + a.height;

/** Where a label may go, best first: above the box, just inside its top or bottom, below it, and then further down inside. */
function spots(box, { width, height }, frame) {
  const bottom = box.top + box.height;
  const tops = [box.top - height, box.top, bottom - height, bottom];
  for (let top = box.top + height; top + 2 * height <= bottom; top += height) tops.push(top);
  const lefts = [box.left, box.left + box.width - width].map((left) => Math.max(0, Math.min(left, frame.width - width)));
  return tops.filter((top) => top >= 0 && top + height <= frame.height).flatMap((top) => lefts.map((left) => ({ left, top, width, height })));
}

/**
 * Each item is a `box` and its `label`'s size, in pixels, and earlier ones choose first.
 * Gives each label's rectangle, which is `crowded` if every spot was taken.
 */
export function placeLabels(items, frame) {
  const taken = [];
  return items.map(({ box, label }) => {
    const possible = spots(box, label, frame);
    const free = possible.find((spot) => !taken.some((other) => overlap(spot, other)));
    if (free) taken.push(free);
    return free ?? { left: 0, top: 0, ...possible[0], crowded: true };
  });
}

/** Lays out the labels in a `.boxes` element. The matched boxes choose first, then the small ones, which have fewest spots. */
export function arrangeLabels(element) {
  const frame = element.getBoundingClientRect();
  if (!frame.height) return; // It has left the page, and labels of no height would have endless spots.
  const items = [...element.children].toReversed().sort((a, b) => b.matches(".matched") - a.matches(".matched")).map((owner) => {
    const { left, top, width, height } = owner.getBoundingClientRect();
    const box = { left: left - frame.left, top: top - frame.top, width, height };
    return { owner, box, label: owner.firstChild.getBoundingClientRect() };
  });
  placeLabels(items, frame).forEach(({ left, top, crowded = false }, at) => {
    const { owner, box } = items[at];
    owner.classList.toggle("crowded", crowded);
    owner.firstChild.style.translate = `${left - box.left - owner.clientLeft}px ${top - box.top - owner.clientTop}px`;
  });
}
