package search

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	maxQueryWords = 24
	// maxCompletions bounds how many terms of a segment an unfinished word stands for.
	maxCompletions = 16
	minPrefixSize  = 2
)

// word is one word of a query.
type word struct {
	term   string
	prefix string // if set, terms that start so match too, for less
	typed  string // folded, but not stemmed
	worth  score  // of a weight of 1: the rarer the word, the more
}

func wordsOf(query string) []word {
	var words []word
	eachWord(query, func(start, end int) {
		term := termOf(query[start:end])
		if len(words) < maxQueryWords && !slices.ContainsFunc(words, func(w word) bool { return w.term == term }) {
			words = append(words, word{term: term, typed: fold(query[start:end])})
		}
	})
	// One character of an unspaced script says little, and is searched only where it stands alone.
	all := slices.Clone(words)
	return slices.DeleteFunc(words, func(w word) bool {
		r, size := utf8.DecodeRuneInString(w.term)
		return size == len(w.term) && letterOf(r) == unspaced &&
			slices.ContainsFunc(all, func(pair word) bool { return len(pair.term) > size && strings.Contains(pair.term, w.term) })
	})
}

// complete lets the word stand for longer ones too, and reports whether that is new.
func (w *word) complete() bool {
	if w.prefix != "" || len(w.typed) < minPrefixSize {
		return false
	}
	w.prefix = w.typed
	return true
}

func (w *word) matches(term string) bool {
	return term == w.term || w.prefix != "" && strings.HasPrefix(term, w.prefix)
}

// source is one segment, as a search reads it.
type source struct {
	table   Table
	prefix  string
	segment segment
	entries [][]entry // for each word of the query
	times   []byte    // only if the filter cuts through the segment
}

func (s *source) part(name string) ([]byte, error) { return s.table.Get(s.prefix + name) }

// entry is a term as a segment holds it.
type entry struct {
	term       string
	docs, runs int
	postings   []byte // empty if they have a key of their own
}

func (s *source) entriesOf(w *word) (found []entry, err error) {
	if w.term != w.prefix { // or else it is the first of the completions
		if found, err = s.lookUp(w.term, false); err != nil || w.prefix == "" {
			return found, err
		}
	}
	longer, err := s.lookUp(w.prefix, true)
	if len(found) > 0 {
		longer = append(slices.DeleteFunc(longer, func(e entry) bool { return e.term == w.term }), found...)
	}
	return longer, err
}

// lookUp returns the entry of a term or, with complete, those that start with it.
func (s *source) lookUp(start string, complete bool) ([]entry, error) {
	pages := s.prefix + pagePart
	var found []entry
	for from := start; ; {
		key, page, err := s.table.Ceiling(pages + from)
		if err != nil || !strings.HasPrefix(key, pages) {
			return found, err
		}
		var term []byte
		for len(page) > 0 {
			var header [5]int // shared bytes, new bytes, documents, runs, size of the postings
			for i := range header {
				n, size := binary.Uvarint(page)
				header[i], page = int(n), page[size:]
			}
			term = append(term[:header[0]], page[:header[1]]...)
			postings := page[header[1]:][:header[4]]
			page = page[header[1]+header[4]:]
			switch {
			case string(term) < start:
				continue
			case string(term) == start || complete && strings.HasPrefix(string(term), start):
				found = append(found, entry{string(term), header[2], header[3], postings})
				if complete && len(found) < maxCompletions {
					continue
				}
			}
			return found, nil
		}
		from = key[len(pages):] + "\x00"
	}
}
