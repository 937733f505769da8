package codemap

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"strconv"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// document lays JSON out with some values on one line, which no encoder's indenting does.
type document struct {
	out   io.Writer
	bytes []byte // not yet written
	depth int
	empty bool // nothing is in the innermost container yet
	err   error
}

func (w *document) flush() {
	if w.err == nil {
		_, w.err = w.out.Write(w.bytes)
	}
	w.bytes = w.bytes[:0]
}

func (w *document) newLine() {
	if len(w.bytes) > 64<<10 {
		w.flush()
	}
	w.bytes = append(w.bytes, "\n                "[:1+2*w.depth]...)
}

// key starts an entry of an object or, without a name, of an array.
func (w *document) key(name string) {
	if w.depth > 0 {
		if !w.empty {
			w.bytes = append(w.bytes, ',')
		}
		w.newLine()
	}
	if w.empty = false; name != "" {
		w.quote("", name)
		w.bytes = append(w.bytes, ':', ' ')
	}
}

func (w *document) quote(before, text string) {
	w.bytes, _ = jsontext.AppendQuote(append(w.bytes, before...), text) // bytes that are no UTF-8 are replaced
}

func (w *document) open(name string, bracket byte) {
	w.key(name)
	w.bytes, w.depth, w.empty = append(w.bytes, bracket), w.depth+1, true
}

func (w *document) close(bracket byte) {
	if w.depth--; !w.empty {
		w.newLine()
	}
	w.bytes, w.empty = append(w.bytes, bracket), false
}

func (w *document) field(name string, value any) {
	w.key(name)
	data, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if w.bytes = append(w.bytes, data...); err != nil {
		w.err = err
	}
}

func (w *document) text(name, value string) {
	if value != "" {
		w.key(name)
		w.quote("", value)
	}
}

func (w *document) names(name string, values []string) {
	if len(values) == 0 {
		return
	}
	w.key(name)
	separator := "["
	for _, value := range values {
		w.quote(separator, value)
		separator = ", "
	}
	w.bytes = append(w.bytes, ']')
}

func (w *document) definitions(name string, all facts.Definitions, keep func(Definition) bool) {
	outer := w.depth
	for d := range all.All() {
		if !keep(d) {
			continue
		}
		if w.depth == outer {
			w.open(name, '[')
		}
		w.key("")
		w.quote(`{"name":`, d.Name)
		w.quote(`,"kind":`, string(d.Kind))
		if d.Parent != "" {
			w.quote(`,"parent":`, d.Parent)
		}
		w.quote(`,"signature":`, d.Signature)
		w.bytes = append(strconv.AppendInt(append(w.bytes, `,"line":`...), int64(d.Line), 10), '}')
	}
	if w.depth > outer {
		w.close(']')
	}
}

func list[T any](w *document, name string, items []T) {
	w.open(name, '[')
	for _, item := range items {
		w.field("", item)
	}
	w.close(']')
}

func optionalList[T any](w *document, name string, items []T) {
	if len(items) > 0 {
		list(w, name, items)
	}
}
