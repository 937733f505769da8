package tasks

import (
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Task is one piece of open work.
type Task struct {
	File       string   `json:"file"`
	Line       int      `json:"line"`
	Text       string   `json:"text"`              // Markdown, wrapped lines joined, secrets removed
	Section    string   `json:"section,omitempty"` // the nearest heading
	Depth      int      `json:"depth,omitempty"`   // 0 unless it lies inside another list item
	InProgress bool     `json:"in_progress,omitempty"`
	Domains    []string `json:"domains"`
}

// Document is the work that one file states.
type Document struct {
	File string `json:"file"`
	Open []Task `json:"open"` // in file order
	// Started holds the boxes marked [/] or [~]. Markdown knows no such box,
	// so they count as neither open nor ticked.
	Started []Task `json:"started,omitempty"`
	Ticked  int    `json:"ticked"`
	// Boxes says that the file keeps its tasks in checkboxes. Without them,
	// Open is inferred from wording and may hold work that has long been done.
	Boxes bool `json:"boxes"`
}

// Parse reads the tasks of one Markdown document. The file's name says how to
// read a text without boxes: in a to-do list every item is work, in a roadmap or
// a PRD those that are worded or headed as work, and in any other file only
// those under a heading such as "Next" or "TODO". A manual holds none.
func Parse(file, text string) Document {
	o := outlineOf(text)
	d := Document{File: file}
	switch {
	case o.isManual(file):
	case o.hasBoxes():
		d.readBoxes(o)
	default:
		g := genreOf(file)
		d.readWording(o, g)
		if g == roadmap && len(d.Open)+d.Ticked == 0 && words().planned.in(phraseOf(o.opening)) {
			d.readWording(o, todoList) // grouped by topic, and only its opening says that it is all to come
		}
	}
	return d
}

func (d *Document) readBoxes(o *outline) {
	d.Boxes = true
	for _, e := range o.entries {
		switch {
		case e.box == "x":
			d.Ticked++
		case e.text == "":
		case e.box == " ":
			d.Open = append(d.Open, d.task(e))
		case e.box == "/" || e.box == "~":
			d.Started = append(d.Started, d.task(e))
		}
	}
}

func (d *Document) task(e *entry) Task {
	text := tidy(e.text)
	underway := words().underway
	started := e.box == "/" || e.box == "~" || underway.in(phraseOf(e.status)) || marked(e.text, underway)
	for s := e.section; s != nil && !started; s = s.parent {
		started = underway.in(s.phrase)
	}
	return Task{File: d.File, Line: e.line, Text: text, Section: tidy(e.section.heading()), Depth: e.depth, InProgress: started, Domains: Domains(text)}
}

// marked reports whether an item carries one of the words as a label: as an
// emoji, in brackets, or set off at its start or end.
func marked(text string, labels vocabulary) bool {
	parts := strings.FieldsFunc(strings.ReplaceAll(text, " - ", "—"), func(r rune) bool { return strings.ContainsRune("()[]:—–*（）：【】", r) })
	for _, part := range parts {
		if labels.is(phraseOf(part)) {
			return true
		}
	}
	return strings.ContainsFunc(text, func(r rune) bool { return r >= '☀' && labels.is(phrase(" "+string(r)+" ")) })
}

// genre is what a file's name says it is.
type genre int

const (
	other genre = iota
	todoList
	roadmap
	requirements
)

func genreOf(file string) genre {
	name := strings.ToLower(lex.FileStem(file))
	parts := phraseOf(name).words()
	switch {
	case len(parts) > 1 && words().writeUps.is(phraseOf(parts[len(parts)-1])), len(parts) > 2 && words().writeUps.in(phraseOf(path.Dir(file))):
		return other
	case strings.Contains(name, "roadmap"):
		return roadmap
	case strings.Contains(name, "prd"), strings.Contains(name, "requirement"):
		return requirements
	case len(parts) <= 3 && (strings.Contains(name, "todo") || strings.Contains(name, "backlog")),
		name == "tasks", name == "task", strings.Join(parts, "") == "tasklist":
		return todoList
	default:
		return other
	}
}

// IsStanding reports whether the file is a to-do list or roadmap that outlasts
// its tasks, as opposed to the plan for one feature, phase or day.
func (d Document) IsStanding() bool {
	name, depth := strings.ToLower(lex.FileStem(d.File)), strings.Count(d.File, "/")
	plain := len(phraseOf(name).words()) <= 2 && !strings.ContainsAny(name, "0123456789")
	g := genreOf(d.File)
	return (g == todoList || g == roadmap) && (depth == 0 || plain && (depth == 1 || !strings.Contains(name, "task")))
}

// isManual reports whether the document explains something to its reader and
// merely has a matching name. One sign is not enough, and a ticked box shows
// that somebody works from the file.
func (o *outline) isManual(file string) bool {
	if strings.HasPrefix(o.title, "Synapse Skill Recommendations") || o.agentPrompt {
		return true
	}
	boxes, headings := 0, 0
	for _, e := range o.entries {
		if e.box == "x" {
			return false
		}
		if e.box != "" {
			boxes++
		}
		if e.heading != nil && words().manualHeadings.opens(e.heading.phrase) {
			headings++
		}
	}
	folder := phraseOf(strings.ReplaceAll(path.Dir(file), "_", " "))
	// Among the docs, a page on tasks or todos is as likely as a list of them.
	name := strings.ToLower(path.Base(file))
	onTopic := boxes == 0 && words().docFolders.in(folder) && (strings.Contains(name, "task") || strings.Contains(name, "todos")) && genreOf(file) <= todoList
	says := count(words().manualTitles.in(phraseOf(o.title)), words().manualOpenings.in(phraseOf(o.opening)), o.codeBoxes > boxes,
		onTopic || words().manualFolders.in(folder))
	looks := count(headings >= 2, o.codeLines*4 > o.lines, onTopic && o.proseBytes*3 > o.bytes)
	return says+looks >= 2 && (says > 0 || boxes == 0)
}

func count(signs ...bool) (n int) {
	for _, sign := range signs {
		if sign {
			n++
		}
	}
	return n
}
