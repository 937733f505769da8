package facts

import (
	"encoding/binary"
	"errors"
	"slices"
)

// An update decodes the facts of every file, so they have a format in which
// decoding is little more than slicing one string.

// errCorrupt means that bytes are not what Encode or EncodeSketch wrote.
var errCorrupt = errors.New("corrupt facts")

type encoder []byte

func (e *encoder) number(n int) { *e = binary.AppendUvarint(*e, uint64(n)) }

func (e *encoder) text(texts ...string) {
	for _, s := range texts {
		e.number(len(s))
		*e = append(*e, s...)
	}
}

func (e *encoder) list(texts []string) {
	e.number(len(texts))
	e.text(texts...)
}

func (e *encoder) flags(flags ...bool) {
	bits := 0
	for i, set := range flags {
		if set {
			bits |= 1 << i
		}
	}
	e.number(bits)
}

type decoder struct {
	rest string
	bad  bool
}

func (d *decoder) number() (n uint64) {
	for i := 0; i < len(d.rest) && i < binary.MaxVarintLen64; i++ {
		n |= uint64(d.rest[i]&0x7f) << (7 * i)
		if d.rest[i] < 0x80 {
			d.rest = d.rest[i+1:]
			return n
		}
	}
	d.rest, d.bad = "", true
	return 0
}

// count reads the number of things that follow, each of at least a byte.
func (d *decoder) count() int {
	n := d.number()
	if n > uint64(len(d.rest)) {
		d.rest, d.bad = "", true
		return 0
	}
	return int(n)
}

func (d *decoder) text() string {
	n := d.count()
	s := d.rest[:n]
	d.rest = d.rest[n:]
	return s
}

func decodeList[T any](d *decoder, item func() T) []T {
	n := d.count()
	if n == 0 {
		return nil
	}
	items := make([]T, n)
	for i := range items {
		items[i] = item()
	}
	return items
}

func (d *decoder) err() error {
	if d.bad || d.rest != "" {
		return errCorrupt
	}
	return nil
}

// Encode appends the file's facts to buffer.
func (f *File) Encode(buffer []byte) []byte {
	e := encoder(slices.Grow(buffer, len(f.Definitions)+len(f.Imports)+len(f.Uses)+len(f.Purpose)+len(f.Package)+len(f.Problem)+16))
	e.text(f.Purpose, f.Package, f.Problem, string(f.Definitions), string(f.Imports), string(f.Uses))
	e.number(f.Lines)
	e.flags(f.Main, f.Skipped, f.Active, f.HasSchema, f.Deferred)
	return e
}

// Decode reads what Encode wrote.
func Decode(data string) (*File, error) {
	d := &decoder{rest: data}
	f := &File{
		Purpose: d.text(), Package: d.text(), Problem: d.text(),
		Definitions: Definitions(d.text()), Imports: Imports(d.text()), Uses: Names(d.text()), Lines: int(d.number()),
	}
	flags := d.number()
	f.Main, f.Skipped, f.Active, f.HasSchema, f.Deferred = flags&1 != 0, flags&2 != 0, flags&4 != 0, flags&8 != 0, flags&16 != 0
	return f, d.err()
}

// EncodeSketch encodes the statements of a file.
func EncodeSketch(statements []*Node) []byte {
	e := make(encoder, 0, 128*len(statements))
	e.nodes(statements)
	return e
}

func (e *encoder) nodes(nodes []*Node) {
	e.number(len(nodes))
	for _, n := range nodes {
		e.node(n)
	}
}

func (e *encoder) node(n *Node) {
	if n == nil {
		e.number(0)
		return
	}
	e.number(int(n.Op))
	e.flags(n.Line != 0, n.Text != "", n.X != nil, len(n.Args) > 0, n.Type != nil, n.Doc+n.Verbs != "", len(n.Tags)+len(n.Body) > 0)
	if n.Line != 0 {
		e.number(n.Line)
	}
	if n.Text != "" {
		e.text(n.Text)
	}
	if n.X != nil {
		e.node(n.X)
	}
	if len(n.Args) > 0 {
		e.nodes(n.Args)
	}
	if n.Type != nil {
		e.node(n.Type)
	}
	if n.Doc+n.Verbs != "" {
		e.text(n.Doc, n.Verbs)
	}
	if len(n.Tags)+len(n.Body) > 0 {
		e.nodes(n.Tags)
		e.nodes(n.Body)
	}
}

// DecodeSketch reads what EncodeSketch wrote.
func DecodeSketch(data string) ([]*Node, error) {
	d := &decoder{rest: data}
	statements := decodeList(d, d.node)
	return statements, d.err()
}

func (d *decoder) node() *Node {
	op := d.number()
	if op == 0 {
		return nil
	}
	n, has := &Node{Op: Op(op)}, d.number()
	if has&1 != 0 {
		n.Line = int(d.number())
	}
	if has&2 != 0 {
		n.Text = d.text()
	}
	if has&4 != 0 {
		n.X = d.node()
	}
	if has&8 != 0 {
		n.Args = decodeList(d, d.node)
	}
	if has&16 != 0 {
		n.Type = d.node()
	}
	if has&32 != 0 {
		n.Doc, n.Verbs = d.text(), d.text()
	}
	if has&64 != 0 {
		n.Tags, n.Body = decodeList(d, d.node), decodeList(d, d.node)
	}
	return n
}
