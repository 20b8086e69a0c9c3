// A SPARQL editor: a transparent text area over a coloured copy of its text, so typing, selection and undo stay native.

import { get } from "../api.js";
import { fill, html } from "../dom.js";
import { OptionList } from "../options.js";
import { completions } from "./completion.js";
import { pieces } from "./highlight.js";

const LONGEST_COLOURED = 30_000;

export class SparqlEditor {
  #copy = html("pre", { "aria-hidden": "true" });
  #vocabulary = { prefixes: {}, terms: [] };
  #wordStart = 0;
  #list;

  constructor(area, onRun) {
    this.area = area;
    area.before(this.#copy);
    this.#list = new OptionList(area, ({ label }) => this.#replace(this.#wordStart, label));
    area.addEventListener("input", (event) => {
      this.#paint();
      this.#complete(false, event.inputType === "insertText");
    });
    area.addEventListener("click", () => this.#list.close());
    area.addEventListener("keydown", (event) => this.#onKey(event, onRun));
    this.#paint();
    get("/api/sparql/terms").then((vocabulary) => (this.#vocabulary = vocabulary), () => {});
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.#paint();
  }

  /** Marks a line and puts the caret there. Both count from 1. */
  pointAt(line, column = 1) {
    const lines = this.text.split("\n");
    const at = Math.min(line, lines.length) - 1;
    this.#copy.children[at].classList.add("wrong");
    const before = [...lines.slice(0, at), [...lines[at]].slice(0, column - 1).join("")].join("\n");
    this.area.focus();
    this.area.setSelectionRange(before.length, before.length);
  }

  #paint() {
    const coloured = this.text.length > LONGEST_COLOURED ? [{ kind: "plain", text: this.text }] : pieces(this.text);
    const lines = [html("div")];
    for (const { kind, text } of coloured) {
      text.split("\n").forEach((part, index) => {
        if (index) lines.push(html("div"));
        if (part) lines.at(-1).append(html("span", { class: kind }, part));
      });
    }
    fill(this.#copy, lines);
  }

  #onKey(event, onRun) {
    if (event.defaultPrevented || event.isComposing) return;
    const command = event.ctrlKey || event.metaKey;
    if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(event.key) || command) this.#list.close();
    if (command && event.key === "Enter") onRun();
    else if (event.ctrlKey && event.key === " ") this.#complete(true, true);
    else if (event.key === "Tab" && !event.shiftKey && this.#list.isOpen) this.#list.pick(0, event);
    else if (event.key === "Enter") this.#replace(this.area.selectionStart, `\n${this.#lineSoFar().match(/^[ \t]*/)[0]}`);
    else return;
    event.preventDefault();
  }

  #lineSoFar(end = this.area.selectionStart) {
    return this.text.slice(0, end).split("\n").at(-1);
  }

  // Only execCommand keeps an edit in the browser's undo history.
  #replace(start, text) {
    this.area.selectionStart = start;
    document.execCommand("insertText", false, text);
  }

  #complete(asked, typing) {
    if (!typing || this.text.length > LONGEST_COLOURED) return this.#list.close();
    const { start, options } = completions(this.text, this.area.selectionStart, this.#vocabulary, asked);
    this.#wordStart = start;
    if (options.length) this.#moveListTo(start);
    // What was typed may be a whole new name, so Enter takes an option only once the user has asked for or moved to one.
    this.#list.show(options, asked ? 0 : -1);
  }

  #moveListTo(offset) {
    const line = this.#copy.children[this.text.slice(0, offset).split("\n").length - 1];
    let column = this.#lineSoFar(offset).length;
    const word = [...line.children].find((span) => (column -= span.textContent.length) < 0) ?? line;
    const [frame, spot] = [this.#copy, word].map((element) => element.getBoundingClientRect());
    this.#list.element.style.setProperty("--x", `${spot.left - frame.left}px`);
    this.#list.element.style.top = `${spot.bottom - frame.top + 6}px`;
  }
}
