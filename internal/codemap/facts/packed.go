package facts

import (
	"iter"
	"slices"
	"strings"
)

// A file's lists stay encoded until they are walked. So they take a third of
// the memory, give the collector nothing to trace, and cost nothing to load.
// The zero value of each is the empty list.
type (
	// Definitions is a list of Definition, in source order.
	Definitions string
	// Imports is a list of Import.
	Imports string
	// Names is a list of strings.
	Names string
)

var kinds = [...]Kind{"", Function, Method, Class, Interface, Type, Enum, Constant, Variable, Module}

func pack[T any](items []T, add func(*encoder, T)) string {
	var e encoder
	for _, item := range items {
		add(&e, item)
	}
	return string(e)
}

// PackDefinitions encodes a list.
func PackDefinitions(all []Definition) Definitions {
	return Definitions(pack(all, func(e *encoder, d Definition) {
		e.text(d.Signature)
		e.part(d.Name, d.Signature)
		e.part(d.Parent, d.Signature)
		e.number(d.Line)
		e.number(slices.Index(kinds[:], d.Kind))
		e.flags(d.Exported)
	}))
}

// All walks the list.
func (list Definitions) All() iter.Seq[Definition] {
	return func(yield func(Definition) bool) {
		for d := (decoder{rest: string(list)}); d.rest != ""; {
			signature := d.text()
			item := Definition{Signature: signature, Name: d.part(signature), Parent: d.part(signature), Line: int(d.number())}
			item.Kind, item.Exported = kinds[d.number()%uint64(len(kinds))], d.number() != 0
			if d.bad || !yield(item) {
				return
			}
		}
	}
}

// part encodes a text by its place in another, if it has one.
func (e *encoder) part(text, whole string) {
	at := strings.Index(whole, text)
	if e.number(at + 1); at < 0 {
		e.text(text)
	} else {
		e.number(len(text))
	}
}

func (d *decoder) part(whole string) string {
	at := d.number()
	if at == 0 {
		return d.text()
	}
	whole = whole[min(at-1, uint64(len(whole))):]
	return whole[:min(d.number(), uint64(len(whole)))]
}

// PackImports encodes a list.
func PackImports(all []Import) Imports {
	return Imports(pack(all, func(e *encoder, i Import) { e.list(i.Names); e.text(i.Spec) }))
}

// All walks the list. An import's names are only good until the next.
func (list Imports) All() iter.Seq[Import] {
	return func(yield func(Import) bool) {
		var names []string
		for d := (decoder{rest: string(list)}); d.rest != ""; names = names[:0] {
			for range d.count() {
				names = append(names, d.text())
			}
			if item := (Import{d.text(), names}); d.bad || !yield(item) {
				return
			}
		}
	}
}

// PackNames encodes a list.
func PackNames(all []string) Names {
	return Names(pack(all, func(e *encoder, name string) { e.text(name) }))
}

// All walks the list.
func (list Names) All() iter.Seq[string] {
	return func(yield func(string) bool) {
		for d := (decoder{rest: string(list)}); d.rest != "" && yield(d.text()); {
		}
	}
}
