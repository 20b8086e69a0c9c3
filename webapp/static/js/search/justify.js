// Breaks a run of photos into rows that each fill the width, as a typesetter breaks a paragraph into lines.

const NARROWEST = 0.5;
const WIDEST = 3;

/** For each end position, the start of the last row in the breaking whose heights stray least from the target. */
function bestBreaks(ratios, rowHeight, target, raggedEnd) {
  const costs = [0];
  const starts = [0];
  for (let end = 1; end <= ratios.length; end++) {
    costs[end] = Infinity;
    for (let start = end - 1; start >= 0; start--) {
      const stretch = rowHeight(start, end) / target;
      if (stretch < 0.4 && start < end - 1) break;
      const mayStayShort = raggedEnd && end === ratios.length && stretch > 1;
      const cost = costs[start] + (mayStayShort ? 0 : Math.log(stretch) ** 2);
      if (cost < costs[end]) [costs[end], starts[end]] = [cost, start];
    }
  }
  return starts;
}

/**
 * Gives each photo's `{left, top, width, height}`, and the height of the whole with a gap after it.
 * A `footer` is room for text under each photo.
 * Only a `raggedEnd` leaves the last row short, so that runs laid out apart join without a seam.
 */
export function justify(photos, { width, target, gap, raggedEnd, footer = 0 }) {
  const ratios = photos.map((photo) => Math.min(Math.max(photo.width / photo.height || 1, NARROWEST), WIDEST));
  const sums = [0];
  ratios.forEach((ratio, index) => sums.push(sums[index] + ratio));
  const rowHeight = (start, end) => (width - gap * (end - start - 1)) / (sums[end] - sums[start]);

  const starts = bestBreaks(ratios, rowHeight, target, raggedEnd);
  const rows = [];
  for (let end = ratios.length; end > 0; end = starts[end]) rows.unshift([starts[end], end]);

  const boxes = [];
  let top = 0;
  for (const [start, end] of rows) {
    const full = rowHeight(start, end);
    const exact = raggedEnd && end === ratios.length && full > target * 1.25 ? target : full;
    const height = Math.round(exact) + footer;
    const edge = (index) => Math.round((sums[index] - sums[start]) * exact + gap * (index - start));
    for (let index = start; index < end; index++) {
      boxes.push({ left: edge(index), top, width: edge(index + 1) - edge(index) - gap, height });
    }
    top += height + gap;
  }
  return { boxes, height: top };
}
