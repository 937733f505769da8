// Package checkout reads a project's plans and deployment files. It looks at
// the folder and not at git, since many teams keep their plans ignored, and
// follows no link out of the project.
package checkout

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"syscall"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Folder is a project's root. It collects the faults of the files that it reads.
type Folder struct {
	root   *os.Root
	Faults []error
}

// Open opens a folder, which the caller closes.
func Open(dir string) (*Folder, error) {
	root, err := os.OpenRoot(dir)
	return &Folder{root: root}, err
}

// Close releases the folder.
func (f *Folder) Close() error { return f.root.Close() }

// Has reports whether a file or folder exists.
func (f *Folder) Has(name string) bool {
	_, err := f.root.Stat(name)
	return err == nil
}

// Glob lists what matches any of the patterns: in their order, then by name.
func (f *Folder) Glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		found, _ := fs.Glob(f.root.FS(), pattern) // a bad pattern matches nothing
		names = append(names, found...)
	}
	return names
}

// Text is a file with LF line ends. It is "" if the file is missing or cannot be read.
func (f *Folder) Text(name string) string {
	data, err := markdown.ReadBytesIn(f.root, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
		f.Faults = append(f.Faults, err) // which names the file
	}
	return markdown.LF(markdown.Decode(data))
}

// Fault notes what is wrong with a file, if anything.
func (f *Folder) Fault(name string, err error) {
	if err != nil {
		f.Faults = append(f.Faults, fmt.Errorf("%s: %w", name, err))
	}
}
