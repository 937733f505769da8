package testenv

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// historyRoot is where the project of the sample history lay.
const historyRoot = "/Users/dev/Work/entire/devenv/cli"

// ReplayHistory unpacks the sample Claude Code history in from into a Claude
// Code folder, as if all of it had happened in the project at root.
func ReplayHistory(from, claudeDir, root string) error {
	packed, err := filepath.Glob(filepath.Join(from, "*.jsonl.gz"))
	if err != nil {
		return err
	}
	dir := filepath.Join(claudeDir, "projects", strings.ReplaceAll(root, "/", "-"))
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, path := range packed {
		content, err := Gunzip(path)
		if err != nil {
			return err
		}
		content = bytes.ReplaceAll(content, []byte(historyRoot), []byte(root))
		if err := os.WriteFile(filepath.Join(dir, strings.TrimSuffix(filepath.Base(path), ".gz")), content, 0o644); err != nil {
			return err
		}
	}
	return nil
}

// Gunzip returns the content of a gzip file.
func Gunzip(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	return io.ReadAll(reader)
}
