// On a phone, the sidebar is a modal sheet that a button raises.

import { byId } from "./dom.js";

const raisedSheet = () => document.querySelector(".sidebar.raised");

function raise(raised) {
  const sheet = byId("sidebar");
  sheet.classList.toggle("raised", raised);
  Object.assign(sheet, { role: raised ? "dialog" : null, ariaModal: raised ? "true" : null });
  for (let part = sheet; part !== document.body; part = part.parentElement) {
    for (const other of part.parentElement.children) if (other !== part && other.tagName !== "DIALOG") other.inert = raised;
  }
  document.querySelector(`[data-sheet="${raised ? "close" : "open"}"]`).focus({ preventScroll: true });
}

function wrapFocus(sheet, event) {
  const stops = [...sheet.querySelectorAll("a, button, input, summary")].filter((stop) => stop.tabIndex >= 0 && stop.checkVisibility());
  const [leaving, next] = event.shiftKey ? [stops[0], stops.at(-1)] : [stops.at(-1), stops[0]];
  if (document.activeElement !== leaving) return;
  event.preventDefault();
  next.focus();
}

document.addEventListener("click", (event) => {
  const [{ target }, sheet] = [event, raisedSheet()];
  if (!sheet) return target.closest('[data-sheet="open"]') && raise(true);
  if (target.closest("dialog")) return;
  const outside = !sheet.contains(target);
  if (outside || target.closest('a, [data-sheet="close"]')) raise(false);
  if (!outside) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

document.addEventListener("keydown", (event) => {
  const sheet = !document.querySelector("dialog[open]") && raisedSheet();
  if (sheet && event.key === "Escape") raise(false);
  if (sheet && event.key === "Tab") wrapFocus(sheet, event);
});

// A phone that is turned on its side may have room for the sidebar.
matchMedia("(min-width: 761px)").addEventListener("change", () => raisedSheet() && raise(false));
