package lang

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

type node = facts.Node

// reader is the state of reading one file.
type reader struct {
	path, source    string
	stem, plainStem string // its name without the extension, and without separators too
	file            *facts.File
	definitions     []facts.Definition
	imported        []facts.Import
	grammar         syntax.Grammar
	sketch          bool
	signs           []int
}

func (l *Language) newReader(file, source string, sketch bool) *reader {
	stem := lex.FileStem(file)
	plain := strings.Join(strings.FieldsFunc(stem, func(c rune) bool { return c == '_' || c == '-' || c == '.' }), "")
	r := &reader{grammar: l.grammar, path: file, source: source, stem: stem, plainStem: plain, sketch: sketch, file: &facts.File{}}
	if sketch {
		r.signs = offsets(source, l.signs)
	}
	return r
}

const (
	maxLiteral   = 200
	shortHelper  = 220 // bytes of a function that may do no more than give a name or a path
	maxDataBytes = 8000
)

func offsets(source string, needles []string) (found []int) {
	for at := range lex.Occurrences(source, needles...) {
		found = append(found, at)
	}
	return found
}

func anyWithin(offsets []int, start, end int) bool {
	i, _ := slices.BinarySearch(offsets, start)
	return i < len(offsets) && offsets[i] < end
}

func (r *reader) hasSign(start, end int) bool { return anyWithin(r.signs, start, end) }

// keepsBody reports whether a function's body belongs in the sketch.
func (r *reader) keepsBody(start, end, statements int) bool {
	return r.hasSign(start, end) || r.sketch && statements == 1 && end-start < shortHelper
}

// isData reports whether a list or record is a big table with no bearing on routes.
func (r *reader) isData(start, end int) bool {
	return end-start > maxDataBytes && !r.hasSign(start, end) && !strings.Contains(r.source[start:end], "(")
}

// define records a definition whose declaration is head.
func (r *reader) define(d facts.Definition, head string) {
	if d.Name == "" {
		return
	}
	d.Signature = signature(head)
	r.definitions = append(r.definitions, d)
}

// describe takes the doc comment of the definition that the file is named
// after as the file's purpose, unless the file has a comment of its own.
func (r *reader) describe(name, comment string) {
	if comment != "" && r.isSubject(name) {
		r.file.Purpose = summary(comment)
	}
}

// isSubject reports whether the file is named after a definition, and has no purpose yet.
func (r *reader) isSubject(name string) bool {
	return r.file.Purpose == "" && (name == r.stem || strings.EqualFold(name, r.plainStem))
}

func (r *reader) imports(spec string, names ...string) {
	if spec == "" || len(spec) > maxLiteral {
		return
	}
	spec = redact.String(spec)
	for i := range r.imported {
		if known := &r.imported[i]; known.Spec == spec {
			known.Names = append(known.Names, names...)
			return
		}
	}
	r.imported = append(r.imported, facts.Import{Spec: spec, Names: names})
}

func (r *reader) uses(names []string) {
	slices.Sort(names)
	r.file.Uses = facts.PackNames(slices.Compact(names))
}

// before is the source of n up to where its part starts; all of it without that part.
func before(n, part syntax.Node) string {
	if !part.Exists() {
		return n.Text()
	}
	return n.Text()[:part.Start()-n.Start()]
}

// count is the number of a node's children. A folded body is known to be no short helper.
func count(n syntax.Node) (children int) {
	if n.Folded() {
		return 0
	}
	for child := range n.Children() {
		if !child.IsComment() {
			children++
		}
	}
	return children
}

// documented visits the children of n other than comments, each with the
// comment that ends on the line above it or above its attributes.
func (r *reader) documented(n syntax.Node, visit func(child syntax.Node, comment string)) {
	start, end := 0, 0
	adjacent := func(child syntax.Node) bool {
		return end > start && child.Start() >= end && strings.Count(r.source[end-1:child.Start()], "\n") <= 1
	}
	for child := range n.Children() {
		switch {
		case child.IsComment():
			if !adjacent(child) {
				start = child.Start()
			}
			end = child.End()
		case adjacent(child):
			visit(child, r.source[start:end])
			start = end
		default:
			visit(child, "")
			start = end
		}
	}
}

// header sets the file's purpose from a comment at its top that stands apart
// from the first declaration, or comes before something of the given kinds.
func (r *reader) header(root syntax.Node, preamble ...string) {
	start := -1
	for child := range root.Children() {
		if !child.IsComment() {
			if kind := child.Kind(); kind == "hash_bang_line" || kind == "php_tag" {
				continue
			}
			if start >= 0 && slices.Contains(preamble, child.Kind()) {
				r.file.Purpose = fileSummary(r.source[start:child.Start()])
			}
			return
		}
		if start < 0 {
			start = child.Start()
		}
		gap := r.source[child.End():]
		if gap = gap[:len(gap)-len(strings.TrimLeft(gap, " \t\r\n"))]; strings.Count(gap, "\n") > 1 {
			if r.file.Purpose = fileSummary(r.source[start:child.End()]); r.file.Purpose != "" {
				return
			}
			start = -1
		}
	}
}
