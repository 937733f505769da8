// Package subject compares short statements by their words: whether two say
// the same, or speak of the same thing. It knows no synonyms.
package subject

import (
	"iter"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"golang.org/x/text/unicode/norm"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

var (
	filler = sync.OnceValue(func() map[string]bool {
		return lex.Set(`a about across add adopt adr after all also always an and any are as at be because been before but by can
		cross decided decision do does each every everywhere for from has have how if in into is it its learning lesson make must
		need needs new of on only or our prefer project projects repo repos s shared should so t than that the their them then
		there these they this to up use used uses using was we were what when where which while will with you your
		adotar ao aos com como da das de decisao do dos e em for na nas o os ou para por projeto projetos que se sempre ser
		todo todos todas um uma usar`)
	})
	// What follows one of these, up to the end of its clause, is spoken against.
	against = sync.OnceValue(func() map[string]bool {
		return lex.Set(`avoid don doesn drop instead never no not over rather stop without evitar nao nunca sem vez`)
	})
)

// words yields the stems of a text's meaningful words, each with whether the
// text speaks against it. Scripts without spaces yield pairs of characters.
// Stemming is slow, so it is spent only on the words that worthwhile accepts.
func words(text string, worthwhile func(word string) bool) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		plain := strings.Map(func(r rune) rune {
			if r >= 0x300 && r <= 0x36f { // accents
				return -1
			}
			return unicode.ToLower(r)
		}, norm.NFD.String(text))
		env := snowballstem.NewEnv("")
		for clause := range strings.FieldsFuncSeq(plain, func(r rune) bool { return strings.ContainsRune(".,;:!?\n", r) }) {
			negated := false
			for word := range strings.FieldsFuncSeq(clause, func(r rune) bool {
				return !unicode.IsLetter(r) && !unicode.IsDigit(r) && (r < 0x300 || !unicode.IsMark(r))
			}) {
				switch {
				case against()[word]:
					negated = true
				case filler()[word]:
				case strings.ContainsFunc(word, lex.Unspaced):
					for runes := []rune(word); len(runes) > 1; runes = runes[1:] {
						if !yield(string(runes[:2]), negated) {
							return
						}
					}
				case worthwhile(word):
					env.SetCurrent(word)
					if english.Stem(env); !yield(env.Current(), negated) {
						return
					}
				}
			}
		}
	}
}

// Terms are a statement's stems; true marks those that it speaks against.
type Terms map[string]bool

// Of reads a statement.
func Of(text string) Terms {
	terms := Terms{}
	for word, negated := range words(text, func(string) bool { return true }) {
		terms[word] = terms[word] || negated
	}
	return terms
}

// In yields each occurrence of one of the terms in a text.
func (t Terms) In(text string) iter.Seq[string] {
	var starts []string
	for term := range t {
		starts = append(starts, term[:max(1, min(3, len(term)-2))]) // a stem may differ from its word at the end
	}
	mayMatch := func(word string) bool {
		return slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(word, start) })
	}
	return func(yield func(string) bool) {
		for word := range words(text, mayMatch) {
			if _, ok := t[word]; ok && !yield(word) {
				return
			}
		}
	}
}

// overlap counts the common terms, and those of them on which the two disagree.
func (t Terms) overlap(other Terms) (common, opposed int) {
	if len(other) < len(t) {
		t, other = other, t
	}
	for term, negated := range t {
		if theirs, ok := other[term]; ok {
			common++
			if theirs != negated {
				opposed++
			}
		}
	}
	return common, opposed
}

// Same reports whether one statement repeats the other, at most adding a few
// words. Replacing a word, as in "use pnpm" and "use yarn", is not the same.
func (t Terms) Same(other Terms) bool {
	common, opposed := t.overlap(other)
	return common > 0 && opposed == 0 && common == min(len(t), len(other)) && 3*common >= 2*max(len(t), len(other))
}

// Alike reports whether two statements are one in other words.
func (t Terms) Alike(other Terms) bool {
	common, opposed := t.overlap(other)
	return t.Same(other) || common >= 3 && 2*opposed < common && 10*common >= 3*(len(t)+len(other))
}

// Related reports whether two statements are on one subject, agreeing or not.
func (t Terms) Related(other Terms) bool {
	common, opposed := t.overlap(other)
	shorter, longer := min(len(t), len(other)), max(len(t), len(other))
	if common == 1 {
		return shorter <= 2 && (longer <= 4 || opposed == 1)
	}
	// Two words of a long statement may be chance, unless they are all of the other or stand against it.
	telling := common > 2 || common == shorter || opposed > 0 || 3*common >= longer
	return common > 0 && 2*common >= shorter && telling
}
