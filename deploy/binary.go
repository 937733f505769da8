package deploy

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/project"
)

// binaryCopy is where a temporary binary is given a lasting home.
func (s Service) binaryCopy() string { return filepath.Join(s.paths.Data, "bin", name) }

// lastingBinary returns a path by which this program will still be found next
// month. If it has none that is copyTo, and from is set unless the copy is current.
func lastingBinary(copyTo string) (path, from string, err error) {
	self, err := os.Executable()
	if err != nil {
		return "", "", fmt.Errorf("cannot find this program's own file: %w", err)
	}
	if !temporary(project.Resolve(self)) {
		return stableName(self, name, os.Args[0]), "", nil
	}
	want, err := os.ReadFile(self)
	if have, _ := os.ReadFile(copyTo); err != nil || bytes.Equal(have, want) {
		return copyTo, "", err
	}
	return copyTo, self, nil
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

// copyBinary renames into place, as a running program's file cannot be written.
func copyBinary(from, to string) error {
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
