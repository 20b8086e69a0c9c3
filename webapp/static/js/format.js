// Numbers, dates and durations as people read them.

export const number = (value) => value.toLocaleString("en");

export const counted = (count, noun, plural = `${noun}s`) => `${number(count)} ${count === 1 ? noun : plural}`;

export const percent = (fraction) => `${Math.round(fraction * 100)}%`;

export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** A photo's date, with no more precision than it has and no time zone applied. A vague one keeps its words: "c. May 1925". */
export const date = (taken, finest = "minute") => taken.replace(/\d{4}-[-\dT:]+/g, (exact) => exactDate(exact, finest));

function exactDate(taken, finest) {
  const [year, month, day, hour, minute] = taken.split(/[-T:]/);
  const withDay = day && finest !== "month";
  const parts = { timeZone: "UTC", year: "numeric", month: "long", day: withDay ? "numeric" : undefined };
  const text = new Date(Date.UTC(year, month - 1, day ?? 1)).toLocaleDateString("en-GB", parts);
  return hour && finest === "minute" ? `${text}, ${hour}:${minute}` : text;
}

export function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 90) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return `${(seconds / 3600).toFixed(1)} h`;
}

/** As a player shows a time: 0:07 or 1:02:03. */
export function clock(seconds) {
  const [hours, minutes, rest] = [seconds / 3600, (seconds / 60) % 60, seconds % 60].map(Math.floor);
  const padded = (part) => String(part).padStart(2, "0");
  return hours ? `${hours}:${padded(minutes)}:${padded(rest)}` : `${minutes}:${padded(rest)}`;
}

export function bytes(size) {
  if (size >= 1e9) return `${(size / 1e9).toFixed(1)} GB`;
  return size < 1e6 ? `${Math.ceil(size / 1e3)} kB` : `${(size / 1e6).toFixed(1)} MB`;
}
