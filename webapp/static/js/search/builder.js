// Subject, predicate and object, each offering only what the library holds given the other two.
// The slots show one part of the current search, and change only that part.

import { request } from "../api.js";
import { combobox, matching } from "../options.js";

export class Builder {
  #query = "";
  #ownQuery;
  #chosen = {};
  /** The server's answer for the slots as they are. It is fetched only while the panel is open. */
  #answer;

  constructor(panel, toggle, onSearch) {
    Object.assign(this, { panel, onSearch, inputs: [...panel.querySelectorAll("input")], problem: panel.querySelector(".notice") });
    toggle.addEventListener("click", () => {
      panel.hidden = !panel.hidden;
      toggle.ariaExpanded = !panel.hidden;
      if (panel.hidden) return;
      this.#load();
      this.inputs[0].focus();
    });
    this.inputs.forEach((input) => this.#wire(input));
  }

  /** Shows the part of a search that the slots can state. */
  follow(query) {
    const changed = query !== this.#query;
    // "Anything, any relation, horse" reads back as "horse", which would move it to the first slot.
    const keep = query === this.#ownQuery && Object.values(this.#chosen).some(Boolean);
    this.#query = query;
    if (!this.panel.hidden && changed && !keep) this.#load();
  }

  #wire(input) {
    const { slot } = input.dataset;
    const suggest = async (text) => {
      const options = matching((await this.#answer)[`${slot}s`], text);
      return this.#chosen[slot] && !text ? [{ label: input.placeholder, name: "" }, ...options] : options;
    };
    const takeTyped = () => {
      const typed = input.value.trim();
      if (typed !== (this.#chosen[slot]?.label ?? "")) this.#choose(input, { name: typed, label: typed });
    };
    combobox(input, { picking: true, suggest, choose: (option) => this.#choose(input, option, { advance: true }) });
    input.addEventListener("focus", () => input.select());
    input.addEventListener("change", takeTyped);
  }

  /** With no `slots`, the server reads them from the search. */
  #ask(slots = {}) {
    this.problem.textContent = "";
    return request(`/api/builder?${new URLSearchParams({ q: this.#query, ...slots })}`).then((response) => response.json());
  }

  /** Makes an answer the current one, and gives it unless it failed or a newer one was asked for. */
  async #take(asked) {
    const former = this.#answer;
    const current = (this.#answer = asked.catch(() => former));
    try {
      const answer = await asked;
      if (current !== this.#answer) return null;
      for (const input of this.inputs) this.#show(input, answer.chosen[input.dataset.slot]);
      return answer;
    } catch (error) {
      if (current === this.#answer) this.problem.textContent = error.message;
      return null;
    }
  }

  /** What the user is typing stays. */
  #show(input, choice) {
    const { slot } = input.dataset;
    const typing = input === document.activeElement && input.value !== (this.#chosen[slot]?.label ?? "");
    this.#chosen[slot] = choice;
    if (!typing) input.value = choice?.label ?? "";
  }

  #load() {
    this.#take(this.#ask());
  }

  async #choose(input, option, { advance = false } = {}) {
    this.#chosen[input.dataset.slot] = option.name ? option : null;
    input.value = option.name ? option.label : "";
    const names = this.inputs.map(({ dataset: { slot } }) => [slot, this.#chosen[slot]?.name ?? ""]);
    const taken = this.#take(this.#ask(Object.fromEntries(names)));
    if (advance && option.name) this.inputs.find((other) => !other.value)?.focus();
    const answer = await taken;
    if (answer) this.onSearch((this.#ownQuery = answer.query));
  }
}
