// Package library reads the notes that hold a vault's knowledge, and finds the
// ones that bear on a task or a statement.
package library

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/subject"
)

// Ref names a note to a reader.
type Ref struct {
	Path    string `json:"path"` // below the vault
	Title   string `json:"title"`
	Summary string `json:"summary,omitempty"` // what was decided or learned, clipped
}

// Note is a note as it was read.
type Note struct {
	Ref
	Text  string
	front string
	body  string

	title, claim func() subject.Terms
}

// Property is a value from the note's front matter.
func (n Note) Property(key string) string { return vault.Property(n.front, key) }

// inForce reports whether the note has not been archived or superseded.
func (n Note) inForce() bool { return !vault.Retired(n.Property("status")) }

// Library is a list of notes.
type Library []Note

// load reads the notes in the folders that keep accepts, without templates and
// folder READMEs. It goes on after a note that cannot be read.
func load(root string, keep func(file string) bool, folders ...string) (Library, error) {
	var notes Library
	var faults []error
	for _, folder := range folders {
		files, err := vault.Files(root, folder)
		faults = append(faults, err)
		for _, file := range files {
			if !vault.IsNote(file) || vault.IsTemplate(file) || vault.NoteName(file) == "README" || !keep(file) {
				continue
			}
			text, err := vault.Read(root, file)
			if faults = append(faults, err); text != "" {
				notes = append(notes, Parse(file, text))
			}
		}
	}
	return notes, errors.Join(faults...)
}

// Approved reads Tier 2: the decisions and the learnings.
func Approved(root string) (Library, error) {
	return load(root, func(string) bool { return true }, vault.Decisions, vault.Learnings)
}

// Knowledge reads what may help with a task. In a vault with a registry that
// is Tier 2, sources, patterns and the wiki; in any other, all but its logs,
// templates and the files that instruct an agent.
func Knowledge(v vault.Vault) (Library, error) {
	folders := []string{""}
	if v.HasRegistry() {
		folders = []string{vault.Decisions, vault.Learnings, vault.Sources, vault.Patterns, vault.Features, "_wiki"}
	}
	return load(v.Root, func(file string) bool { return vault.In(file, vault.Sources) || vault.IsTopical(file) }, folders...)
}

// numbering is the date or number that a title or file name may start with.
var numbering = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(hseos-)?(\d{4}-\d\d-\d\d|adr[- ]?\d+|\d+[.:-])?[\s:—–-]*`)
})

// Unnumbered drops the date or record number from a title or a file's name.
func Unnumbered(title string) string { return cmp.Or(numbering().ReplaceAllString(title, ""), title) }

// Parse reads a note's title and its gist.
func Parse(path, text string) Note {
	note := Note{Ref: Ref{Path: path}, Text: text}
	note.front, note.body = markdown.SplitFrontMatter(text)
	gist := note.body
	for _, section := range markdown.Sections(text) {
		if section.Level == 1 && note.Title == "" {
			note.Title = section.Title
		} else if section.Is("Decision", "Decisão", "Decision outcome", "O que aprendemos", "Core insight", "What we learned") {
			gist = text[section.Body:section.End]
			break
		}
	}
	note.Title = redact.String(vault.Plain(cmp.Or(note.Title, note.Property("title"), strings.ReplaceAll(Unnumbered(vault.NoteName(path)), "-", " "))))
	gist = vault.Plain(FirstParagraph(gist))
	note.Summary = markdown.Clip(redact.Clip(gist, 1000), 200)
	note.title = sync.OnceValue(func() subject.Terms { return subject.Of(Unnumbered(note.Title)) })
	note.claim = sync.OnceValue(func() subject.Terms { return subject.Of(gist) })
	return note
}

// FirstParagraph returns the first run of plain prose, on one line.
func FirstParagraph(text string) string {
	var lines []string
	for line := range markdown.Lines(text) {
		bare := strings.TrimSpace(line.Text)
		labelled := strings.HasPrefix(bare, "**") && (strings.Contains(bare, ":**") || strings.Contains(bare, "**:"))
		switch {
		case line.Kind == markdown.Prose && bare != "" && !labelled && !strings.ContainsAny(bare[:1], "#<>|![=@") && strings.Trim(bare, "-") != "":
			lines = append(lines, bare)
		case lines != nil:
			return strings.Join(lines, " ")
		}
	}
	return strings.Join(lines, " ")
}

// Holding returns the note that already says what a statement does. A decision
// must be repeated; a learning may be in other words.
func (l Library) Holding(statement string, decision bool) (Note, bool) {
	terms, equal := subject.Of(statement), subject.Terms.Alike
	if decision {
		equal = subject.Terms.Same
	}
	for _, note := range l {
		if (decision || !vault.In(note.Path, vault.Decisions)) && (equal(terms, note.claim()) || equal(terms, note.title())) {
			return note, true
		}
	}
	return Note{}, false
}

// reason is where a statement turns from what to why, which would dilute its subject.
var reason = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` (because|since|so that|porque|pois) |[,;] `) })

// DecisionsOn lists the decisions in force on the subject of any of the statements.
func (l Library) DecisionsOn(statements ...string) []Ref {
	var decisions Library
	for _, note := range l {
		if vault.In(note.Path, vault.Decisions) && note.inForce() {
			decisions = append(decisions, note)
		}
	}
	var found []Ref
	flagged := make([]bool, len(decisions))
	for _, statement := range statements {
		if len(found) == len(decisions) {
			break
		}
		terms, main := subject.Of(statement), subject.Terms(nil)
		if at := reason().FindStringIndex(statement); at != nil {
			main = subject.Of(statement[:at[0]])
		}
		for i, note := range decisions {
			if !flagged[i] && (terms.Related(note.title()) || len(main) > 1 && main.Related(note.title()) || len(terms) > 3 && terms.Related(note.claim())) {
				found, flagged[i] = append(found, note.Ref), true
			}
		}
	}
	return found
}
