// Package vault describes a Second_Brain vault: where its files lie, and which
// dialect it is written in. The packages below it plan what is written there.
package vault

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Memory is the vault's index for agents, and MemorySeed how a new one starts.
const (
	Memory     = "MEMORY.md"
	MemorySeed = "# Memory\n"
)

// Exists reports whether root names a folder. A vault on a disk that is not
// mounted does not, and nothing is written in its place.
func Exists(root string) bool {
	info, err := os.Stat(root)
	return err == nil && info.IsDir()
}

// Read returns a note as the writer's parts see it: with LF line ends and no
// BOM. A missing note is "".
func Read(root, path string) (string, error) {
	text, err := markdown.ReadSynced(filepath.Join(root, path))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return markdown.LF(text), err
}

// Date is the day of t in its own zone, as notes write it.
func Date(t time.Time) string { return t.Format(time.DateOnly) }
