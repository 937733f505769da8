// Spells numbers, times and paths.

import { state } from "./state.js";

const dayLength = 86400000;

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun, plural = noun + "s") => `${number(n)} ${n === 1 ? noun : plural}`;
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// A bare date is a local day. Date would read it as UTC.
const dateOf = (time) => new Date(/^\d{4}-\d\d-\d\d$/.test(time) ? time + "T00:00" : time);
const midnight = (time) => dateOf(time).setHours(0, 0, 0, 0);

export const daysAgo = (time) => Math.round((midnight(state.now) - midnight(time)) / dayLength);

export function dayBefore(days) {
  const day = new Date(midnight(state.now));
  day.setDate(day.getDate() - days);
  return day;
}

const formats = {};
const format = (name, options, time) => (formats[name] ??= new Intl.DateTimeFormat("en", options)).format(dateOf(time));

export const clock = (time) => format("clock", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }, time);

export function date(time) {
  const short = { month: "short", day: "numeric" };
  return Math.abs(daysAgo(time)) < 180 ? format("date", short, time) : format("year", { ...short, year: "numeric" }, time);
}

export const moment = (time) => `${date(time)}, ${clock(time)}`;
export const day = (time) => ["Today", "Yesterday"][daysAgo(time)] ?? `${format("weekday", { weekday: "short" }, time)}, ${date(time)}`;

export function ago(time) {
  const minutes = Math.floor((state.now - dateOf(time)) / 60000);
  if (minutes < -1 || daysAgo(time) > 13) return date(time);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return daysAgo(time) <= 1 ? "yesterday" : `${daysAgo(time)} days ago`;
}

export const fromHome = (text) => text.replaceAll(state.home + "/", "~/");
export const agent = (source) => ({ claude: "Claude Code", codex: "Codex", gemini: "Gemini CLI" })[source] ?? "";
