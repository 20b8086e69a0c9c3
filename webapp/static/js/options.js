// A list of choices under a text field, worked by mouse or keyboard while the focus stays in the field.

import { newestOnly } from "./api.js";
import { fill, html } from "./dom.js";
import { number } from "./format.js";

let lists = 0;

/** Each option is `{label, note?, count?}` and whatever else `choose` needs. */
export class OptionList {
  #options = [];
  #active = -1;

  constructor(field, choose) {
    this.field = field;
    this.choose = choose;
    this.element = html("ul", {
      class: "options", id: `options-${++lists}`, role: "listbox", "aria-label": "Suggestions", tabindex: -1, hidden: true,
      onmousedown: (event) => event.preventDefault(),
    });
    field.setAttribute("aria-autocomplete", "list");
    field.setAttribute("aria-controls", this.element.id);
    field.addEventListener("keydown", (event) => this.#onKey(event));
    field.addEventListener("blur", () => this.close());
    field.parentElement.append(this.element);
  }

  show(options, active = -1) {
    this.#options = options;
    fill(this.element, options.map((option, index) => this.#item(option, index)));
    this.element.hidden = !options.length;
    if (this.field.role === "combobox") this.field.ariaExpanded = options.length > 0;
    this.#activate(active);
  }

  close() {
    this.show([]);
  }

  get isOpen() {
    return this.#options.length > 0;
  }

  #item(option, index) {
    return html("li", { id: `${this.element.id}-${index}`, role: "option", onclick: (event) => this.pick(index, event) },
      html("span", {}, option.label),
      option.note && html("span", { class: "faint" }, option.note),
      option.count != null && html("span", { class: "count push" }, number(option.count)));
  }

  #activate(active) {
    const items = [...this.element.children];
    this.#active = items[active] ? active : -1;
    items.forEach((item, index) => (item.ariaSelected = index === active));
    items[active]?.scrollIntoView({ block: "nearest" });
    this.field.setAttribute("aria-activedescendant", items[active]?.id ?? "");
  }

  pick(index, event) {
    event.preventDefault();
    const option = this.#options[index];
    this.close();
    this.choose(option);
  }

  #onKey(event) {
    const count = this.#options.length;
    if (!count || event.isComposing || event.ctrlKey || event.metaKey) return;
    if (event.key === "ArrowDown") this.#activate((this.#active + 1) % count);
    else if (event.key === "ArrowUp") this.#activate((this.#active > 0 ? this.#active : count) - 1);
    else if (event.key === "Escape") this.close();
    else if (["Enter", "Tab"].includes(event.key) && this.#active >= 0 && !event.shiftKey) this.pick(this.#active, event);
    else return;
    event.preventDefault();
  }
}

/** `suggest(text, signal)` gives the options. With `picking`, the list opens on focus and Enter takes the first. */
export function combobox(input, { suggest, choose = (option) => (input.value = option.label), picking = false }) {
  const freshSignal = newestOnly();
  Object.assign(input, { role: "combobox", ariaExpanded: false });
  const list = new OptionList(input, (option) => {
    freshSignal();
    choose(option);
  });

  async function offer(text) {
    const signal = freshSignal();
    // Typing works without suggestions, so a failure to fetch them is not worth a message.
    const options = await suggest(text, signal).catch(() => []);
    if (!signal.aborted && document.activeElement === input) list.show(options, picking && text ? 0 : -1);
  }

  input.addEventListener("input", () => offer(input.value));
  if (picking) ["focus", "click"].forEach((type) => input.addEventListener(type, () => offer("")));
  input.form?.addEventListener("submit", () => {
    freshSignal();
    list.close();
  });
}

/** The options that hold the typed text: the exact word first, then those that start with it. */
export function matching(options, typed) {
  const text = typed.trim().toLowerCase();
  if (!text) return options;
  const closeness = (word) => (word === text ? 0 : word.startsWith(text) ? 2 : word.includes(text) ? 4 : Infinity);
  const rank = ({ label, words = [] }) => Math.min(closeness(label.toLowerCase()), ...words.map((word) => closeness(word.toLowerCase()) + 1));
  return options.map((option) => [rank(option), option]).filter(([at]) => at < Infinity).sort((a, b) => a[0] - b[0]).map(([, option]) => option);
}
