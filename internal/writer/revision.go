package writer

import (
	"fmt"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// revision is one file's change: the hashes of both sides, and the spans in
// which they differ.
type revision struct {
	Target  Target      `json:"target"`
	Before  string      `json:"before"`
	After   string      `json:"after"`
	Hunks   []hunk      `json:"hunks,omitempty"`
	Mode    fs.FileMode `json:"mode,omitempty"`
	Folders int         `json:"folders,omitempty"`
}

// hunk is bytes, not strings: JSON would mangle what is not UTF-8.
type hunk struct {
	At   int    `json:"at"`   // offset in the file afterwards
	Line int    `json:"line"` // in the file before, from 1
	Old  []byte `json:"old,omitempty"`
	New  []byte `json:"new,omitempty"`
}

// longLine is where a line may well be a whole file, as in minified JSON.
const longLine = 1000

func (d *draft) revision() revision {
	before := d.before.data
	rev := revision{Target: d.target, Before: d.before.hash(), After: d.after.hash(), Mode: d.mode, Folders: d.folders}
	shift, line, counted := 0, 1, 0
	for _, edit := range udiff.Lines(before, d.after.data) {
		line, counted = line+strings.Count(before[counted:edit.Start], "\n"), edit.Start
		h := hunk{At: edit.Start + shift, Line: line, Old: []byte(before[edit.Start:edit.End]), New: []byte(edit.New)}
		shift += len(h.New) - len(h.Old)
		if d.target.Place == Settings || len(h.Old) > longLine*(1+strings.Count(string(h.Old), "\n")) {
			h.narrow() // their settings may hold secrets on the same line
		}
		rev.Hunks = append(rev.Hunks, h)
	}
	return rev
}

// narrow drops what both sides start and end with.
func (h *hunk) narrow() {
	for len(h.Old) > 0 && len(h.New) > 0 && h.Old[0] == h.New[0] {
		h.Old, h.New, h.At = h.Old[1:], h.New[1:], h.At+1
	}
	for len(h.Old) > 0 && len(h.New) > 0 && h.Old[len(h.Old)-1] == h.New[len(h.New)-1] {
		h.Old, h.New = h.Old[:len(h.Old)-1], h.New[:len(h.New)-1]
	}
}

// revert gives the content before the revision from that after it.
func (r revision) revert(after content) content {
	var before strings.Builder
	at := 0
	for _, h := range r.Hunks {
		before.WriteString(after.data[at:h.At])
		before.Write(h.Old)
		at = h.At + len(h.New)
	}
	return content{before.String() + after.data[at:], r.Before != nothing}
}

func (r revision) outcome() Outcome {
	switch nothing {
	case r.Before:
		return Created
	case r.After:
		return Removed
	}
	return Updated
}

func diffLabels(t Target, existed, exists bool) (from, to string) {
	from, to = t.Abs(), t.Abs()
	if !existed {
		from = "/dev/null"
	}
	if !exists {
		to = "/dev/null"
	}
	return from, to
}

func (d *draft) diff() string {
	from, to := diffLabels(d.target, d.before.exists, d.after.exists)
	return udiff.Unified(from, to, d.before.data, d.after.data)
}

// diff is a unified diff without context, which the journal does not keep.
func (r revision) diff() string {
	var out strings.Builder
	from, to := diffLabels(r.Target, r.Before != nothing, r.After != nothing)
	fmt.Fprintf(&out, "--- %s\n+++ %s\n", from, to)
	shift := 0
	for _, h := range r.Hunks {
		dropped, added := terminated(plain(string(h.Old))), terminated(plain(string(h.New)))
		oldLines, newLines := strings.Count(dropped, "\n"), strings.Count(added, "\n")
		// An empty range is numbered by the line above it.
		fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n", h.Line-1+min(oldLines, 1), oldLines, h.Line+shift-1+min(newLines, 1), newLines)
		for line := range strings.Lines(dropped) {
			out.WriteString("-" + line)
		}
		for line := range strings.Lines(added) {
			out.WriteString("+" + line)
		}
		shift += newLines - oldLines
	}
	return strings.ToValidUTF8(out.String(), "\ufffd")
}
