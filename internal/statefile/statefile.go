// Package statefile writes the small files in brainsyncd's own data folder.
// Users' files go through package writer instead.
package statefile

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
)

// Write replaces the file at path, for its owner alone. A reader, or the next
// start after a crash, finds the old content or the new and nothing between.
func Write(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	temp, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(content)
	if err := cmp.Or(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// Load reads a file of JSON.
func Load(path string, into any) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, into)
}
