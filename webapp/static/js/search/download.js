// Downloading the selection: its files, smaller copies, a table or a training set.

import { send } from "../api.js";
import { ask } from "../dialog.js";
import { html } from "../dom.js";
import { counted, number } from "../format.js";
import { toast } from "../toast.js";
import { addAction } from "./selection-bar.js";

const SIZES = [1280, 2048, 4096];
const CHOICES = [
  ["originals", "Originals", "The files as they are, with any position that they hold."],
  ["sized", "Smaller copies", "JPEGs that open anywhere, and hold no position. No videos."],
  ["csv", "Table", "A row for each photo, as CSV for a spreadsheet."],
  ["coco", "Training set", "Originals, boxes and relations, in COCO’s format."],
];

function choices() {
  const former = JSON.parse(localStorage.getItem("download")) ?? { what: "originals", size: 2048 };
  const sizes = html("select", { name: "size", class: "quiet", "aria-label": "Longer side", onchange: () => (list.querySelector('[value="sized"]').checked = true) },
    SIZES.map((size) => html("option", { value: size, selected: size === Number(former.size) }, `${size} px`)));
  const list = html("div", { class: "choices", role: "radiogroup", "aria-label": "What to download" }, CHOICES.map(([value, label, hint]) =>
    html("div", {},
      html("label", {},
        html("input", { type: "radio", name: "what", value, checked: value === former.what, autofocus: value === former.what }),
        html("strong", {}, label), html("small", {}, hint)),
      value === "sized" && sizes)));
  return list;
}

/** The browser streams it to the disk, and shows the progress. */
function start({ url, name, photos }) {
  html("a", { href: url, download: name }).click();
  toast(`Downloading ${counted(photos, "photo")}.`);
}

function confirmLosses(download) {
  const { left_out: listed, left_out_count: count, photos } = download;
  const files = html("ul", { class: "left-out", tabindex: 0 },
    listed.map(({ path, reason }) => html("li", {}, html("span", {}, path), html("small", {}, reason))),
    count > listed.length && html("li", {}, `and ${number(count - listed.length)} more`));
  ask({ title: `${counted(count, "file")} will be left out`, body: files, action: `Download ${counted(photos, "photo")}`, submit: () => start(download) });
}

addAction({
  label: "Download",
  icon: "download",
  order: 40,
  key: "d",
  run: ({ body, count }) => ask({
    title: `Download ${counted(count, "photo")}`,
    body: choices(),
    action: "Download",
    async submit({ what, size }) {
      const form = { originals: {}, sized: { size: Number(size) } }[what] ?? { format: what };
      const download = await send("POST", "/api/downloads", { ...body, ...form });
      localStorage.setItem("download", JSON.stringify({ what, size }));
      (download.left_out_count ? confirmLosses : start)(download);
    },
  }),
});
