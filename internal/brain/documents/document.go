// Package documents words the notes of a project's brain. A document is a list
// of blocks, and has none where there is nothing to say.
package documents

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// Document is one note.
type Document struct {
	Path       string // below the brain's folder
	Title      string
	Type       string
	About      string      // its line in the index; "" keeps it out
	Properties [][2]string // front matter that changes over time
	Blocks     []Block
}

// Block is a part of a note that is updated by itself. An empty Body withdraws it.
type Block struct{ Key, Body string }

// EntryPrefix starts the key of a numbered entry. Such a block is never
// withdrawn for being absent, as it may be another machine's.
const EntryPrefix = "entry-"

// Empty reports whether a document has nothing to say.
func (d *Document) Empty() bool {
	return !slices.ContainsFunc(d.Blocks, func(b Block) bool { return b.Body != "" })
}

// section adds a block under a heading, if any of its paragraphs has text.
func (d *Document) section(title string, paragraphs ...string) {
	if body := markdown.Join("\n\n", paragraphs...); body != "" {
		d.block(markdown.Slug(title), "## "+markdown.Escape(title), body)
	}
}

func (d *Document) block(key string, paragraphs ...string) {
	for n, base := 2, key; slices.ContainsFunc(d.Blocks, func(b Block) bool { return b.Key == key }); n++ {
		key = fmt.Sprint(base, "-", n)
	}
	if body := markdown.Join("\n\n", paragraphs...); body != "" {
		d.Blocks = append(d.Blocks, Block{key, body})
	}
}

// Folder is the brain's path from the vault's root.
type Folder string

// link names a file of the brain in full, since every project has a README.
func (f Folder) link(file, label string) string { return vault.Link(path.Join(string(f), file), label) }

func (f Folder) embed(file string) string { return "![[" + path.Join(string(f), file) + "]]" }

// around wraps a text that is not empty.
func around(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func when(condition bool, text string) string {
	if condition {
		return text
	}
	return ""
}

func each[T any](items []T, line func(T) string) (lines []string) {
	for _, item := range items {
		if text := line(item); text != "" {
			lines = append(lines, text)
		}
	}
	return lines
}

func list(lines []string) string { return around("- ", markdown.Join("\n- ", lines...), "") }

// first keeps the start of a list, and counts the rest.
func first(limit int, lines []string) []string {
	if len(lines) <= limit+1 {
		return lines
	}
	return append(lines[:limit:limit], fmt.Sprintf("and %d more", len(lines)-limit))
}

func codes(limit int, names []string) string {
	return strings.Join(first(limit, each(names, markdown.Code)), ", ")
}

func labelled(label, text string) string { return around("**"+label+":** ", text, "") }

func callout(kind, title, body string) string {
	return around("> [!"+kind+"] "+title+"\n> ", strings.ReplaceAll(body, "\n", "\n> "), "")
}

// table leaves out the columns that are empty. Its cells are Markdown.
func table(head []string, rows [][]string) string {
	if len(rows) == 0 {
		return ""
	}
	var out strings.Builder
	used := make([]bool, len(head))
	for i := range head {
		used[i] = slices.ContainsFunc(rows, func(row []string) bool { return row[i] != "" })
	}
	for _, row := range slices.Concat([][]string{head, slices.Repeat([]string{"---"}, len(head))}, rows) {
		for i, cell := range row {
			if used[i] {
				out.WriteString("| " + markdown.Pipes(cell) + " ")
			}
		}
		out.WriteString("|\n")
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func mermaid(source string) string {
	return strings.TrimSuffix(markdown.Fence("mermaid", source), "\n")
}
