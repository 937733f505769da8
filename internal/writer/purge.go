package writer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// Purge plans the removal of the files and parts about a project that are
// still ours, wherever they are: all of them, or those that only accepts.
// It also returns the files where such text is no longer as we wrote it.
func (w *Writer) Purge(projectID string, only func(Item) bool) (edits []Edit, changed []Target, err error) {
	r := w.newRun(context.Background(), Options{})
	records := r.recordsAbout(projectID)
	items := r.intact(records)
	// From the bottom up, so that a heading goes with the last line under it.
	slices.SortStableFunc(items, func(a, b Item) int {
		return cmp.Or(cmp.Compare(a.Target.Abs(), b.Target.Abs()), cmp.Compare(b.Span.Start, a.Span.Start))
	})
	intact := map[[2]string]bool{}
	for _, item := range items {
		switch intact[[2]string{item.Target.Abs(), item.Key}] = true; {
		case only != nil && !only(item):
		case item.Key == "":
			edits = append(edits, Edit{item.Target, Remove{}})
		default:
			edits = append(edits, Edit{item.Target, Part{Key: item.Key, Find: item.find}})
		}
	}
	headings := map[string]bool{} // written above a part, and left because another came between
	for _, rec := range records {
		headings[strings.TrimSpace(rec.Before)] = true
	}
	for _, rec := range records {
		if only != nil && !only(Item{Target: rec.Target, Key: rec.Key}) {
			continue
		}
		if rec.Key == "" && rec.Seed != "" {
			edits = append(edits, Edit{rec.Target, removeIfOnly(rec.Seed, headings)})
		}
		if rec.Hash != "" && !intact[[2]string{rec.Target.Abs(), rec.Key}] && !project.IsMissing(rec.Target.Abs()) {
			changed = append(changed, rec.Target)
		}
	}
	return edits, changed, *r.ledger.fault
}

func (item Item) find(text string) (Span, bool) {
	own := terminated(item.Text)
	return findNear(text, item.Span.Start, sum(own), len(own))
}

// recordsAbout leaves out seeded files: one goes with its last part, which may be another project's.
func (r *run) recordsAbout(projectID string) (records []record) {
	for _, prefix := range []string{filePrefix, partPrefix} {
		r.ledger.fail(r.table.Each(prefix, func(_ string, value []byte) bool {
			if rec := decode[record](r.ledger, value); rec.Target.Project == projectID && rec.Origin != seeded {
				records = append(records, rec)
			}
			return true
		}))
	}
	for i := range records {
		records[i].Target = r.relocated(records[i].Target)
	}
	return records
}

// removeIfOnly deletes a note that, without its parts, is again as it was started.
func removeIfOnly(seed string, headings map[string]bool) Rewrite {
	return Rewrite{Func: func(current string, exists bool) (string, error) {
		if exists && undatedPrint(current, headings) == seed {
			return "", ErrDelete
		}
		return current, nil
	}}
}

// undatedPrint identifies a note's text without blank lines, the given ones,
// and the "updated" property, which each write moves.
func undatedPrint(data string, without map[string]bool) string {
	var kept []string
	for line := range markdown.Lines(plain(data)) {
		if dated := line.Kind == markdown.FrontMatter && strings.HasPrefix(line.Text, "updated:"); line.Text != "" && !dated && !without[line.Text] {
			kept = append(kept, line.Text)
		}
	}
	return sum(strings.Join(kept, "\n"))
}

// ForgetNames drops what is recorded of the files and parts that are no longer
// there, if match accepts their path or key.
func (w *Writer) ForgetNames(match func(name string) bool) error {
	r := w.newRun(context.Background(), Options{})
	for _, prefix := range []string{filePrefix, partPrefix, holdPrefix} {
		for key, value := range r.ledger.all(prefix) {
			rec := decode[record](r.ledger, value) // a hold has a target and a key too
			rec.Target = w.relocated(rec.Target)
			if match(rec.Target.Path) && project.IsMissing(rec.Target.Abs()) || rec.Key != "" && match(rec.Key) && !r.isIntact(rec) {
				r.ledger.delete(key)
			}
		}
	}
	return r.ledger.flush()
}
