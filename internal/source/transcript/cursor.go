package transcript

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strconv"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/source/transcript/session"
)

// CursorPrefix and a file's path make the key of its cursor. The cursor of a
// file that is gone may be deleted; deleting any other has the file read again.
const CursorPrefix = "transcript:"

// position is the first line of a cursor, and all that an idle scan decodes.
// The second is the session's state.
type position struct {
	Stamp   stamp           `json:"stamp,omitzero"` // of the file when it was read to its end
	Offset  int64           `json:"offset"`
	Check   uint32          `json:"check"`
	Seen    session.Folders `json:"seen,omitempty"`
	Covered []uint32        `json:"covered,omitempty"` // the registrations under which it was read
}

type stamp struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

func stampOf(info fs.FileInfo) stamp { return stamp{info.Size(), info.ModTime().UnixNano()} }

func encodeCursor(at position, state session.State) ([]byte, error) {
	head, err := json.Marshal(at)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(state, jsontext.AllowInvalidUTF8(true))
	return slices.Concat(head, []byte("\n"), body), err
}

// decodePosition takes a cursor that is missing or damaged as the file's start.
func decodePosition(cursor []byte) position {
	var at position
	if head, _, _ := bytes.Cut(cursor, []byte("\n")); json.Unmarshal(head, &at) != nil {
		return position{}
	}
	return at
}

func decodeState(cursor []byte) (session.State, bool) {
	var state session.State
	_, body, _ := bytes.Cut(cursor, []byte("\n"))
	err := json.Unmarshal(body, &state)
	return state, err == nil
}

// check sums the start of a file and the bytes before offset, to notice that it
// has been rewritten or cut short.
func check(f io.ReaderAt, offset int64) uint32 {
	const window = 512
	var ends [2 * window]byte
	n := min(offset, window)
	// A short read leaves zeros, and so a sum that differs.
	_, _ = f.ReadAt(ends[:n], 0)
	_, _ = f.ReadAt(ends[window:window+n], offset-n)
	return crc32.ChecksumIEEE(ends[:])
}

// place is a root or alias of a project, in hashes.
type place struct {
	folder       uint32
	registration uint32 // differs when the project is removed and added again
}

type places []place

func placesOf(projects project.Set) places {
	var all places
	for _, p := range projects {
		for _, dir := range p.Places() {
			all = append(all, place{session.Hash(dir), session.Hash(p.ID + dir + strconv.FormatInt(p.Added.UnixNano(), 10))})
		}
	}
	return all
}

// covering lists the registrations that concern a file.
func (all places) covering(seen session.Folders) []uint32 {
	var covered []uint32
	for _, p := range all {
		if seen.Has(p.folder) {
			covered = append(covered, p.registration)
		}
	}
	return covered
}

// uncovered reports whether a file has records in a place that was not
// registered when they were read.
func (all places) uncovered(at position) bool {
	return slices.ContainsFunc(all.covering(at.Seen), func(r uint32) bool { return !slices.Contains(at.Covered, r) })
}
