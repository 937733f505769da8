package snapshot

import (
	"crypto/sha256"
	"encoding/base32"
	"maps"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	listOpen  = "<!-- brainsyncd:"
	listClose = " -->"
	updated   = "> Updated: "
)

// document is a page's file, line by line.
type document struct {
	bom, newline string
	lines        []line
	listed       bool            // it had a list of our lines
	gone         map[string]bool // checksums of our lines that someone removed
}

type line struct {
	text, end string
	inert     bool // front matter, code or a comment
	ours      bool
	gap       bool // ours, along with a blank line above it
}

func (l line) blank() bool { return strings.TrimSpace(l.text) == "" }

func (l line) level() int {
	level, _ := markdown.Heading(l.text)
	if l.inert {
		return 0
	}
	return level
}

func (l line) sum() string {
	text := l.text
	if l.gap {
		text = "\n" + text
	}
	hash := sha256.Sum256([]byte(text))
	return strings.ToLower(base32.StdEncoding.EncodeToString(hash[:5])[:6])
}

func isItem(text string) bool { return strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "* ") }

func parse(text string) *document {
	d := &document{newline: markdown.LineEnd(text), gone: map[string]bool{}}
	if strings.HasPrefix(text, markdown.BOM) {
		d.bom = markdown.BOM
	}
	for l := range markdown.Lines(text) {
		if sums, ok := strings.CutPrefix(l.Text, listOpen+" "); ok && l.Kind == markdown.Comment && strings.HasSuffix(sums, listClose) {
			for sum := range strings.FieldsSeq(strings.TrimSuffix(sums, listClose)) {
				d.gone[sum] = true
			}
			if n := len(d.lines); n > 0 && d.lines[n-1].text == "" && (l.End == len(text) || strings.IndexByte("\r\n", text[l.End]) >= 0) {
				d.lines = d.lines[:n-1] // the blank line above the list is ours too
			}
			d.listed = true
			continue
		}
		d.lines = append(d.lines, line{text: l.Text, end: text[l.Start+len(l.Text) : l.End], inert: l.Kind != markdown.Prose})
	}
	d.recognise()
	return d
}

// recognise marks the listed lines as ours, and takes our blank lines out.
func (d *document) recognise() {
	kept := d.lines[:0]
	for _, l := range d.lines {
		for _, gap := range []bool{false, true} {
			if l.gap = gap; len(d.gone) > 0 && !l.inert && d.gone[l.sum()] {
				delete(d.gone, l.sum())
				l.ours = true
				break
			}
		}
		n := len(kept)
		if l.gap = l.gap && l.ours && n > 0 && kept[n-1].text == ""; l.gap {
			kept = kept[:n-1]
		}
		kept = append(kept, l)
	}
	d.lines = kept
}

func (d *document) hasOthers() bool {
	return slices.ContainsFunc(d.lines, func(l line) bool { return !l.ours && !l.blank() })
}

func (d *document) hasOurs() bool {
	return len(d.gone) > 0 || slices.ContainsFunc(d.lines, func(l line) bool { return l.ours })
}

func (d *document) deleted(text string) bool {
	return d.gone[line{text: text}.sum()] || d.gone[line{text: text, gap: true}.sum()]
}

// forget drops the memory of deleted lines that the page would no longer write.
func (d *document) forget(p Page) {
	wanted := map[string]bool{}
	want := func(text string) {
		wanted[line{text: text}.sum()], wanted[line{text: text, gap: true}.sum()] = true, true
	}
	for _, s := range p.Sections {
		want("## " + s.Title)
		for _, l := range s.Lines {
			want(l.Text)
		}
	}
	maps.DeleteFunc(d.gone, func(sum string, _ bool) bool { return !wanted[sum] })
}

// withdraw drops our lines, but for the title and any heading that someone else's text stands under.
func (d *document) withdraw() {
	clear(d.gone)
	needed := false
	for i := len(d.lines) - 1; i >= 0; i-- {
		switch l := &d.lines[i]; {
		case l.level() == 1 || l.level() > 1 && (needed || !l.ours):
			l.ours, needed = false, false
		case l.ours:
			d.lines = slices.Delete(d.lines, i, i+1)
		case !l.blank():
			needed = true
		}
	}
}

func (d *document) String() string {
	var out strings.Builder
	out.WriteString(d.bom)
	listed, sums := d.hasOurs(), slices.Sorted(maps.Keys(d.gone))
	blankLine := func() string {
		if d.newline == "\n" && strings.HasSuffix(out.String(), "\r") {
			return "\r\n" // a lone LF would join the CR above
		}
		return d.newline
	}
	for i, l := range d.lines {
		if l.gap {
			out.WriteString(blankLine())
		}
		if l.end == "" && (listed || i < len(d.lines)-1) {
			l.end += d.newline
		}
		out.WriteString(l.text + l.end)
		if l.ours {
			sums = append(sums, l.sum())
		}
	}
	if listed {
		out.WriteString(blankLine() + listOpen + " " + strings.Join(sums, " ") + listClose + d.newline)
	}
	return out.String()
}

func (d *document) length() int {
	n := len(d.lines)
	for _, l := range d.lines {
		if l.gap {
			n++
		}
	}
	if d.hasOurs() {
		n += 2
	}
	return n
}

func (d *document) own(text string, gap bool) line {
	return line{text: text, end: d.newline, ours: true, gap: gap}
}

func (d *document) insert(at int, lines ...line) { d.lines = slices.Insert(d.lines, at, lines...) }

func (d *document) stamp(date string) {
	for i, l := range d.lines {
		if l.ours && strings.HasPrefix(l.text, updated) {
			d.lines[i].text = updated + date
		}
	}
}
