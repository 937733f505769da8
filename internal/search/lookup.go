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
	docs   int    // how many documents hold it
	rarity float32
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
		return size == len(w.term) && classOf(r) == unspaced &&
			slices.ContainsFunc(all, func(pair word) bool { return len(pair.term) > size && strings.Contains(pair.term, w.term) })
	})
}

func (w *word) matches(term string) bool {
	return term == w.term || w.prefix != "" && strings.HasPrefix(term, w.prefix)
}

// entry is a term as a segment holds it.
type entry struct {
	term     string
	docs     int
	postings []byte // empty if they have a key of their own
}

// lookUp returns the entry of a term or, with complete, those that start with it.
func (x Index) lookUp(s segment, start string, complete bool) ([]entry, error) {
	pages := x.prefix(s) + pagePart
	var found []entry
	for from := start; ; {
		key, page, err := x.Table.Ceiling(pages + from)
		if err != nil || !strings.HasPrefix(key, pages) {
			return found, err
		}
		var term []byte
		for len(page) > 0 {
			var header [4]int // shared bytes, new bytes, documents, size of the postings
			for i := range header {
				n, size := binary.Uvarint(page)
				header[i], page = int(n), page[size:]
			}
			term = append(term[:header[0]], page[:header[1]]...)
			postings := page[header[1]:][:header[3]]
			page = page[header[1]+header[3]:]
			switch {
			case string(term) < start:
				continue
			case string(term) == start || complete && strings.HasPrefix(string(term), start):
				found = append(found, entry{string(term), header[2], postings})
				if complete && len(found) < maxCompletions {
					continue
				}
			}
			return found, nil
		}
		from = key[len(pages):] + "\x00"
	}
}
