package search

import (
	"encoding/binary"
	"iter"
)

// A group is a session, or a block of documents that belong to none. Groups are
// numbered across an index in order of arrival, and the number is odd for a session.
type group uint32

func (g group) isSession() bool { return g%2 == 1 }

// A posting says that a document holds a term. Postings sort by group, class and document.
type posting uint64

// The bits of a posting, from the lowest: weight, document, class and group.
const (
	docBits    = 17
	docShift   = 8
	classShift = docShift + docBits
	groupShift = classShift + 8
)

func postingOf(g group, c class, doc uint32) posting {
	return posting(g)<<groupShift | posting(c)<<classShift | posting(doc)<<docShift
}

func (p posting) group() group { return group(p >> groupShift) }
func (p posting) class() class { return class(p >> classShift) }
func (p posting) doc() uint32  { return uint32(p>>docShift) & (1<<docBits - 1) }
func (p posting) weight() byte { return byte(p) }

// A run is the postings of one term in one group and class. Its head tells
// whether a filter passes it and how well it can do, so most bodies are never read.
type run struct {
	first uint32 // document
	at    uint32 // where the rest of the head starts, with the class
}

// appendRuns encodes sorted postings. A head is the distances of the group and
// of the first document from those of the run before, the class, the highest
// weight and the body's size. The body has the first weight, and then a distance
// and a weight for each further document. A run of one needs none.
func appendRuns(encoded []byte, postings []posting) (_ []byte, runs int) {
	var before posting
	var body []byte
	for ; len(postings) > 0; runs++ {
		first, size := postings[0], 1
		most := first.weight()
		for body = append(body[:0], most); size < len(postings) && postings[size]>>classShift == first>>classShift; size++ {
			p := postings[size]
			body = append(binary.AppendUvarint(body, uint64(p.doc()-postings[size-1].doc())), p.weight())
			most = max(most, p.weight())
		}
		if size == 1 {
			body = body[:0]
		}
		encoded = binary.AppendUvarint(encoded, uint64(first.group()-before.group()))
		encoded = binary.AppendVarint(encoded, int64(first.doc())-int64(before.doc()))
		encoded = append(binary.AppendUvarint(append(encoded, byte(first.class()), most), uint64(len(body))), body...)
		before, postings = first, postings[size:]
	}
	return encoded, runs
}

func runsIn(encoded []byte) iter.Seq2[group, run] {
	return func(yield func(group, run) bool) {
		g, first := group(0), uint32(0)
		for at := 0; at < len(encoded); {
			groups, a := binary.Uvarint(encoded[at:])
			docs, b := binary.Varint(encoded[at+a:])
			g, first, at = g+group(groups), first+uint32(docs), at+a+b
			if !yield(g, run{first, uint32(at)}) {
				return
			}
			size, c := binary.Uvarint(encoded[at+2:])
			at += 2 + c + int(size)
		}
	}
}

func (r run) class(encoded []byte) class { return class(encoded[r.at]) }
func (r run) most(encoded []byte) byte   { return encoded[r.at+1] }

// cursor walks the documents of a run.
type cursor struct {
	serial uint64 // past the end, noSerial
	weight byte
	rest   []byte
}

const noSerial = ^uint64(0)

func (r run) cursor(encoded []byte, base uint64) cursor {
	size, n := binary.Uvarint(encoded[r.at+2:])
	if size == 0 {
		return cursor{serial: base + uint64(r.first), weight: r.most(encoded)}
	}
	body := encoded[int(r.at)+2+n:][:size]
	return cursor{base + uint64(r.first), body[0], body[1:]}
}

func (c *cursor) advance() {
	if len(c.rest) == 0 {
		c.serial = noSerial
		return
	}
	distance, size := binary.Uvarint(c.rest)
	c.serial, c.weight, c.rest = c.serial+distance, c.rest[size], c.rest[size+1:]
}
