// Package capture plans the notes for what a user hands to the vault: their
// own thoughts, and outside sources.
package capture

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Note is a captured text's place in the vault.
type Note struct {
	Path    string `json:"path"`
	Title   string `json:"title"`
	Already bool   `json:"already_captured,omitempty"`
	// Contradicts are the decisions in force whose subject the text speaks of.
	Contradicts []library.Ref `json:"may_contradict,omitempty"`

	Edits []writer.Edit    `json:"-"`
	Log   []activity.Entry `json:"-"`
}

// Braindump plans a note in _sessions that keeps the text as it was written.
func Braindump(v vault.Vault, text string, approved library.Library, now time.Time) (Note, error) {
	text = strings.TrimSpace(redact.String(markdown.LF(text)))
	if text == "" {
		return Note{}, errors.New("there is no text to capture")
	}
	today := vault.Date(now)
	note := Note{Title: markdown.Clip(text, 80), Contradicts: approved.DecisionsOn(sentences(text)...)}
	head := vault.FrontMatter(today, []string{"session", "braindump"}) + "# Braindump — " + now.Format(markdown.Minute) + "\n\n"
	body := text + vault.Gap(text) + note.contradictions(v)
	connections := ""
	for _, match := range approved.Relevant(text) {
		if !slices.Contains(note.Contradicts, match.Ref) {
			connections += "- " + vault.Link(match.Path, match.Title) + "\n"
		}
	}
	if connections != "" {
		body += "## " + v.Say("Connections", "Conexões") + "\n\n" + connections
	}
	err := note.place(v, vault.Sessions+"/"+today+"-braindump", text, head+body, activity.Braindump)
	return note, err
}

// Claims are the lines of a braindump that start with "decision:", "learning:"
// or "lesson:". They are proposed for review.
func Claims(text string, now time.Time) []review.Candidate {
	kinds := map[string]review.Kind{
		"decision": review.Decision, "decisão": review.Decision, "learning": review.Learning, "lesson": review.Learning, "aprendizado": review.Learning,
	}
	var claims []review.Candidate
	for line := range markdown.Lines(redact.String(text)) {
		label, claim, _ := strings.Cut(line.Text, ":")
		kind := kinds[strings.ToLower(strings.Trim(label, "-* \t"))]
		if claim = markdown.OneLine(strings.TrimLeft(claim, "* ")); kind != "" && claim != "" && line.Kind == markdown.Prose {
			claims = append(claims, review.New(kind, review.Proposed, review.Wording{Text: claim}, now))
		}
	}
	return claims
}

// place takes the first free name, unless a note on the way already holds content.
func (n *Note) place(v vault.Vault, base, content, text string, operation activity.Operation) error {
	n.Path = base + ".md"
	for i := 2; v.Has(n.Path); i++ {
		there, err := v.Read(n.Path)
		if n.Already = holds(there, content); n.Already || err != nil {
			return err
		}
		n.Path = fmt.Sprintf("%s-%d.md", base, i)
	}
	n.Edits = []writer.Edit{v.Put(n.Path, strings.TrimRight(text, "\n")+"\n")}
	n.Log = []activity.Entry{{Operation: operation, Description: n.Title, File: n.Path}}
	return nil
}

func holds(note, content string) bool { return strings.Contains(note, "\n\n"+content+"\n") }

func (n *Note) contradictions(v vault.Vault) string {
	if len(n.Contradicts) == 0 {
		return ""
	}
	text := "## " + v.Say("Decisions it may contradict", "Decisões que pode contradizer") + "\n\n"
	for _, decision := range n.Contradicts {
		text += "- " + vault.Link(decision.Path, decision.Title) + "\n"
	}
	return text + "\n"
}

// sentences cuts prose into the units that are compared with decisions.
func sentences(text string) []string {
	var all []string
	for line := range markdown.Lines(text) {
		if line.Kind == markdown.Prose && !line.Blank() {
			all = append(all, strings.Split(line.Text, ". ")...)
		}
	}
	return all
}
