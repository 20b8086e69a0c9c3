// Plays what the browser cannot decode. The server converts a few seconds at a time, from wherever the player is.

import { request, wasCancelled } from "../api.js";

const AHEAD = 3;
const KEPT_SECONDS = 60;

const once = (target, name) => new Promise((resolve) => target.addEventListener(name, resolve, { once: true }));

/** Feeds `video` until `signal` aborts. `address` is the video's own, and `playback` is from the photo's details. */
export async function playConverted(video, address, playback, start, signal) {
  const Source = window.MediaSource ?? window.ManagedMediaSource;
  const [form, type] = Object.entries(playback.segment_types).find(([, type]) => Source?.isTypeSupported(type)) ?? [];
  if (!form) throw new Error("This browser cannot play converted videos. Download the original instead.");
  const source = new Source();
  video.disableRemotePlayback = true; // An iPhone opens the source only then.
  video.src = URL.createObjectURL(source);
  await once(source, "sourceopen");
  URL.revokeObjectURL(video.src);
  source.duration = playback.duration;
  const buffer = source.addSourceBuffer(type);
  const seconds = playback.segment_seconds;
  const last = Math.max(0, Math.ceil(playback.duration / seconds) - 1);
  const held = new Set();
  let position = start;

  async function append(number) {
    const response = await request(`${address}/${number}.${form}`, { signal });
    const bytes = await response.arrayBuffer();
    buffer.timestampOffset = number * seconds;
    buffer.appendBuffer(bytes);
    await once(buffer, "updateend");
    held.add(number);
  }

  /** A browser has room for only so much, and would drop segments without telling. */
  async function dropDistant() {
    for (const number of held) {
      if (Math.abs(number * seconds - position) < KEPT_SECONDS) continue;
      held.delete(number);
      buffer.remove(number * seconds, (number + 1) * seconds);
      await once(buffer, "updateend");
    }
  }

  let wake;
  for (const name of ["timeupdate", "seeking"]) video.addEventListener(name, () => wake?.(), { signal });
  signal.addEventListener("abort", () => wake?.());
  try {
    await append(Math.min(last, Math.floor(start / seconds)));
    video.currentTime = start;
    while (!signal.aborted) {
      position = video.currentTime;
      const now = Math.min(last, Math.floor(position / seconds));
      const near = Array.from({ length: Math.min(AHEAD, last - now) + 1 }, (_, ahead) => now + ahead);
      const wanted = near.find((number) => !held.has(number));
      if (wanted === undefined) {
        if (near.includes(last) && source.readyState === "open") source.endOfStream();
        await new Promise((resolve) => (wake = resolve));
      } else {
        await dropDistant();
        await append(wanted);
      }
    }
  } catch (error) {
    if (!wasCancelled(error) && !signal.aborted) throw error;
  }
}
