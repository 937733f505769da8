// Bar charts of counts by day. Index 0 of a series is today.

import { svg } from "./dom.js";
import { count, date, dayBefore, daysAgo } from "./format.js";

export const chartDays = 30;
const height = 100;

export const sum = (series) => series.reduce((a, b) => a + b, 0);

// Shifts a card's activity, which ends on its last day of work, to end today.
export function activitySeries(activity) {
  const rest = activity ? daysAgo(activity.last) : 0;
  const shift = (counts) => Array.from({ length: chartDays }, (_, day) => counts?.[day - rest] ?? 0);
  return { all: shift(activity?.events), failed: shift(activity?.failed) };
}

export function evidenceSeries(finding, days) {
  const spread = (daily = []) => {
    const series = Array(days).fill(0);
    for (const day of daily) if (daysAgo(day.date) in series) series[daysAgo(day.date)] = day.count;
    return series;
  };
  const all = spread(finding.evidence.daily);
  return { all, failed: spread(finding.failures?.daily).map((n, day) => Math.min(n, all[day])) };
}

// With pick, each day has a tooltip and can be clicked.
export function chart({ all, failed }, noun, pick) {
  const top = Math.max(1, ...all);
  const left = (day) => (all.length - 1 - day) * 10;
  const bars = (series, size) => series.map((n, day) => size(n) ? `M${left(day) + 1} ${height}v${-size(n).toFixed(1)}h8V${height}z` : "").join("");
  const describe = (day) => `${date(dayBefore(day))}: ${count(all[day], noun)}${failed[day] ? `, ${failed[day]} failed` : ""}`;
  return svg("svg.chart", {
    viewBox: `0 0 ${all.length * 10} ${height}`, preserveAspectRatio: "none", role: "img",
    "aria-label": `${count(sum(all), noun)} in ${all.length} days, ${sum(failed)} failed`,
  },
  svg("path.none", { d: bars(all, (n) => n ? 0 : 4) }),
  svg("path.all", { d: bars(all, (n) => n && Math.max(8, height * n / top)) }),
  svg("path.failed", { d: bars(failed, (n) => n && Math.max(3, height * n / top)) }),
  pick && all.map((n, day) => n && svg("rect", { x: left(day), width: 10, height, onclick: () => pick(dayBefore(day)) }, svg("title", describe(day)))));
}
