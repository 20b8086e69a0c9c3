// Where the parts of a scene graph go. Each relation has a row of its own in the middle, so no two labels collide.
// Things that mostly act stand on the left, the others on the right, each as near to its rows as there is room for.

const ROW = 32;
const ROUNDS = 4;
// The room that a node takes above and below the point where its arrows meet it.
const PICTURED = { above: 27, below: 45 };
const PLAIN = { above: ROW / 2, below: ROW / 2 };

const room = (nodes) => nodes.reduce((sum, { above, below }) => sum + above + below, 0);
const mean = (values) => values.reduce((sum, value) => sum + value) / values.length;

/** Moves each node to the middle of its rows. Those that would overlap form a stack, centred on where they want to be. */
function settle(column, rows) {
  for (const node of column) node.y = mean(rows.filter(({ from, to }) => from === node.id || to === node.id).map(({ y }) => y));
  const topOf = (stack) => mean(stack.map((node, at) => node.y - node.above - room(stack.slice(0, at))));
  const stacks = [];
  for (const node of column.toSorted((a, b) => a.y - b.y)) {
    let stack = [node];
    while (stacks.length && topOf(stacks.at(-1)) + room(stacks.at(-1)) > topOf(stack)) stack = [...stacks.pop(), ...stack];
    stacks.push(stack);
  }
  for (const stack of stacks) {
    const top = topOf(stack);
    stack.forEach((node, at) => (node.y = top + room(stack.slice(0, at)) + node.above));
  }
}

/** `edges` are `{from, to}`. Gives each thing's `{side, y}` by id, each edge with its `y`, and the height. */
export function layOut(edges, isPictured) {
  const ids = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  const nodes = new Map(ids.map((id, index) => [id, { id, y: index, ...(isPictured(id) ? PICTURED : PLAIN) }]));
  const acting = (id) => edges.filter(({ from }) => from === id).length - edges.filter(({ to }) => to === id).length;
  for (const id of ids.toSorted((a, b) => acting(b) - acting(a))) {
    const facesLeft = edges.some(({ from, to }) => to === id && nodes.get(from).side === "left");
    nodes.get(id).side = acting(id) > 0 || (acting(id) === 0 && !facesLeft) ? "left" : "right";
  }

  const columns = ["left", "right"].map((side) => [...nodes.values()].filter((node) => node.side === side));
  const pitch = Math.max(ROW, ...columns.map((column) => room(column) / edges.length));
  let rows;
  // Rows follow their things and things their rows, in turn, which takes out most crossings.
  for (let round = 0; round < ROUNDS; round++) {
    const level = ({ from, to }) => nodes.get(from).y + nodes.get(to).y * (round ? 1 : 1 / ids.length);
    rows = edges.toSorted((a, b) => level(a) - level(b)).map((edge, index) => ({ ...edge, ...PLAIN, y: index * pitch }));
    columns.forEach((column) => settle(column, rows));
  }

  const parts = [...rows, ...nodes.values()];
  const top = Math.min(...parts.map(({ y, above }) => y - above));
  for (const part of parts) part.y -= top;
  return { nodes, rows, height: Math.max(...parts.map(({ y, below }) => y + below)) };
}
