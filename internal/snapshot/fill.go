package snapshot

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// fill replaces our lines with those of the page.
func (d *document) fill(p Page) {
	if !slices.ContainsFunc(p.Sections, func(s Section) bool { return len(s.Lines) > 0 }) && !d.hasOthers() {
		if d.listed {
			*d = document{}
		}
		return
	}
	d.open(p)
	// A line of ours that has come to stand under a heading of someone else's is stale there.
	known := false
	d.lines = slices.DeleteFunc(d.lines, func(l line) bool {
		if l.level() > 0 {
			known = slices.ContainsFunc(p.Sections, func(s Section) bool { return d.titled(l, s.Title) })
		}
		return l.ours && !known && l.level() == 0 && !strings.HasPrefix(l.text, updated)
	})
	for i := range p.Sections {
		d.fillSection(p, i)
	}
}

// open gives a new page its title.
func (d *document) open(p Page) {
	if !d.listed && !d.hasOthers() {
		d.insert(0, d.own("# "+p.Title, false), d.own(updated+p.Date, true))
	}
}

func (d *document) fillSection(p Page, index int) {
	s := p.Sections[index]
	var wanted []string
	for _, l := range s.Lines {
		said := slices.ContainsFunc(d.lines, func(other line) bool { return !other.ours && other.text == l.Text })
		if !said && !d.deleted(l.Text) && !slices.Contains(wanted, l.Text) {
			wanted = append(wanted, l.Text)
		}
	}
	heading := d.heading(s.Title)
	if heading < 0 && (len(wanted) == 0 || d.deleted("## "+s.Title)) {
		return
	}
	if heading < 0 {
		heading = d.addHeading(p, index)
	}
	at := d.clear(heading)
	if at < 0 {
		at = d.contentEnd(heading)
		if first := slices.IndexFunc(d.lines[heading+1:at], func(l line) bool { return !l.blank() }); s.Log && first >= 0 {
			if top := d.lines[heading+1+first]; isItem(top.text) && !top.inert {
				at = heading + 1 + first
			}
		}
	}
	for i, text := range wanted {
		d.insert(at+i, d.own(text, i == 0 && d.needsGap(at, text)))
	}
	if d.lines[heading].ours && d.contentEnd(heading) == heading+1 {
		d.lines = slices.Delete(d.lines, heading, heading+1)
	}
}

// clear removes our lines below a heading, and returns where the first stood, or -1.
func (d *document) clear(heading int) int {
	first := -1
	for i := d.end(heading) - 1; i > heading; i-- {
		if d.lines[i].ours {
			d.lines, first = slices.Delete(d.lines, i, i+1), i
		}
	}
	return first
}

func (d *document) titled(l line, title string) bool {
	_, own := markdown.Heading(l.text)
	return l.level() == 2 && markdown.Section{Title: own}.Is(title)
}

// heading finds a section, preferring the one that we made, or returns -1.
func (d *document) heading(title string) int {
	if i := slices.IndexFunc(d.lines, func(l line) bool { return l.ours && d.titled(l, title) }); i >= 0 {
		return i
	}
	return slices.IndexFunc(d.lines, func(l line) bool { return d.titled(l, title) })
}

// addHeading puts a section before the next of the page's, else after the one
// before it, else last.
func (d *document) addHeading(p Page, index int) int {
	at := len(d.lines)
	for _, s := range p.Sections[:index] {
		if previous := d.heading(s.Title); previous >= 0 {
			for at = d.end(previous); at < len(d.lines) && d.lines[at].level() > 2; {
				at = d.end(at)
			}
		}
	}
	for _, s := range slices.Backward(p.Sections[index+1:]) {
		if next := d.heading(s.Title); next >= 0 {
			at = next
		}
	}
	for at > 0 && d.lines[at-1].blank() {
		at--
	}
	d.insert(at, d.own("## "+p.Sections[index].Title, at > 0))
	return at
}

// end is where the next heading stands.
func (d *document) end(heading int) int {
	at := heading + 1
	for at < len(d.lines) && d.lines[at].level() == 0 {
		at++
	}
	return at
}

func (d *document) contentEnd(heading int) int {
	at := d.end(heading)
	for d.lines[at-1].blank() {
		at--
	}
	return at
}

// needsGap reports whether a line put here would run into the one above.
func (d *document) needsGap(at int, text string) bool {
	above := d.lines[at-1]
	return !above.blank() && above.level() == 0 && (!isItem(above.text) || !isItem(text))
}
