package canvas

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/diagram"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// file is a canvas. Obsidian keeps keys that it does not know, so the record
// of what we drew travels with the canvas: through undo, and to other machines.
type file struct {
	Nodes []item           `json:"nodes"`
	Edges []item           `json:"edges"`
	Drawn map[string]drawn `json:"brainsyncd,omitempty"` // by id
	Other jsontext.Value   `json:",embed"`
}

// drawn is an item as we last wrote it.
type drawn struct {
	Sum   string `json:"sum"`
	Place [4]int `json:"place,omitzero"`
}

func placeOf(b diagram.Box) [4]int { return [4]int{b.X, b.Y, b.Width, b.Height} }

// clearance is the least room around a card that is fitted in among others.
const clearance = 30

// Merge draws a diagram into a canvas, which may be "". What a person added,
// moved, reworded or deleted stays so; once they have arranged anything, no
// card moves again. It returns current itself if there is nothing to change,
// and "" if nothing is left to show.
func Merge(current string, d *diagram.Diagram) (string, error) {
	var f file
	if text := strings.TrimSpace(markdown.Decode([]byte(current))); text != "" {
		if err := json.Unmarshal([]byte(text), &f); err != nil {
			return "", fmt.Errorf("not a JSON Canvas, so it is left as it is: %w", err)
		}
	}
	before, err := f.encode()
	if err != nil {
		return "", err
	}
	if f.Drawn == nil {
		f.Drawn = map[string]drawn{}
	}
	var nodes, edges []item
	if len(d.Nodes) > 0 {
		nodes, edges = draw(d)
	}
	f.Edges = f.withoutStale(f.Edges, edges)
	f.Nodes = f.withoutStale(f.Nodes, nodes)
	f.mergeNodes(nodes)
	for _, want := range edges {
		if find(f.Nodes, want.FromNode) != nil && find(f.Nodes, want.ToNode) != nil {
			f.Edges, _ = f.put(f.Edges, want)
		}
	}
	after, err := f.encode()
	switch {
	case after == before:
		return current, err
	case len(f.Nodes) == 0 && len(nodes) == 0:
		return "", err
	}
	return after, err
}

func find(items []item, id string) *item {
	if i := slices.IndexFunc(items, func(it item) bool { return it.ID == id }); i >= 0 {
		return &items[i]
	}
	return nil
}

// withoutStale drops what we drew and no longer want, unless someone reworded it or drew an edge to it.
func (f *file) withoutStale(items, wanted []item) []item {
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool {
		last, ours := f.Drawn[it.ID]
		if !ours || last.Sum != it.sum() || find(wanted, it.ID) != nil ||
			slices.ContainsFunc(f.Edges, func(e item) bool { return e.FromNode == it.ID || e.ToNode == it.ID }) {
			return false
		}
		delete(f.Drawn, it.ID)
		return true
	})
}

// put adds an item or updates its content, and reports whether it is new.
func (f *file) put(items []item, want item) (_ []item, added bool) {
	last, known := f.Drawn[want.ID]
	switch have := find(items, want.ID); {
	case have == nil && known: // deleted
		return items, false
	case have == nil:
		items, added = append(items, want), true
	case have.sum() == last.Sum || have.sum() == want.sum():
		have.content = want.content
	default:
		return items, false
	}
	last.Sum = want.sum()
	f.Drawn[want.ID] = last
	return items, added
}

func (f *file) mergeNodes(wanted []item) {
	arranged := slices.ContainsFunc(f.Nodes, func(n item) bool {
		return f.Drawn[n.ID].Place != placeOf(n.box()) || find(wanted, n.ID) == nil
	})
	dx, dy := 0, 0
	if arranged {
		dx, dy = f.offset(wanted)
	}
	for _, want := range wanted {
		var added bool
		f.Nodes, added = f.put(f.Nodes, want)
		have, box := find(f.Nodes, want.ID), want.box()
		if have == nil || arranged && !added {
			continue
		}
		if box.X, box.Y = box.X+dx, box.Y+dy; arranged && want.Type != "group" {
			box = f.freeSpot(want.ID, box)
		}
		have.place(box)
		f.Drawn[want.ID] = drawn{f.Drawn[want.ID].Sum, placeOf(box)}
		if added && want.Type == "group" { // the order is that of stacking
			f.Nodes = slices.Insert(f.Nodes[:len(f.Nodes)-1], 0, *have)
		}
	}
}

// offset is how far the drawing lies from where the layout has it: as far as
// most of its cards do or, if it is new to the canvas, below all that is there.
func (f *file) offset(wanted []item) (dx, dy int) {
	var xs, ys []int
	var theirs, ours diagram.Box
	for _, want := range wanted {
		ours = ours.Union(want.box())
		if have := find(f.Nodes, want.ID); have != nil {
			xs, ys = append(xs, have.box().X-want.box().X), append(ys, have.box().Y-want.box().Y)
		}
	}
	if len(xs) > 0 {
		slices.Sort(xs)
		slices.Sort(ys)
		return xs[len(xs)/2], ys[len(ys)/2]
	}
	for _, n := range f.Nodes {
		theirs = theirs.Union(n.box())
	}
	return theirs.X - ours.X, theirs.Y + theirs.Height + 4*clearance - ours.Y
}

// freeSpot is the nearest place in the same row that no other card takes.
func (f *file) freeSpot(id string, box diagram.Box) diagram.Box {
	candidates := []diagram.Box{box}
	for _, n := range f.Nodes {
		left, right, other := box, box, n.box()
		left.X, right.X = other.X-box.Width-2*clearance, other.X+other.Width+2*clearance
		candidates = append(candidates, right, left)
	}
	candidates = slices.DeleteFunc(candidates, func(spot diagram.Box) bool { // the one right of all others always is free
		return slices.ContainsFunc(f.Nodes, func(n item) bool { return n.ID != id && n.Type != "group" && n.box().Overlaps(spot.Grown(clearance)) })
	})
	if len(candidates) == 0 { // sizes so large that they overflow
		return box
	}
	return slices.MinFunc(candidates, func(a, b diagram.Box) int { return cmp.Compare(max(a.X-box.X, box.X-a.X), max(b.X-box.X, box.X-b.X)) })
}

func (f *file) encode() (string, error) {
	data, err := json.Marshal(f, json.Deterministic(true), jsontext.WithIndent("\t"))
	return string(data) + "\n", err
}
