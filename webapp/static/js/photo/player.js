// Plays a video from the frame that is shown, or a still's clip. Until then the picture and its boxes stay in front.

import { thumbnailUrl } from "../api.js";
import { byId, fill, html, icon } from "../dom.js";
import { clock } from "../format.js";
import { toast } from "../toast.js";
import { playConverted } from "./segments.js";

let current = new AbortController();

/** Ends whatever was playing, and gives the elements that play this photo, if it moves. */
export function player(photo) {
  current.abort();
  current = new AbortController();
  if (!photo.playback || photo.missing) return null;
  const { signal } = current;
  const address = `/photos/${photo.id}/video`;
  const isVideo = photo.kind === "video";
  const start = isVideo ? photo.frames[photo.frame] : 0;
  const video = html("video", { playsinline: true, controls: isVideo, preload: isVideo ? "metadata" : "none", hidden: true });
  const label = isVideo ? (start >= 1 ? `Play from ${clock(start)}` : "Play") : "Live";
  const button = html("button", { type: "button", class: "play", "aria-label": isVideo ? null : "Play the clip", onclick: play }, icon("play"), label);
  let asItIs = Boolean(photo.playback.media_type && video.canPlayType(photo.playback.media_type));
  let converting;
  if (asItIs) video.src = `${address}#t=${start}`;

  function reveal(shown) {
    video.hidden = !shown;
    button.hidden = shown;
    button.removeAttribute("aria-busy");
    if (shown && isVideo) video.focus({ preventScroll: true });
  }

  function fail(message) {
    converting?.abort();
    converting = null;
    reveal(false);
    toast(message);
  }

  function play() {
    button.setAttribute("aria-busy", "true");
    if (!asItIs && !converting) {
      converting = new AbortController();
      playConverted(video, address, photo.playback, video.currentTime || start, converting.signal).catch((error) => fail(error.message));
    }
    video.play().catch(() => {}); // The element's own error event tells why.
  }

  /** A browser may claim a codec, and then fail on the file or play only its sound. */
  function giveUpOnFile() {
    if (signal.aborted) return;
    if (!asItIs) return converting && fail("The video could not be played.");
    asItIs = false;
    if (button.hidden || button.hasAttribute("aria-busy")) play();
  }

  video.addEventListener("error", giveUpOnFile);
  video.addEventListener("loadedmetadata", () => asItIs && !video.videoWidth && giveUpOnFile());
  video.addEventListener("playing", () => video.hidden && reveal(true));
  video.addEventListener("ended", () => isVideo || reveal(false));
  // While it shows, arrows and swipes seek, and do not go to the next photo.
  video.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
  video.addEventListener("touchend", (event) => event.stopPropagation());
  signal.addEventListener("abort", () => {
    converting?.abort();
    video.removeAttribute("src");
    video.load();
  });
  return [video, button];
}

export function togglePlaying() {
  const video = document.querySelector(".picture video");
  if (video?.hidden) document.querySelector(".picture .play").click();
  else if (video) video.paused ? video.play() : video.pause();
}

/** The strip of a video's frames. `onChoose` gets a frame's number. */
export function drawFrames(photo, onChoose) {
  const strip = byId("frames");
  const hadFocus = strip.contains(document.activeElement);
  strip.hidden = photo.frames.length < 2;
  fill(strip, photo.frames.map((time, frame) =>
    html("button", { type: "button", "aria-label": `The frame at ${clock(time)}`, "aria-current": String(frame === photo.frame), onclick: () => onChoose(frame) },
      html("img", { src: thumbnailUrl(photo.id, frame), alt: "", loading: "lazy", style: { "aspect-ratio": photo.width / photo.height } }), html("span", {}, clock(time)))));
  const shown = strip.children[photo.frame];
  if (shown) strip.scrollLeft = shown.offsetLeft - (strip.clientWidth - shown.offsetWidth) / 2;
  if (hadFocus) shown?.focus({ preventScroll: true });
}
