package audit

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const briefRows = 5

// Render writes a report with a row for each item. Memory files that are within
// their caps share one, and so do skills of one verdict if they are many.
func Render(r Report) string {
	rows := fold(r.Items, Memory, OK, "file")
	for _, verdict := range []Verdict{Unused, Uncertain} {
		rows = fold(rows, Skill, verdict, "skill")
	}
	slices.SortStableFunc(rows, func(a, b Item) int { return b.Tokens - a.Tokens })
	text := r.render(rows)
	if len(r.actionable()) == 0 {
		text += "  Nothing to trim.\n"
	}
	return text
}

// Brief writes only the costliest items that have a remedy.
func Brief(r Report) string {
	rows := r.actionable()
	text := r.render(rows[:min(len(rows), briefRows)])
	if len(rows) > briefRows {
		text += fmt.Sprintf("  %d more in `brainsyncd audit`.\n", len(rows)-briefRows)
	}
	return text
}

func fold(items []Item, category Category, verdict Verdict, noun string) []Item {
	all, members := Item{Category: category, Verdict: verdict, Tier: NoAction}, []string{}
	rest := slices.DeleteFunc(slices.Clone(items), func(item Item) bool {
		member := item.Category == category && item.Verdict == verdict
		if member {
			all.Tokens, members = all.Tokens+item.Tokens, append(members, item.Name)
		}
		return member
	})
	if len(members) <= 3 {
		return slices.Clone(items)
	}
	all.Name, all.Reason = markdown.Count(len(members), noun), markdown.Clip(strings.Join(members, ", "), 70)
	return append(rest, all)
}

func (r Report) render(rows []Item) string {
	var out strings.Builder
	fmt.Fprintf(&out, "Context Audit (project type: %s) — estimates, next-session effect\n", r.ProjectType)
	fmt.Fprintf(&out, "  Loaded ~%s est; reclaimable ~%s auto, ~%s via recommendations.\n", thousands(r.Totals.Loaded), thousands(r.Totals.Auto), thousands(r.Totals.Recommend))
	table := tabwriter.NewWriter(&out, 0, 0, 1, ' ', 0)
	var advice, disable []string
	for _, item := range rows {
		name, state := markdown.Clip(item.Name, 60), "recommended"
		switch {
		case item.Applied:
			state = "applied"
		case item.Tier == NoAction:
			state = "none"
		case item.Category == Memory:
			item.Reason += "; " + item.Action
		case item.Tier == AutoSafe:
			disable = append(disable, name)
		case strings.HasPrefix(item.FixCommand, "/"):
			advice = append(advice, "In Claude Code, for this project alone: "+item.FixCommand)
		default:
			advice = append(advice, item.FixCommand)
		}
		fmt.Fprintf(table, "  %s\t· %s\t· ~%d\t· %s\t· %s (%s)\n", item.Category, name, item.Tokens, item.Verdict, state, item.Reason)
	}
	_ = table.Flush() // a strings.Builder takes all
	if len(disable) > 0 {
		advice = slices.Insert(advice, 0, "brainsyncd audit --apply  # disables the unused servers of "+serverFile)
	}
	for _, line := range advice {
		fmt.Fprintf(&out, "  %s\n", line)
	}
	return out.String()
}

func thousands(tokens int) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", float64(tokens)/1000), ".0") + "k"
}
