package session

import (
	"crypto/sha256"
	"encoding/binary"
	"path"
	"slices"
)

// Folders is a sorted set of short hashes of the folders that a transcript has
// records in or below. It tells whether a project that is registered later
// concerns the file, without storing where else the user worked.
type Folders []uint32

// Hash is the short hash of a path: the start of its SHA-256, which is all that
// older transcripts of Gemini CLI say of their folder.
func Hash(text string) uint32 {
	sum := sha256.Sum256([]byte(text))
	return binary.BigEndian.Uint32(sum[:])
}

// Add puts in a folder and all above it.
func (f *Folders) Add(dir string) {
	for dir = path.Clean(dir); len(dir) > 1; dir = path.Dir(dir) {
		f.AddHash(Hash(dir))
	}
}

// AddHash puts in one folder by its Hash.
func (f *Folders) AddHash(hash uint32) {
	if at, found := slices.BinarySearch(*f, hash); !found {
		*f = slices.Insert(*f, at, hash)
	}
}

// Has reports whether the folder with this Hash is in the set.
func (f Folders) Has(hash uint32) bool {
	_, found := slices.BinarySearch(f, hash)
	return found
}
