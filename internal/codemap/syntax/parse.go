//go:build cgo

package syntax

// #include "flatten.h"
import "C"

import (
	"errors"
	"sync"
	"unsafe"

	sitter "github.com/tree-sitter/go-tree-sitter"
	java "github.com/tree-sitter/tree-sitter-java/bindings/go"
	php "github.com/tree-sitter/tree-sitter-php/bindings/go"
	python "github.com/tree-sitter/tree-sitter-python/bindings/go"
	ruby "github.com/tree-sitter/tree-sitter-ruby/bindings/go"
	rust "github.com/tree-sitter/tree-sitter-rust/bindings/go"
	typescript "github.com/tree-sitter/tree-sitter-typescript/bindings/go"
)

// Available reports whether this build can parse.
const Available = true

var languages = [grammarCount]func() unsafe.Pointer{
	TypeScript: typescript.LanguageTypescript,
	TSX:        typescript.LanguageTSX,
	Python:     python.Language,
	Rust:       rust.Language,
	Java:       java.Language,
	Ruby:       ruby.Language,
	PHP:        php.LanguagePHP,
}

var (
	useArenas    sync.Once
	vocabularies [grammarCount]struct {
		once sync.Once
		vocabulary
	}
)

// Parse parses source and calls read with its tree, which is only good until
// read returns. A file with syntax errors still gives a tree. If the folds
// turn out to hide what read wants, it is called again with the whole tree.
func Parse(g Grammar, source string, folds []Fold, read func(*Tree)) error {
	useArenas.Do(func() { C.use_arenas() })
	arena := takeArena()
	defer returnArena(arena)
	for ; ; folds = nil {
		text, seams := fold(source, folds)
		flat := C.flatten(arena, languages[g](), (*C.char)(unsafe.Pointer(unsafe.StringData(text))), C.uint32_t(len(text)))
		if flat.count == 0 {
			return errors.New("too tangled to parse within the limits of time and memory")
		}
		tree := &Tree{source: source, records: unsafe.Slice((*record)(unsafe.Pointer(flat.records)), flat.count), words: wordsOf(g)}
		if !unfold(tree.records, seams) {
			continue
		}
		if flat.error_line > 0 {
			tree.ErrorLine = int(flat.error_line) + seamBefore(seams, int(flat.error_at)).rows
		}
		if read(tree); !tree.distrusted || len(folds) == 0 {
			return nil
		}
	}
}

// arenas holds the idle arenas.
var arenas struct {
	sync.Mutex
	idle []*C.Arena
}

func takeArena() *C.Arena {
	arenas.Lock()
	defer arenas.Unlock()
	last := len(arenas.idle) - 1
	if last < 0 {
		return C.arena_new()
	}
	arena := arenas.idle[last]
	arenas.idle = arenas.idle[:last]
	return arena
}

func returnArena(arena *C.Arena) {
	arenas.Lock()
	defer arenas.Unlock()
	arenas.idle = append(arenas.idle, arena)
}

// Release returns the parsers' working memory to the system.
func Release() {
	arenas.Lock()
	defer arenas.Unlock()
	for _, arena := range arenas.idle {
		C.arena_delete(arena)
	}
	arenas.idle = nil
}

func wordsOf(g Grammar) *vocabulary {
	words := &vocabularies[g]
	words.once.Do(func() {
		language := sitter.NewLanguage(languages[g]())
		for id := range language.NodeKindCount() {
			words.kinds = append(words.kinds, language.NodeKindForId(uint16(id)))
		}
		words.ids = map[string]uint16{}
		for _, kind := range words.kinds {
			words.ids[kind] = language.IdForNodeKind(kind, true)
		}
		for id := range language.FieldCount() + 1 {
			words.fields = append(words.fields, language.FieldNameForId(uint16(id)))
		}
	})
	return &words.vocabulary
}
