// Holds the list of projects, which every view needs, and keeps it current while the page is visible.

import { call } from "./api.js";

const pollEvery = 2000;
const refreshEvery = 15000;

export const state = { projects: [], now: new Date() };
const changes = new EventTarget();

export const projectByID = (id) => state.projects.find((p) => p.id === id);

// Calls listener after each poll, until signal aborts.
export const onPoll = (listener, signal) => changes.addEventListener("poll", listener, { signal });

export async function poll() {
  try {
    const view = await call("projects");
    view.projects.sort((a, b) => Date.parse(b.last_activity ?? 0) - Date.parse(a.last_activity ?? 0) || a.name.localeCompare(b.name));
    Object.assign(state, { vault: "", faults: [], error: null, loaded: true }, view, { now: new Date(view.now) });
  } catch (error) {
    state.error = error;
  }
  changes.dispatchEvent(new Event("poll"));
}

export function keepPolling() {
  document.addEventListener("visibilitychange", () => document.hidden || state.as_of || poll());
  const again = () => setTimeout(async () => {
    if (!document.hidden && !state.as_of) await poll();
    again();
  }, pollEvery);
  again();
}

const refreshed = new Map();

// Has the engine read a project's sources and renew its summary.
export async function refresh(id) {
  if (state.as_of || projectByID(id)?.paused) return;
  refreshed.set(id, Infinity);
  try {
    await call("refresh", { project: id });
  } finally {
    refreshed.set(id, Date.now());
  }
  await poll();
}

export const wasRefreshed = (p) => refreshed.has(p.id);
export const isBehind = (p) => p.card?.revision !== p.revision;
export const isDue = (p) => !state.as_of && !p.paused && Date.now() - (refreshed.get(p.id) ?? 0) > refreshEvery;
