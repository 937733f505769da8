package codemap

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	activityWindow   = 30 * 24 * time.Hour
	activityHalfLife = 3 * 24 * time.Hour
	activityEvents   = 2000
)

// Activity weighs files by how much and how lately they were worked on.
func Activity(trace event.Trace, now time.Time) (map[string]float64, error) {
	weights, seen := map[string]float64{}, 0
	query := event.Query{Kinds: []event.Kind{event.Edit, event.Commit, event.Change}, Since: now.Add(-activityWindow), Until: now, NewestFirst: true}
	return weights, trace.Scan(query, func(e *event.Event) bool {
		paths := e.Paths
		if e.Kind == event.Edit {
			paths = []string{e.Summary}
		} else if e.Machine {
			return true
		}
		for _, file := range paths { // a sweeping change says little of any one file
			weights[file] += math.Exp2(-float64(now.Sub(e.Time))/float64(activityHalfLife)) / float64(max(len(paths), e.Count))
		}
		seen++
		return seen < activityEvents
	})
}

// Outline is the files that matter most, each with its main definitions.
type Outline struct {
	Text    string   `json:"outline"`
	Files   []string `json:"files"`
	Omitted int      `json:"omitted"` // files with definitions that did not fit
	Tokens  int      `json:"tokens"`  // an estimate, on the high side
}

// bytesPerToken is low for source code, so that an outline stays within its budget.
const bytesPerToken = 3.3

// Outline fills a budget of tokens. Weights say which files are of interest;
// what they use, and what uses them, ranks high too.
func (m *Map) Outline(tokens int, weights map[string]float64) Outline {
	var outline Outline
	var text strings.Builder
	room := int(float64(tokens) * bytesPerToken)
	perFile := min(max(tokens/250, 4), 40)
	for _, f := range m.ranked(weights) {
		if f.Definitions == "" {
			continue
		}
		section := ""
		for lines := perFile; lines > 0 && outline.Omitted == 0 && section == ""; lines /= 2 {
			if section = fileOutline(f, lines, weights[f.Path] > 0); text.Len()+len(section) > room {
				section = ""
			}
		}
		if section == "" {
			outline.Omitted++
			continue
		}
		text.WriteString(section)
		outline.Files = append(outline.Files, f.Path)
	}
	outline.Text, outline.Tokens = text.String(), int(math.Ceil(float64(text.Len())/bytesPerToken))
	return outline
}

func fileOutline(f *File, limit int, withPrivate bool) string {
	shown := slices.Collect(f.Definitions.All())
	if !withPrivate && exportsAny(f) {
		shown = slices.DeleteFunc(shown, func(d Definition) bool { return !d.Exported })
	}
	more := max(len(shown)-limit, 0)
	order := func(d Definition) int {
		return slices.Index([]facts.Kind{facts.Function, facts.Method, facts.Constant, facts.Variable, facts.Module}, d.Kind)
	}
	slices.SortStableFunc(shown, func(a, b Definition) int {
		return cmp.Or(falseFirst(!a.Exported, !b.Exported), cmp.Compare(max(order(a), 0), max(order(b), 0)))
	})
	shown = shown[:len(shown)-more]
	slices.SortStableFunc(shown, func(a, b Definition) int { return cmp.Compare(a.Line, b.Line) })

	var text strings.Builder
	text.WriteString(f.Path)
	if f.Purpose != "" {
		text.WriteString(": " + markdown.Clip(f.Purpose, 100))
	}
	for _, d := range shown {
		indent := ""
		if d.Parent != "" && f.Language != "Go" {
			indent = "  "
		}
		fmt.Fprintf(&text, "\n  %d %s%s", d.Line, indent, markdown.Clip(d.Signature, 140))
	}
	if more > 0 {
		fmt.Fprintf(&text, "\n  (%d more)", more)
	}
	return text.String() + "\n"
}

// ranked orders the files by a PageRank over imports that restarts at the files of interest.
func (m *Map) ranked(weights map[string]float64) []*File {
	const rounds, follow, backwards = 12, 0.5, 0.25
	index := make(map[string]int, len(m.Files))
	for i, f := range m.Files {
		index[f.Path] = i
	}
	restart := m.interest(weights)
	uses, usedBy := make([][]int, len(m.Files)), make([][]int, len(m.Files))
	for i, f := range m.Files {
		for _, imported := range f.Imports {
			j := index[imported]
			if uses[i] = append(uses[i], j); f.Type != TypeTest {
				usedBy[j] = append(usedBy[j], i)
			}
		}
	}
	rank := restart
	for range rounds {
		next := slices.Clone(restart)
		for i, r := range rank {
			for _, j := range uses[i] {
				next[j] += r * follow * (1 - backwards) / float64(len(uses[i])+1)
			}
			for _, j := range usedBy[i] {
				next[j] += r * follow * backwards / float64(len(usedBy[i]))
			}
		}
		rank = next
	}
	files := make([]*File, len(m.Files))
	for i := range files {
		files[i] = &m.Files[i]
	}
	slices.SortStableFunc(files, func(a, b *File) int { return cmp.Compare(rank[index[b.Path]], rank[index[a.Path]]) })
	return files
}

// interest gives most of its sum to the weighted files, and the rest to all that ships.
func (m *Map) interest(weights map[string]float64) []float64 {
	total := 0.0
	for _, f := range m.Files {
		total += weights[f.Path]
	}
	interest := make([]float64, len(m.Files))
	for i, f := range m.Files {
		share := 1.0
		switch f.Type {
		case TypeTest, TypeConfig, TypeMigration:
			share = 0
		case TypeEntry, TypeModel:
			share = 4
		case TypeRoute:
			share = 2
		}
		if interest[i] = share / float64(len(m.Files)); total > 0 {
			interest[i] += 4 * weights[f.Path] / total
		}
	}
	return interest
}
