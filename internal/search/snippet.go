package search

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	snippetSize = 180 // bytes
	snippetLead = 40  // before the first match
)

// Snippet is one line of a document, around what matched.
type Snippet []Piece

// Piece is a stretch of a Snippet.
type Piece struct {
	Text  string `json:"text"`
	Match bool   `json:"match,omitempty"`
}

// Render joins the pieces, with each match between before and after.
func (s Snippet) Render(before, after string) string {
	var line strings.Builder
	for _, piece := range s {
		if piece.Match {
			piece.Text = before + piece.Text + after
		}
		line.WriteString(piece.Text)
	}
	return line.String()
}

type match struct{ start, end, word int }

func snippetOf(e *event.Event, words []word) Snippet {
	text := markdown.OneLine(strings.Join(slices.DeleteFunc(textOf(e), func(part string) bool { return part == "" }), " · "))
	matches := matchesIn(text, words)
	start, end := 0, len(text)
	if first := richestWindow(matches, words); first.end > snippetSize-snippetLead {
		start = cutNear(text, first.start-snippetLead, first.start)
	}
	if start+snippetSize < end {
		end = cutNear(text, start+snippetSize, min(start+snippetSize+snippetLead/2, len(text)))
	}
	var snippet Snippet
	add := func(piece string, matched bool) {
		if n := len(snippet); n > 0 && snippet[n-1].Match == matched {
			snippet[n-1].Text += piece
		} else if piece != "" {
			snippet = append(snippet, Piece{piece, matched})
		}
	}
	if start > 0 {
		add("…", false)
	}
	at := start
	for _, m := range matches {
		if m.start > at && m.end <= end {
			add(text[at:m.start], false)
			at = m.start
		}
		if m.start >= start && m.end <= end && m.end > at {
			add(text[at:m.end], true)
			at = m.end
		}
	}
	if add(text[at:end], false); end < len(text) {
		add("…", false)
	}
	return snippet
}

func matchesIn(text string, words []word) []match {
	var matches []match
	eachWord(text, func(start, end int) {
		// Stemming is slow, and never changes how a word begins.
		folded := fold(text[start:end])
		for i := range words {
			if w := &words[i]; strings.HasPrefix(folded, w.term[:min(1, len(w.term))]) && w.matches(termOf(folded)) {
				matches = append(matches, match{start, end, i})
			}
		}
	})
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	return matches
}

// richestWindow returns the match from which a snippet shows the most of the query.
func richestWindow(matches []match, words []word) (first match) {
	var most score
	for i, from := range matches {
		var shown uint32
		var worth score
		for _, m := range matches[i:] {
			if m.end > from.start+snippetSize-snippetLead {
				break
			}
			if shown&(1<<m.word) == 0 {
				shown, worth = shown|1<<m.word, worth+words[m.word].worth
			}
		}
		if worth > most {
			most, first = worth, from
		}
	}
	return first
}

// cutNear returns the first space in text[from:to], or else a character's start near from.
func cutNear(text string, from, to int) int {
	if space := strings.IndexByte(text[from:to], ' '); space >= 0 {
		return from + space
	}
	for from > 0 && !utf8.RuneStart(text[from]) {
		from--
	}
	return from
}
