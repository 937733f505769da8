package capture

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/vault/library"
)

// MaxSource is the size in bytes of the largest source that is taken.
const MaxSource = 8 << 20

// SourceTypes are the values of source_type.
var SourceTypes = []string{"article", "doc", "spec", "reference"}

// Source is outside content, and what the user says of it.
type Source struct {
	Content []byte `json:"content"`
	File    string `json:"file,omitempty"` // its name; "" for standard input
	URL     string `json:"url,omitempty"`  // recorded, never fetched
	Title   string `json:"title,omitempty"`
	Author  string `json:"author,omitempty"`
	Type    string `json:"type,omitempty"`
}

// document is a source as Markdown, and what it says of itself.
type document struct{ body, title, author, url, kind string }

// Ingest plans a note in _sources. A source that is already there adds nothing.
func Ingest(v vault.Vault, source Source, approved library.Library, now time.Time) (Note, error) {
	doc, err := source.read()
	if err != nil {
		return Note{}, fmt.Errorf("%s: %w", cmp.Or(source.File, "standard input"), err)
	}
	body := redact.String(doc.body)
	if sections := markdown.Sections(body); len(sections) > 0 && sections[0].Level == 1 && strings.TrimSpace(body[:sections[0].Start]) == "" {
		doc.title, body = vault.Plain(sections[0].Title), body[sections[0].Body:]
	}
	body = strings.TrimRight(strings.TrimLeft(inert(body), "\n"), " \t\n")
	title := cmp.Or(source.Title, doc.title)
	if title == "" && source.File != "" {
		title = vault.NoteName(source.File)
	}
	note := Note{Title: markdown.Clip(redact.String(cmp.Or(title, vault.Plain(body[:min(len(body), 400)]))), 100)}
	if note.Title == "" || body == "" && doc.title == "" {
		return note, fmt.Errorf("%s holds no text", cmp.Or(source.File, "standard input"))
	}
	note.Contradicts = approved.DecisionsOn(append(sentences(body), note.Title)...)

	slug, today := cmp.Or(markdown.Slug(note.Title), "source"), vault.Date(now)
	earlier, err := vault.Files(v.Root, vault.Sources)
	for _, file := range earlier {
		if strings.Contains(file, slug) {
			if text, _ := v.Read(file); holds(text, cmp.Or(body, "# "+markdown.Escape(note.Title))) { // what cannot be read is no twin
				note.Path, note.Already = file, true
				return note, err
			}
		}
	}
	if err != nil {
		return note, err
	}
	tags := []string{"source", cmp.Or(library.DomainTag(note.Title), library.DomainTag(body[:min(len(body), 2000)]), "general")}
	front := vault.FrontMatter(today, tags,
		vault.Field("source_url", cmp.Or(redact.String(cmp.Or(source.URL, doc.url)), "local")),
		vault.Field("source_type", cmp.Or(source.Type, doc.kind)),
		vault.Field("author", cmp.Or(redact.String(strings.Trim(cmp.Or(source.Author, doc.author), "[]")), "unknown")),
		"ingested: "+today+"\n")
	text := front + "# " + markdown.Escape(note.Title) + "\n\n" + body + vault.Gap(body) + note.contradictions(v)
	err = note.place(v, vault.Sources+"/"+today+"-"+slug, body, text, activity.Ingest)
	return note, err
}

func (s Source) read() (document, error) {
	if len(s.Content) > MaxSource {
		return document{}, errors.New("larger than the limit of 8 MiB")
	}
	text := markdown.LF(markdown.Decode(s.Content))
	kind, extension := http.DetectContentType([]byte(text)), strings.ToLower(filepath.Ext(s.File))
	switch {
	case strings.Contains(text, "\x00") || kind == "application/pdf":
		return document{}, fmt.Errorf("it is %s; only HTML, Markdown and plain text can be ingested", http.DetectContentType(s.Content))
	case slices.Contains([]string{".html", ".htm", ".xhtml"}, extension), strings.HasPrefix(kind, "text/html") && !vault.IsNote(s.File):
		return fromHTML(s.Content, s.URL)
	}
	front, body := markdown.SplitFrontMatter(text)
	doc := document{body: body, title: vault.Property(front, "title"), author: vault.Property(front, "author"), kind: "doc"}
	if front != "" {
		doc.body += vault.Gap(body) + markdown.Fence("yaml", front) // its own properties are part of the source
	}
	if url := cmp.Or(vault.Property(front, "source_url"), vault.Property(front, "url"), vault.Property(front, "source")); strings.Contains(url, "://") {
		doc.url = url
	}
	return doc, nil
}

// inert keeps outside text from linking into the vault, and from holding
// commands that Obsidian's Templater plugin would run in a new note.
func inert(text string) string {
	var out strings.Builder
	escape := strings.NewReplacer(`\[[`, `\[\[`, "[[", `\[\[`)
	for line := range markdown.Lines(text) {
		pieces := strings.Split(line.Text, "`")
		for i := 0; i < len(pieces) && line.Kind == markdown.Prose; i += 2 {
			pieces[i] = escape.Replace(pieces[i])
		}
		out.WriteString(strings.ReplaceAll(strings.Join(pieces, "`"), "<%", "<\u2060%") + "\n")
	}
	return out.String()
}
