package detect

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

const (
	minSessions = 3
	minDays     = 3

	// A session's occurrences on one day count this often, at most, towards a
	// priority. Retrying a failure is one episode; repeating work is more work.
	perEpisode = 1
	perSitting = 3

	staleDays = 30 // without evidence, after which a pattern is no longer urgent
)

// group is the occurrences of one pattern, oldest first.
type group []*act

// add appends an act unless it was the last one added.
func (g *group) add(a *act) {
	if len(*g) == 0 || (*g)[len(*g)-1] != a {
		*g = append(*g, a)
	}
}

func (g group) where(keep func(*act) bool) group {
	var kept group
	for _, a := range g {
		if keep(a) {
			kept = append(kept, a)
		}
	}
	return kept
}

func union(groups ...group) group {
	all := slices.Concat(groups...)
	slices.SortStableFunc(all, func(a, b *act) int { return a.time.Compare(b.time) })
	seen := map[*act]bool{}
	return slices.DeleteFunc(all, func(a *act) bool {
		again := seen[a]
		seen[a] = true
		return again
	})
}

func (g group) sessions() int {
	seen := map[int]bool{}
	for _, a := range g {
		seen[a.session] = true
	}
	return len(seen)
}

func (g group) turns() map[int]bool {
	seen := map[int]bool{}
	for _, a := range g {
		seen[a.turn] = true
	}
	return seen
}

func (g group) daily() []finding.DayCount {
	var days []finding.DayCount
	for _, a := range g {
		days = countDay(days, a.date)
	}
	return days
}

func countDay(days []finding.DayCount, date string) []finding.DayCount {
	if len(days) == 0 || days[len(days)-1].Date != date {
		days = append(days, finding.DayCount{Date: date})
	}
	days[len(days)-1].Count++
	return days
}

// recurs reports whether the group is spread widely enough to be a pattern.
func (g group) recurs() bool {
	return len(g) >= minSessions && len(g.daily()) >= minDays && g.sessions() >= minSessions
}

// isHabit reports whether the group is in many sessions, or in a good share of
// all's. Advice that fits any project needs more than three occasions.
func (g group) isHabit(all group) bool {
	const many, share = 6, 3
	return g.sessions() >= many || share*g.sessions() >= all.sessions()
}

func (g group) evidence() finding.Evidence {
	if len(g) == 0 {
		return finding.Evidence{}
	}
	daily := g.daily()
	return finding.Evidence{
		Times: len(g), Sessions: g.sessions(), Days: len(daily), Daily: daily,
		First: g[0].time.UTC(), Last: g[len(g)-1].time.UTC(),
	}
}

func (g group) pitfall(problem, remedy string) finding.Pitfall {
	return finding.Pitfall{Problem: problem, Remedy: remedy, Times: len(g), Sessions: g.sessions()}
}

// groups sorts acts by a key.
type groups[K cmp.Ordered] map[K]*group

func (gs groups[K]) add(key K, a *act) {
	if gs[key] == nil {
		gs[key] = &group{}
	}
	gs[key].add(a)
}

// ranked returns the keys, that of the most sessions first.
func (gs groups[K]) ranked() []K {
	sessions := make(map[K]int, len(gs))
	for key, g := range gs {
		sessions[key] = g.sessions()
	}
	return slices.SortedFunc(maps.Keys(gs), func(a, b K) int {
		return cmp.Or(sessions[b]-sessions[a], len(*gs[b])-len(*gs[a]), cmp.Compare(a, b))
	})
}

// recurring returns the ranked keys of the groups that recur.
func (gs groups[K]) recurring() []K {
	kept := maps.Clone(gs)
	maps.DeleteFunc(kept, func(_ K, g *group) bool { return !g.recurs() })
	return kept.ranked()
}

// mined completes a finding with the evidence of g. Its rate is that of the
// last window of work or of the whole history, whichever is higher. It returns
// nothing if a raised threshold asks for more.
func (h *History) mined(f finding.Finding, g group, limit int) []finding.Finding {
	analysis := h.Settings.Analysis
	if analysis.Threshold > settings.Default().Analysis.Threshold && len(g) < analysis.Threshold {
		return nil
	}
	type sitting struct {
		session int
		date    string
	}
	first, last := h.acts[0].time, h.acts[len(h.acts)-1].time
	start := last.AddDate(0, 0, -analysis.WindowDays)
	counted := map[sitting]int{}
	var recent, all float64
	for _, a := range g {
		if counted[sitting{a.session, a.date}]++; counted[sitting{a.session, a.date}] > limit {
			continue
		}
		if all++; a.time.After(start) {
			recent++
		}
	}
	window := float64(analysis.WindowDays)
	f.Evidence = g.evidence()
	f.Evidence.PerDay = max(recent/window, all/max(window, math.Ceil(last.Sub(first).Hours()/24)))
	f.Priority = finding.ByRate(f.Evidence.PerDay)
	if f.Evidence.Last.Before(h.Now.AddDate(0, 0, -staleDays)) {
		f.Priority = min(f.Priority, finding.Medium)
	}
	return []finding.Finding{f}
}

// list joins items as prose: "a, b and c".
func list(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

func head[T any](items []T, n int) []T { return items[:min(len(items), n)] }
