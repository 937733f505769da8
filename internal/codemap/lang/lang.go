// Package lang reads one source file into facts and a sketch. Each language
// has a file of its own, and a line in the list below.
package lang

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Language reads the files of one language.
type Language struct {
	Name string
	// Family groups languages that import each other.
	Family string
	// Defers says that few files bear on routes or models, so a sketch is best made only when it is asked for.
	Defers     bool
	extensions []string
	// signs are bits of text that show that a function may have to do with
	// routes or models. The bodies of other functions stay out of the sketch.
	signs []string
	// gaps are bits of valid code that the grammar stumbles over, at no cost to the map.
	gaps        []string
	dialect     *dialect // if set, the bodies that the map has no use for are not parsed
	inlineTests bool     // its tests stand in the file that they test
	// code, if set, takes the code out of a file that is mostly markup.
	code func(source string) string
	// One of these is set: readTree for a tree-sitter grammar, else read.
	read     func(*reader) []*node
	readTree func(*reader, syntax.Node) []*node
	grammar  syntax.Grammar
}

var languages = []*Language{&golang, &typeScript, &tsx, &javaScript, &jsx, &vue, &svelte, &python, &rust, &java, &ruby, &php, &prisma, &sql}

// For returns the language of a file, or nil.
func For(file string) *Language {
	extension := path.Ext(file)
	for _, l := range languages {
		if slices.Contains(l.extensions, extension) {
			return l
		}
	}
	return nil
}

// Families lists the families of languages.
func Families() (families []string) {
	for _, l := range languages {
		families = append(families, l.Family)
	}
	return slices.Compact(families)
}

// Available reports whether this build can read the language.
func (l *Language) Available() bool { return l.readTree == nil || syntax.Available }

// Depth is how much is wanted of a file.
type Depth int

// Each depth adds to the one before.
const (
	Outline Depth = iota // definitions and imports: all that counts of a test
	Schema               // SQL statements
	Sketch
)

// Extract reads a file. The results share memory with source.
func (l *Language) Extract(file, source string, depth Depth) (*facts.File, []*facts.Node) {
	lines := countLines(source)
	if machineMade(source, lines) {
		return &facts.File{Skipped: true}, nil
	}
	if l.code != nil {
		source = l.code(source)
	}
	isMigration := l.Family == "python" && strings.Contains("/"+file, "/migrations/") // long, and about models as they once were
	found, sketch := l.readText(file, source, depth == Sketch && !isMigration)
	found.Lines, found.Main = lines, found.Main || strings.HasPrefix(source, "#!/")
	if depth == Outline {
		return found, nil
	}
	if l.inlineTests {
		source, _, _ = strings.Cut(source, "\n#[cfg(test)]\nmod ")
	}
	schema := schemaStatements(source)
	found.HasSchema = len(schema) > 0
	return found, append(sketch, schema...)
}

func (l *Language) readText(file, source string, withSketch bool) (found *facts.File, sketch []*node) {
	r := l.newReader(file, source, withSketch)
	switch {
	case l.read != nil:
		sketch = l.read(r)
	case l.Available():
		err := syntax.Parse(l.grammar, source, r.folds(l.dialect), func(tree *syntax.Tree) {
			r.file, r.definitions, r.imported = &facts.File{}, nil, nil
			if tree.ErrorLine > 0 && !lex.Contains(strings.ReplaceAll(lineAt(source, tree.ErrorLine), "&&", ""), l.gaps...) {
				r.syntaxError(tree.ErrorLine)
				tree.Distrust()
			}
			sketch = l.readTree(r, tree.Root())
		})
		if err != nil {
			r.file.Problem = err.Error()
		}
	}
	r.file.Definitions, r.file.Imports = facts.PackDefinitions(r.definitions), facts.PackImports(r.imported)
	return r.file, sketch
}

func (r *reader) syntaxError(line int) {
	r.file.Problem = fmt.Sprintf("syntax not understood at line %d; the rest was read", line)
}

func lineAt(source string, number int) string {
	for line := range strings.Lines(source) {
		if number--; number == 0 {
			return line
		}
	}
	return ""
}

func countLines(source string) int {
	lines := strings.Count(source, "\n")
	if source != "" && !strings.HasSuffix(source, "\n") {
		lines++
	}
	return lines
}

// machineMade reports whether a file is minified, or says in a comment at its
// top that it was generated.
func machineMade(source string, lines int) bool {
	if len(source) > 2000 && len(source)/lines > 500 {
		return true
	}
	top := source[:min(len(source), 1200)]
	if !lex.Contains(top, "enerated", "ENERATED") {
		return false
	}
	for line := range strings.Lines(strings.ToLower(top)) {
		line = strings.TrimSpace(line)
		if line == "" || strings.IndexByte(`/*#"<`, line[0]) < 0 {
			continue
		}
		if strings.Contains(line, "@generated") || strings.Contains(line, "generated") &&
			lex.Contains(line, "do not edit", "don't edit", "do not modify", "file is auto", "file was auto", "file is generated", "file was generated", "class is auto") {
			return true
		}
	}
	return false
}
