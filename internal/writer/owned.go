package writer

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// State says what has become of the file or part that an edit aims at. It
// writes nothing, and starts no process.
func (w *Writer) State(edit Edit) (State, error) {
	r := w.newRun(context.Background(), Options{})
	d := r.newDraft(edit.Target)
	defer r.enter([]*draft{d})()
	if err := d.load(); errors.As(err, new(held)) {
		return "", fmt.Errorf("%s %w", edit.Target.Abs(), err)
	} else if err != nil {
		return "", err
	}
	state, err := d.stateOf(edit.Change)
	return state, errors.Join(err, *r.ledger.fault)
}

func (d *draft) stateOf(change Change) (State, error) {
	switch change := change.(type) {
	case Part:
		s, _, err := change.look(d)
		return s.state(), err
	case File:
		state := change.look(d).state()
		if change.Group == "" {
			return state, nil
		}
		folder := d.target
		folder.Path = change.Group
		others, err := d.run.groupState(folder, map[string]bool{cleanPath(d.target.Path): true})
		return worse(state, others), err
	}
	return File{}.look(d).state(), nil
}

// Item is a file or a part that is still as we wrote it.
type Item struct {
	Target Target `json:"target"`
	Key    string `json:"key,omitempty"` // "" for a whole file
	Span   Span   `json:"-"`             // of a part, in the text with LF line ends and no BOM
	Text   string `json:"-"`             // likewise
}

// Owned lists what is still ours in a file, or below a folder; an empty Path
// means the whole root. A file made for parts is listed both whole, while
// nobody else has touched it, and by its parts.
func (w *Writer) Owned(at Target) ([]Item, error) {
	r := w.newRun(context.Background(), Options{})
	defer r.enter([]*draft{r.newDraft(at)})()
	return r.intact(slices.Concat(r.records(filePrefix, at), r.records(partPrefix, at))), *r.ledger.fault
}

// intact picks the records whose text is still there. It reads a file once for
// all its records in a row.
func (r *run) intact(records []record) []Item {
	var items []Item
	var path, text string
	var now content
	var last Span // of the part before, which may be this one's heading
	for _, rec := range records {
		if path != rec.Target.Abs() {
			path = rec.Target.Abs()
			now, _ = r.read(rec.Target) // what cannot be read is not known to be ours
			text, last = plain(now.data), Span{End: -1}
		}
		if rec.Key == "" && rec.matches(now.print()) {
			items = append(items, Item{Target: rec.Target, Text: text})
		} else if span, found := findNear(text, last.End, rec.Hash, rec.Size); found && (!rec.Once || !isAnnotated(text, span)) {
			items, last = append(items, Item{rec.Target, rec.Key, span, text[span.Start:span.End]}), span
		}
	}
	return items
}

// isAnnotated is true of a lone heading that someone has written under.
func isAnnotated(text string, span Span) bool {
	own, rest, _ := strings.Cut(text[span.Start:span.End], "\n")
	next, _, _ := strings.Cut(strings.TrimLeft(text[span.End:], " \t\n"), "\n")
	level, _ := markdown.Heading(own)
	nextLevel, _ := markdown.Heading(next)
	return level > 0 && rest == "" && next != "" && (nextLevel == 0 || nextLevel > level)
}

func (r *run) isIntact(rec record) bool { return len(r.intact([]record{rec})) > 0 }
