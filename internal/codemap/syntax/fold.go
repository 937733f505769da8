package syntax

import (
	"sort"
	"strings"
)

// A Fold is a stretch of source that the parser is spared: it gets the Stub,
// which must make one node without named children. That node then has the
// text, and those after it the lines, of the source itself. A stub is empty
// brackets if a reader may yet ask what is in them, and else a word or a comment.
type Fold struct {
	Start, End int
	Stub       string
}

// seam is where a fold lies in the folded text, and what has been taken out up to its end.
type seam struct {
	start, end, bytes, rows int
	brackets                bool
}

// fold puts the stubs in. The folds are in order and do not overlap.
func fold(source string, folds []Fold) (string, []seam) {
	if len(folds) == 0 {
		return source, nil
	}
	size := len(source)
	for _, f := range folds {
		size += len(f.Stub) - (f.End - f.Start)
	}
	var text strings.Builder
	text.Grow(size)
	seams, copied, rows := make([]seam, len(folds)), 0, 0
	for i, f := range folds {
		text.WriteString(source[copied:f.Start])
		text.WriteString(f.Stub)
		copied, rows = f.End, rows+strings.Count(source[f.Start:f.End], "\n")
		seams[i] = seam{text.Len() - len(f.Stub), text.Len(), f.End - text.Len(), rows, strings.IndexByte("([{", f.Stub[0]) >= 0}
	}
	text.WriteString(source[copied:])
	return text.String(), seams
}

// unfold moves the records to their places in the source. It reports whether
// each stub made a node: one that did not was put in a string, say.
func unfold(records []record, seams []seam) bool {
	var passed seam
	stubs, ahead := 0, seams
	for i := range records {
		r := &records[i]
		start, end := int(r.start), int(r.end)
		for len(ahead) > 0 && ahead[0].end <= start {
			passed, ahead = ahead[0], ahead[1:]
		}
		last := passed
		if len(ahead) > 0 && ahead[0].end <= end {
			last = seamBefore(ahead, end)
			if last.start == start && last.end == end && int(r.after) == i+1 {
				r.folded, stubs = last.brackets, stubs+1
			}
		}
		r.start, r.end, r.row = uint32(start+passed.bytes), uint32(end+last.bytes), r.row+uint32(passed.rows)
	}
	return stubs == len(seams)
}

// seamBefore is the last seam that ends at or before an offset of the folded text, if any.
func seamBefore(seams []seam, offset int) (last seam) {
	if i := sort.Search(len(seams), func(i int) bool { return seams[i].end > offset }); i > 0 {
		last = seams[i-1]
	}
	return last
}
