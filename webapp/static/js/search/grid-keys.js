// Arrow keys, Home and End in the grid. Tab enters it at one tile and leaves it at once, however long it is.

/** The tile in the next row up or down whose middle is nearest. */
function across(grid, tile, direction) {
  const from = tile.getBoundingClientRect();
  const distance = (other) => {
    const to = other.getBoundingClientRect();
    const down = (to.top - from.top) * direction;
    return down > 1 ? down * 1e4 + Math.abs(to.left + to.right - from.left - from.right) : Infinity;
  };
  const [nearest] = [...grid.element.querySelectorAll(".tile")].map((other) => [distance(other), other]).sort((a, b) => a[0] - b[0]);
  return Number((nearest[0] < Infinity ? nearest[1] : tile).dataset.index);
}

export function steerByKeys(grid) {
  const { element } = grid;

  function offerTabStop(tile) {
    element.querySelector('.tile[tabindex="0"]')?.setAttribute("tabindex", -1);
    tile?.setAttribute("tabindex", 0);
  }

  element.addEventListener("focusin", ({ target }) => target.matches(".tile") && offerTabStop(target));
  element.addEventListener("moved", () => {
    if (!element.contains(document.activeElement)) offerTabStop(element.querySelector(`[data-index="${grid.place()?.index}"]`));
  });
  element.addEventListener("keydown", async (event) => {
    const tile = event.target.closest(".tile");
    if (!tile || event.altKey || event.metaKey) return;
    const index = Number(tile.dataset.index);
    const destination = {
      ArrowLeft: () => index - 1,
      ArrowRight: () => index + 1,
      ArrowUp: () => across(grid, tile, -1),
      ArrowDown: () => across(grid, tile, 1),
      Home: () => 0,
      End: () => grid.length - 1,
    }[event.key];
    if (!destination) return;
    event.preventDefault();
    const to = destination();
    const reached = await grid.reveal(to);
    if (!reached) return;
    reached.focus({ preventScroll: true });
    element.dispatchEvent(new CustomEvent("stepped", { detail: { from: index, to, shiftKey: event.shiftKey } }));
  });
}
