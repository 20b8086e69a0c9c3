// Where the parts of a scene graph go. Each relation has a row of its own in the middle, so no two labels collide.
// Things that mostly act stand on the left, the others on the right, each as near to its rows as there is room for.

const ROW = 32;
const NODE = 72;
const NODE_TOP = 26;
const NODE_BOTTOM = 44;
const ROUNDS = 4;

/** Moves sorted wishes apart to `NODE` from each other, each crowd staying centred on where it wanted to be. */
function spread(wishes) {
  const crowds = [];
  for (const wish of wishes) {
    let crowd = { top: wish, size: 1 };
    while (crowds.length && crowds.at(-1).top + crowds.at(-1).size * NODE > crowd.top) {
      const above = crowds.pop();
      const size = above.size + crowd.size;
      crowd = { top: (above.top * above.size + (crowd.top - above.size * NODE) * crowd.size) / size, size };
    }
    crowds.push(crowd);
  }
  return crowds.flatMap(({ top, size }) => Array.from({ length: size }, (_, step) => top + step * NODE));
}

function settle(column, rows) {
  const wishes = column.map(([id, node]) => {
    const own = rows.filter(({ from, to }) => from === id || to === id);
    return { node, y: own.reduce((sum, row) => sum + row.y, 0) / own.length };
  }).sort((a, b) => a.y - b.y);
  spread(wishes.map(({ y }) => y)).forEach((y, index) => (wishes[index].node.y = y));
}

/** `edges` are `{from, to}`. Gives each thing's `{side, y}` by id, each edge with its `y`, and the height. */
export function layOut(edges) {
  const ids = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  const acting = (id) => edges.filter(({ from }) => from === id).length - edges.filter(({ to }) => to === id).length;
  const sides = new Map();
  for (const id of ids.toSorted((a, b) => acting(b) - acting(a))) {
    const facesLeft = edges.some(({ from, to }) => to === id && sides.get(from) === "left");
    sides.set(id, acting(id) > 0 || (acting(id) === 0 && !facesLeft) ? "left" : "right");
  }

  const fullest = Math.max(...["left", "right"].map((side) => ids.filter((id) => sides.get(id) === side).length));
  const pitch = Math.max(ROW, ((fullest - 1) * NODE) / Math.max(1, edges.length - 1));
  const nodes = new Map(ids.map((id, index) => [id, { side: sides.get(id), y: index }]));
  let rows;
  // Rows follow their things and things their rows, in turn, which takes out most crossings.
  for (let round = 0; round < ROUNDS; round++) {
    const level = ({ from, to }) => nodes.get(from).y + nodes.get(to).y * (round ? 1 : 1 / ids.length);
    rows = edges.toSorted((a, b) => level(a) - level(b)).map((edge, index) => ({ ...edge, y: index * pitch }));
    for (const side of ["left", "right"]) settle([...nodes].filter(([, node]) => node.side === side), rows);
  }

  const top = Math.min(...rows.map(({ y }) => y - ROW / 2), ...[...nodes.values()].map(({ y }) => y - NODE_TOP));
  for (const part of [...rows, ...nodes.values()]) part.y -= top;
  const height = Math.max(...rows.map(({ y }) => y + ROW / 2), ...[...nodes.values()].map(({ y }) => y + NODE_BOTTOM));
  return { nodes, rows, height };
}
