// Package search is ranked full-text search over a trace and over a vault.
//
// An index is a short list of segments, each covering a run of serial numbers
// and never changed once written. New documents make a new segment, which
// absorbs the small ones before it by reading their documents again. The index
// holds no text: hits are read from the feed.
package search

import (
	"encoding/json"
	"fmt"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// version changes whenever terms, weights or the layout do, and the index is then rebuilt.
const version = 2

// Table holds indexes.
type Table interface {
	Get(key string) ([]byte, error)
	// Ceiling returns the first entry whose key is key or above; its key is "" if there is none.
	Ceiling(key string) (string, []byte, error)
	Keys(prefix string) ([]string, error)
	Write(changes map[string][]byte) error
}

// Feed is documents under serial numbers that only grow. A document that
// changes gets a new serial.
type Feed interface {
	LastSerial() (uint64, error)
	After(serial uint64, visit func(serial uint64, e *event.Event) bool) error
	At(serial uint64) (e event.Event, ok bool, err error)
}

// Index is the search index of one feed.
type Index struct {
	Name  string // starts each of its keys, followed by a slash
	Table Table
	Feed  Feed
}

type manifest struct {
	Version  int       `json:"version"`
	Segments []segment `json:"segments"`
}

// segment covers the serials from Base to Base+Size-1. Within it, a document
// goes by its distance from Base.
type segment struct {
	Base   uint64 `json:"base"`
	Size   int    `json:"size"`
	Docs   int    `json:"docs"`   // those with any term
	Groups int    `json:"groups"` // those that start in it
	Full   bool   `json:"full,omitempty"`
	// The range of the documents' times, in Unix seconds.
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// The parts of a segment, by the first letter of their keys.
const (
	pagePart     = "t" // then the page's last term: terms, with their postings if those are short
	postingsPart = "p" // then a term: its postings, if they are long
	groupsPart   = "g" // for each group that starts in it, eight bytes: a hash of its session's id, or 0
	timesPart    = "w" // for each document, its time
)

func (x Index) manifestKey() string { return x.Name + "/manifest" }

func (x Index) prefix(s segment) string { return fmt.Sprintf("%s/%010x/", x.Name, s.Base) }

func (x Index) manifest() (manifest, error) {
	var m manifest
	stored, err := x.Table.Get(x.manifestKey())
	if stored != nil {
		err = json.Unmarshal(stored, &m)
	}
	return m, err
}

// Drop deletes the index, and so the words of documents that are gone. The
// next Update builds it again.
func (x Index) Drop() error {
	changes := map[string][]byte{}
	if err := x.remove(x.Name+"/", changes); err != nil {
		return err
	}
	return x.Table.Write(changes)
}

func (x Index) remove(prefix string, changes map[string][]byte) error {
	keys, err := x.Table.Keys(prefix)
	for _, key := range keys {
		changes[key] = nil
	}
	return err
}

// Update indexes what is new in the feed. With nothing new it writes nothing.
func (x Index) Update() error {
	_, err := x.update()
	return err
}

func (x Index) update() (manifest, error) {
	m, err := x.manifest()
	if err != nil {
		return m, err
	}
	last, err := x.Feed.LastSerial()
	if err != nil {
		return m, err
	}
	if len(m.Segments) > 0 && (m.Version != version || m.covered() > last) {
		m, err = manifest{}, x.Drop()
	}
	for m.Version = version; err == nil && m.covered() < last; {
		err = x.extend(&m, last)
	}
	return m, err
}

func (m *manifest) covered() uint64 {
	if len(m.Segments) == 0 {
		return 0
	}
	newest := m.Segments[len(m.Segments)-1]
	return newest.Base + uint64(newest.Size) - 1
}

// extend writes one segment. It absorbs each earlier one that is not over
// twice its size, so segments stay few and a document is read again seldom.
func (x Index) extend(m *manifest, last uint64) error {
	changes := map[string][]byte{}
	for len(m.Segments) > 0 {
		previous := m.Segments[len(m.Segments)-1]
		if previous.Full || uint64(previous.Size) > 2*(last-m.covered()) {
			break
		}
		if err := x.remove(x.prefix(previous), changes); err != nil {
			return err
		}
		m.Segments = m.Segments[:len(m.Segments)-1]
	}
	b := newBuilder(m.covered() + 1)
	for _, earlier := range m.Segments {
		hashes, err := x.Table.Get(x.prefix(earlier) + groupsPart)
		if err != nil {
			return err
		}
		b.follow(hashes)
	}
	last = min(last, b.Base+maxSegmentDocs-1)
	err := x.Feed.After(b.Base-1, func(serial uint64, e *event.Event) bool {
		if serial > last {
			return false
		}
		if b.add(uint32(serial-b.Base), e); b.full() {
			last = serial
		}
		return true
	})
	if err != nil {
		return err
	}
	b.Size = int(last-b.Base) + 1
	b.Full = b.full() || b.Size == maxSegmentDocs
	b.write(x.prefix(b.segment), changes)
	m.Segments = append(m.Segments, b.segment)
	if changes[x.manifestKey()], err = json.Marshal(m); err != nil {
		return err
	}
	return x.Table.Write(changes)
}
