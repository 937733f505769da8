package transcript

import (
	"bufio"
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"

	"github.com/valyala/fastjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one record. Real ones reach 1.5 MB without their images.
const (
	maxLine   = 8 << 20
	maxValues = 200_000
)

const bufferSize = 128 << 10

// record is one piece of a file. Its text is valid until the next is read.
type record struct {
	text []byte
	size int64 // in the file
	huge bool
}

func newRecord(text []byte, size int64) record {
	// The parser needs some 100 bytes a value, and commas bound their number.
	if len(text) > maxLine || len(text) > 2*maxValues && bytes.Count(text, []byte(",")) > maxValues {
		return record{size: size, huge: true}
	}
	return record{text: bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF"))), size: size}
}

// lineReader holds the buffers that all files of a scan share.
type lineReader struct {
	buffered *bufio.Reader
	long     []byte
	parser   fastjson.Scanner
}

// all yields the lines of source. A last line without its end is left for a
// later read, unless it is whole.
func (l *lineReader) all(source io.Reader) iter.Seq2[record, error] {
	if l.buffered == nil {
		l.buffered = bufio.NewReaderSize(nil, bufferSize)
	}
	l.buffered.Reset(source)
	return func(yield func(record, error) bool) {
		if mark, _ := l.buffered.Peek(2); string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff" {
			yield(record{}, errors.New("is in UTF-16, but its agent writes UTF-8; convert it back to have it read"))
			return
		}
		for {
			rec, err := l.next()
			switch {
			case err == nil:
				if yield(rec, nil) {
					continue
				}
			case !errors.Is(err, io.EOF):
				yield(record{}, err)
			case rec.huge || bytes.HasSuffix(rec.text, []byte("}")) && fastjson.ValidateBytes(rec.text) == nil:
				yield(rec, nil)
			}
			return
		}
	}
}

func (l *lineReader) next() (record, error) {
	piece, err := l.buffered.ReadSlice('\n')
	size := int64(len(piece))
	if !errors.Is(err, bufio.ErrBufferFull) {
		return newRecord(piece, size), err
	}
	l.long = append(l.long[:0], piece...)
	for inBlob := false; errors.Is(err, bufio.ErrBufferFull); size += int64(len(piece)) {
		piece, err = l.buffered.ReadSlice('\n')
		// The middle of an image in base64 can go, and the line is still JSON.
		blob := len(piece) == bufferSize && bytes.IndexByte(piece, '"') < 0 && bytes.IndexByte(piece, '\\') < 0 && bytes.IndexByte(piece, ',') < 0
		if len(l.long) <= maxLine && (!blob || !inBlob) {
			if len(l.long)+len(piece) > cap(l.long) { // append would grow in small steps, each one garbage
				l.long = slices.Grow(l.long, min(3*len(l.long), maxLine+bufferSize-len(l.long)))
			}
			l.long = append(l.long, piece...)
		}
		inBlob = blob
	}
	return newRecord(l.long, size), err
}

// maxMessage is how far a document is read for the end of one message.
const maxMessage = 2 * maxLine

// documentRecords streams a transcript that is one JSON object as if it were
// lines: each of its members as an object, and each of its messages.
func documentRecords(source io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		limited := &io.LimitedReader{R: transform.NewReader(source, unicode.BOMOverride(transform.Nop)), N: maxMessage}
		dec := jsontext.NewDecoder(limited, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		err := members(dec, func(text []byte) bool {
			limited.N = maxMessage
			return yield(newRecord(text, int64(len(text))), nil)
		})
		switch {
		case err == nil:
		case limited.N == 0:
			yield(record{}, fmt.Errorf("read up to a message of over %d MiB", maxMessage>>20))
		default:
			yield(record{}, fmt.Errorf("read up to byte %d, where it stops being a JSON object", dec.InputOffset()))
		}
	}
}

func members(dec *jsontext.Decoder, visit func([]byte) bool) error {
	if tok, err := dec.ReadToken(); err != nil || tok.Kind() != '{' {
		return errors.Join(err, errors.ErrUnsupported)
	}
	for dec.PeekKind() != '}' {
		name, err := dec.ReadValue()
		if err != nil {
			return err
		}
		if name = name.Clone(); string(name) != `"messages"` || dec.PeekKind() != '[' {
			value, err := dec.ReadValue()
			if err != nil || !visit(fmt.Appendf(nil, "{%s:%s}", name, value)) {
				return err
			}
			continue
		}
		_, _ = dec.ReadToken() // the bracket just seen
		for dec.PeekKind() != ']' {
			if message, err := dec.ReadValue(); err != nil || !visit(message) {
				return err
			}
		}
		_, _ = dec.ReadToken()
	}
	return nil
}
