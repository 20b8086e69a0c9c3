// On a phone, the lesser tools are in a sheet, which closes once one of them is used.

import { byId } from "../dom.js";

const sheet = byId("more-tools");
const close = () => sheet.matches(":popover-open") && sheet.hidePopover();

sheet.addEventListener("click", ({ target }) => target.closest(".button") && close(), { capture: true });
sheet.addEventListener("change", close);
matchMedia("(max-width: 760px)").addEventListener("change", close);
