// Subject, predicate and object, each offering only what the library holds given the other two.

import { get } from "../api.js";
import { combobox, matching } from "../options.js";
import { toast } from "../toast.js";

export class Builder {
  #chosen = {};
  #held;
  #query;

  constructor(panel, toggle, onSearch) {
    this.inputs = [...panel.querySelectorAll("input")];
    this.onSearch = onSearch;
    toggle.addEventListener("click", () => {
      panel.hidden = !panel.hidden;
      toggle.ariaExpanded = !panel.hidden;
      this.#held = null;
      if (!panel.hidden) this.inputs[0].focus();
    });
    for (const input of this.inputs) {
      const { slot } = input.dataset;
      const suggest = async (text) => {
        const options = matching((await this.#fetch())[`${slot}s`], text);
        return this.#chosen[slot] && !text ? [{ label: input.placeholder }, ...options] : options;
      };
      combobox(input, { picking: true, suggest, choose: (option) => this.#choose(input, option) });
      input.addEventListener("focus", () => input.select());
      input.addEventListener("blur", () => {
        if (!input.value.trim() && this.#chosen[slot]) this.#choose(input, {});
        input.value = this.#chosen[slot]?.label ?? "";
      });
    }
  }

  /** Empties the slots once the page shows a search that they did not make. */
  follow(query) {
    if (query === this.#query) return;
    [this.#chosen, this.#held] = [{}, null];
    this.inputs.forEach((input) => (input.value = ""));
  }

  #fetch() {
    const names = Object.entries(this.#chosen).map(([slot, option]) => [slot, option?.name]);
    return (this.#held ??= get("/api/builder", Object.fromEntries(names)));
  }

  async #choose(input, option) {
    this.#chosen[input.dataset.slot] = option.name ? option : null;
    input.value = option.name ? option.label : "";
    this.#held = null;
    const held = this.#fetch();
    if (option.name) this.inputs.find((other) => !other.value)?.focus();
    try {
      const { query } = await held;
      if (held === this.#held) this.onSearch((this.#query = query));
    } catch (error) {
      toast(error.message);
    }
  }
}
