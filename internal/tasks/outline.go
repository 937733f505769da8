package tasks

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// An outline is a document reduced to what can be a task, and to the signs
// that tell a manual from a plan.
type outline struct {
	entries []*entry

	title, opening              string // the first heading, and the prose before the first entry below it
	agentPrompt                 bool   // the front matter is that of an agent, a command or a skill
	lines, codeLines, codeBoxes int
	bytes, proseBytes           int
}

// An entry is a list item, a table row or a heading.
type entry struct {
	line    int
	text    string
	section *section
	heading *section // the section that this entry opens

	box           string // " " if open, "x" if ticked, another mark, or "" for no box
	indent, depth int
	parent        *entry
	hasChildren   bool

	isRow, hasSubject bool
	status            string // a row's status cell
}

// A section is a heading, or a line such as "Next:" that leads into a list.
type section struct {
	text    string
	phrase  phrase
	level   int
	parent  *section
	isTitle bool
	status  string // from a "Status:" line in it

	fields, others int // of its own list items: those such as "Effort: 2 days", and the rest
}

const leadInLevel = 7

func (s *section) heading() string {
	switch {
	case s == nil:
		return ""
	case s.level == leadInLevel:
		return s.parent.heading()
	}
	return s.text
}

func (o *outline) hasBoxes() bool {
	return slices.ContainsFunc(o.entries, func(e *entry) bool { return e.box == " " || e.box == "x" })
}

// attributes are the labels of fields that describe a task and state none.
const attributes = "status|priority|effort|owner|estimate|due|why|rationale|files?|depends on|dependencies|impact|notes?|tracking issue"

type patterns struct{ item, box, status, field, agentKey, tableRule, comment *regexp.Regexp }

var syntax = sync.OnceValue(func() *patterns {
	return &patterns{
		item:      regexp.MustCompile(`^(?:[-*+•]|\d{1,9}[.)])(?:[ \t\x{a0}]+|$)`),
		box:       regexp.MustCompile(`^\[([ \x{a0}\x{3000}]*| ?[xX✓✔] ?|[^\]\d])\](?:[ \t\x{a0}]+|$)`),
		status:    regexp.MustCompile(`(?i)^\W*(?:status|状态)[*_]*[:：](.*)`),
		field:     regexp.MustCompile(`(?i)^\W*(` + attributes + `|what|how|goal|problem|description|size|eta|target|issue)\W{0,2}:`),
		agentKey:  regexp.MustCompile(`^(allowed-tools|argument-hint|tools|alwaysApply):`),
		tableRule: regexp.MustCompile(`^\|?\s*:?-+:?\s*(\|\s*:?-+:?\s*)*\|?$`),
		comment:   regexp.MustCompile(`<!--.*?-->`),
	}
})

// outliner builds an outline line by line.
type outliner struct {
	outline
	section *section
	open    []*entry // the list items that a deeper one would lie in
	wrapped []string // the lines so far of the last item's first paragraph
	above   string   // the line before, if it was prose
	columns []phrase // the header of the table that is being read
}

func outlineOf(text string) *outline {
	text = markdown.LF(text)
	headings := map[int]markdown.Section{}
	for _, s := range markdown.Sections(text) {
		headings[s.Line] = s
	}
	o := outliner{outline: outline{bytes: len(text)}}
	for line := range markdown.Lines(text) {
		o.lines++
		heading, isHeading := headings[line.Number]
		switch {
		case line.Kind == markdown.FrontMatter:
			o.agentPrompt = o.agentPrompt || syntax().agentKey.MatchString(line.Text)
		case isHeading:
			o.enter(heading.Title, heading.Level)
			o.entries = append(o.entries, &entry{line: line.Number, text: heading.Title, section: o.section.parent, heading: o.section})
		case line.Kind == markdown.Prose:
			o.read(line)
		default:
			o.endParagraph()
			if line.Kind == markdown.Fenced {
				o.codeLines++
				o.codeBoxes += count(strings.Contains(line.Text, "- [ ] "))
			}
		}
	}
	o.endParagraph()
	return &o.outline
}

func (o *outliner) enter(text string, level int) {
	o.endParagraph()
	o.open = nil
	parent := o.section
	for parent != nil && parent.level >= level {
		parent = parent.parent
	}
	o.section = &section{text: text, phrase: phraseOf(text), level: level, parent: parent}
	if level == 1 && o.title == "" {
		o.title = text
		// A first heading such as "Done" is a section, not the document's name.
		o.section.isTitle = !words().finished.is(o.section.phrase) && !words().planned.is(o.section.phrase)
	}
}

func (o *outliner) endParagraph() {
	if len(o.wrapped) > 1 {
		o.open[len(o.open)-1].text = strings.TrimSpace(strings.Join(o.wrapped, " "))
	}
	o.wrapped, o.above, o.columns = nil, "", nil
}

func (o *outliner) read(line markdown.Line) {
	rest := strings.TrimLeft(line.Text, " \t>")
	margin := line.Text[:len(line.Text)-len(rest)]
	indent := len(margin) + 3*strings.Count(margin, "\t")
	rest = strings.TrimSpace(rest)
	switch {
	case strings.Contains(rest, "|") && strings.Contains(o.above, "|") && syntax().tableRule.MatchString(rest):
		for _, cell := range markdown.Cells(o.above) {
			o.columns = append(o.columns, phraseOf(cell))
		}
	case strings.Trim(rest, "-*_= ") == "":
		o.endParagraph()
	case o.columns != nil && strings.Contains(rest, "|"):
		o.readRow(line.Number, markdown.Cells(rest))
	case syntax().item.MatchString(rest):
		o.readItem(line.Number, indent, rest[len(syntax().item.FindString(rest)):])
	case o.wrapped != nil && rest[0] != '|' && rest[0] != '<' && (indent > 0 || !isLeadIn(rest)):
		o.wrapped = append(o.wrapped, rest)
	default:
		o.readProse(indent, rest)
	}
}

func (o *outliner) readItem(line, indent int, text string) {
	o.endParagraph()
	e := &entry{line: line, text: text, section: o.section, indent: indent}
	if box := syntax().box.FindStringSubmatch(text); box != nil {
		e.text = text[len(box[0]):]
		switch e.box = strings.TrimSpace(box[1]); e.box {
		case "":
			e.box = " "
		case "X", "✓", "✔":
			e.box = "x"
		}
	}
	// One more space is a slip of the hand, not a level.
	for len(o.open) > 0 && o.open[len(o.open)-1].indent+2 > indent {
		o.open = o.open[:len(o.open)-1]
	}
	if e.depth = len(o.open); e.depth > 0 {
		e.parent = o.open[e.depth-1]
		e.parent.hasChildren = true
	}
	if o.section != nil {
		isField := count(e.depth == 0 && syntax().field.MatchString(text))
		o.section.fields, o.section.others = o.section.fields+isField, o.section.others+1-isField
	}
	o.noteStatus(e.parent, text)
	o.open, o.entries, o.wrapped = append(o.open, e), append(o.entries, e), []string{e.text}
}

// noteStatus gives a "Status: done" line to the item or the heading above it.
func (o *outliner) noteStatus(item *entry, text string) {
	status := syntax().status.FindStringSubmatch(text)
	switch {
	case status == nil:
	case item != nil:
		item.status = status[1]
	case o.section != nil:
		o.section.status = status[1]
	}
}

func (o *outliner) readProse(indent int, text string) {
	o.endParagraph()
	if indent == 0 || len(o.open) == 0 {
		if len(o.open) > 0 && o.section != nil && o.section.level == leadInLevel {
			o.section = o.section.parent // the list that it led into has ended
		}
		o.open = nil
		o.noteStatus(nil, text)
		if isLeadIn(text) {
			o.enter(text, leadInLevel)
		}
	}
	if len(o.entries) <= 1 && len(o.opening) < 1000 {
		o.opening += " " + text
	}
	o.above, o.proseBytes = text, o.proseBytes+len(text)
}

func isLeadIn(text string) bool {
	bare := strings.Trim(text, "*_")
	bold := strings.HasPrefix(text, "**") && strings.HasSuffix(text, "**") && !strings.Contains(bare, "**")
	return len(text) <= 60 && (bold || strings.HasSuffix(bare, ":") || strings.HasSuffix(bare, "："))
}

// readRow takes a row's text from the column that names work, else from the
// first that holds more than a number, an id or a priority.
func (o *outliner) readRow(line int, row []string) {
	if len(o.columns) > 0 && words().otherColumns.is(o.columns[0]) {
		return
	}
	e := &entry{line: line, section: o.section, isRow: true}
	for i, cell := range row[:min(len(row), len(o.columns))] {
		switch cell = strings.ReplaceAll(cell, `\|`, "|"); {
		case words().statusColumns.in(o.columns[i]):
			e.status = cell
		case e.hasSubject || isCode().MatchString(cell):
		case words().subjectColumns.in(o.columns[i]):
			e.text, e.hasSubject = cell, true
		case e.text == "":
			e.text = cell
		}
	}
	o.entries = append(o.entries, e)
}

var isCode = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^[^\pL\d]*(([a-z]{0,8}[-_]){0,2}[a-z]{0,3}[\d.-]+|high|medium|low|critical|must|should|could)?[^\pL\d]*$`)
})

// tidy makes an entry's text fit to be shown.
func tidy(text string) string {
	if strings.Contains(text, "<!--") {
		text = syntax().comment.ReplaceAllString(text, "")
	}
	return redact.String(markdown.OneLine(text))
}
