// Moving the map by mouse, touch and keyboard, and dragging out an area.

const DRAG_PX = 4;
const SMALLEST_AREA_PX = 10;
const KEY_STEP_PX = 100;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1, "=": 1, "-": -1 };

/** A drag draws `outline` where Shift is held or `isChoosing()`, and `onArea(bounds)` gets what it held. */
export function steer(surface, view, { outline, isChoosing, onArea }) {
  const pointers = new Map();
  let start, choosing, dragged;

  function pixelOf({ clientX, clientY }) {
    const { left, top } = surface.getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function grip() {
    const [one, other = one] = pointers.values();
    return { at: [(one[0] + other[0]) / 2, (one[1] + other[1]) / 2], spread: Math.hypot(one[0] - other[0], one[1] - other[1]) };
  }

  function sidesTo([x, y]) {
    const [left, right] = [Math.max(Math.min(start[0], x), 0), Math.min(Math.max(start[0], x), view.width)];
    return [left, Math.max(Math.min(start[1], y), 0), right, Math.min(Math.max(start[1], y), view.height)];
  }

  function cancel() {
    choosing = false;
    outline.hidden = true;
  }

  surface.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    if (event.isPrimary) pointers.clear();
    pointers.set(event.pointerId, pixelOf(event));
    if (pointers.size > 1) return cancel();
    [start, choosing, dragged] = [pixelOf(event), event.shiftKey || isChoosing(), false];
  });

  surface.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId) || !event.buttons) return;
    const at = pixelOf(event);
    dragged ||= pointers.size > 1 || Math.hypot(at[0] - start[0], at[1] - start[1]) > DRAG_PX;
    if (!dragged) return;
    // Only now, since a captured pointer's click does not reach the marker under it.
    surface.setPointerCapture(event.pointerId);
    const before = grip();
    pointers.set(event.pointerId, at);
    const after = grip();
    if (choosing) {
      const [left, top, right, bottom] = sidesTo(at);
      outline.style.inset = `${top}px ${view.width - right}px ${view.height - bottom}px ${left}px`;
      outline.hidden = false;
      return;
    }
    view.panBy(before.at[0] - after.at[0], before.at[1] - after.at[1]);
    if (before.spread && after.spread) view.zoomBy(Math.log2(after.spread / before.spread), after.at);
  });

  surface.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId)) return;
    const sides = sidesTo(pixelOf(event));
    if (choosing && Math.min(sides[2] - sides[0], sides[3] - sides[1]) >= SMALLEST_AREA_PX) onArea(view.boundsOf(...sides));
    cancel();
  });

  surface.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId) && cancel());
  surface.addEventListener("dblclick", (event) => event.target.closest("a, button") || view.zoomBy(1, pixelOf(event), true));

  surface.addEventListener("wheel", (event) => {
    event.preventDefault();
    // A touchpad's pinch comes as small steps with Ctrl.
    const levels = -event.deltaY * (event.deltaMode ? 0.12 : event.ctrlKey ? 0.02 : 0.004);
    view.zoomBy(Math.min(Math.max(levels, -1), 1), pixelOf(event));
  }, { passive: false });

  surface.addEventListener("keydown", (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) view.panBy(...ARROWS[key].map((way) => way * KEY_STEP_PX), true);
    else if (key in ZOOM_KEYS) view.zoomBy(ZOOM_KEYS[key], undefined, true);
    else if (key === "Enter" && event.target === surface) onArea(view.bounds());
    else if (key === "Escape" && choosing) cancel();
    else return;
    event.preventDefault();
    event.stopPropagation();
  });
}
