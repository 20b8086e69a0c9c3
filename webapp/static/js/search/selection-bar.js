// The bar at the foot of the window that counts the selection, and offers what can be done with it.

import { byId, fill, html, icon, shortcuts } from "../dom.js";
import { number } from "../format.js";
import { toast } from "../toast.js";
import { grid, onResults, refresh, shown } from "./results.js";
import { selection } from "./selection.js";

const actions = [];

/**
 * Adds a button. They stand in `order`, lowest first. `when(shown)` may keep it to some searches, and `key` is its shortcut.
 * A `single` action is for one photo that was picked.
 *
 * `run({ body, count, done })` gets the selection as a request's body names it, and how many photos that is.
 * After an edit it calls `done()`, which clears the selection and runs the search again. What it throws is shown.
 */
export function addAction({ label, icon: symbol, order, run, key = undefined, single = false, when = () => true }) {
  async function act() {
    try {
      await run({ body: selection.body, count: selection.count, done });
    } catch (error) {
      toast(error.message);
    }
  }
  const title = key ? `${label} (${key.toUpperCase()})` : label;
  const button = html("button", { type: "button", class: "button quiet", title, onclick: act }, icon(symbol), html("span", {}, label));
  actions.push({ order, when, button, key, single });
  actions.sort((one, other) => one.order - other.order);
  fill(byId("selection-actions"), actions.map((action) => action.button));
  if (key) shortcuts({ [key]: () => press(key), [key.toUpperCase()]: () => press(key) });
}

/** Two actions may share a key, where only one of them is ever offered. */
function press(key) {
  if (selection.active) actions.find((action) => action.key === key && !action.button.hidden)?.button.click();
}

function done() {
  selection.clear();
  return refresh();
}

function draw() {
  const { active, count, everyMatch } = selection;
  // The keyboard would otherwise be left on a button that is gone.
  if (!active && byId("selection").contains(document.activeElement)) (grid.element.querySelector('.tile[tabindex="0"]') ?? byId("main")).focus({ preventScroll: true });
  byId("selection").hidden = !active;
  byId("select").ariaPressed = active;
  if (!active) return;
  byId("selection-count").textContent = count ? `${number(count)} selected` : "Select photos";
  byId("select-all").textContent = `Select all ${number(shown.total)}`;
  byId("select-all").hidden = !shown.total || (everyMatch && count === shown.total);
  for (const { button, when, single } of actions) Object.assign(button, { disabled: !count || (single && (count > 1 || everyMatch)), hidden: !when(shown) });
}

byId("select").addEventListener("click", () => (selection.active ? selection.clear() : selection.begin()));
byId("select-all").addEventListener("click", () => {
  byId("select-none").focus();
  selection.takeEveryMatch();
});
byId("select-none").addEventListener("click", () => selection.clear());
selection.addEventListener("change", draw);
onResults(draw);
