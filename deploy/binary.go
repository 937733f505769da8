package deploy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// Binary is a path by which this program will still be found next month.
type Binary struct {
	Path     string
	CopyFrom string // set if the program is in a temporary place, and the copy at Path is not current
}

// BinaryCopy is where a temporary binary is given a lasting home.
func BinaryCopy(paths config.Paths) string { return filepath.Join(paths.Data, "bin", name) }

// RemoveBinaryCopy deletes that copy, if there is one.
func RemoveBinaryCopy(paths config.Paths) error { return os.RemoveAll(filepath.Dir(BinaryCopy(paths))) }

// LastingBinary returns this program's own path or, if that is temporary, BinaryCopy.
func LastingBinary(paths config.Paths) (Binary, error) {
	self, err := os.Executable()
	if err != nil {
		return Binary{}, fmt.Errorf("cannot find this program's own file: %w", err)
	}
	if !temporary(project.Resolve(self)) {
		return Binary{Path: stableName(self, name, os.Args[0])}, nil
	}
	binary := Binary{Path: BinaryCopy(paths)}
	want, err := os.ReadFile(self)
	if have, _ := os.ReadFile(binary.Path); !bytes.Equal(have, want) {
		binary.CopyFrom = self
	}
	return binary, err
}

// stableName prefers a symlink by which the program is called, such as
// Homebrew's, since the next upgrade removes the versioned file behind it.
func stableName(self string, commands ...string) string {
	for _, command := range commands {
		path, err := exec.LookPath(command)
		if err == nil {
			path, err = filepath.Abs(path)
		}
		if err == nil && project.Resolve(path) == project.Resolve(self) {
			return path
		}
	}
	return self
}

// temporary recognises the temporary folders, and the build cache from which
// `go run` starts a program, wherever GOCACHE or GOTMPDIR put them.
func temporary(path string) bool {
	const hashLength = 64
	if hash, ok := strings.CutSuffix(filepath.Base(filepath.Dir(path)), "-d"); ok && len(hash) == hashLength {
		return true
	}
	return strings.Contains(path, "/go-build") && filepath.Base(filepath.Dir(path)) == "exe" ||
		slices.ContainsFunc([]string{os.TempDir(), "/tmp", "/var/tmp"}, func(dir string) bool {
			_, below := project.Below(project.Resolve(dir), path)
			return below
		})
}

// Place makes the copy, if one is due. It renames into place, as a running
// program's file cannot be written.
func (b Binary) Place() error {
	from, to := b.CopyFrom, b.Path
	if from == "" {
		return nil
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(to+".new", content, 0o700); err != nil {
		return err
	}
	return os.Rename(to+".new", to)
}
