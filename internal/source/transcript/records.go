package transcript

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fastjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The limits of one record. Real ones reach 1.5 MB, or a few more with images.
const (
	maxLine   = 16 << 20
	maxValues = 200_000
)

const bufferSize = 256 << 10

// record is one piece of a file. Its text is valid until the next is read.
type record struct {
	text []byte
	size int64 // in the file
	huge bool
}

func newRecord(text []byte, size int64) record {
	// The parser needs some 100 bytes a value, and commas bound their number.
	if size > maxLine || len(text) > 2*maxValues && bytes.Count(text, []byte(",")) > maxValues {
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
	line, err := l.buffered.ReadSlice('\n')
	size := int64(len(line))
	if errors.Is(err, bufio.ErrBufferFull) {
		if l.long == nil {
			l.long = make([]byte, 0, maxLine) // only the pages that are written take memory
		}
		l.long = append(l.long[:0], line...)
		for errors.Is(err, bufio.ErrBufferFull) {
			line, err = l.buffered.ReadSlice('\n')
			if size += int64(len(line)); size <= maxLine {
				l.long = append(l.long, line...)
			}
		}
		line = l.long
	}
	return newRecord(line, size), err
}

// documentRecords streams a transcript that is one JSON object as if it were
// lines: each of its members as an object, and each of its messages.
func documentRecords(source io.Reader) iter.Seq2[record, error] {
	return func(yield func(record, error) bool) {
		limited := &io.LimitedReader{R: transform.NewReader(source, unicode.BOMOverride(transform.Nop)), N: maxLine}
		dec := jsontext.NewDecoder(limited, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
		err := members(dec, func(text []byte) bool {
			limited.N = maxLine
			return yield(newRecord(text, int64(len(text))), nil)
		})
		switch {
		case err == nil:
		case limited.N == 0:
			yield(record{}, fmt.Errorf("read up to a message of over %d MiB", maxLine>>20))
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
