// Package markdown reads the structure of Markdown files as offsets into
// their text, and quotes users' text so that it stays text.
package markdown

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxFileSize is the largest document that is read or edited.
const MaxFileSize = 16 << 20

// BOM is the byte order mark that some editors put first in a file.
const BOM = "\ufeff"

var (
	// ErrTooLarge means that a file is past MaxFileSize.
	ErrTooLarge = errors.New("larger than the limit of 16 MiB")
	// ErrNotFile means that a path names a folder, a pipe or a device.
	ErrNotFile = errors.New("not a regular file")
	// ErrEvicted means that a sync service has left only a stub or an empty shell of a file.
	ErrEvicted = errors.New("is in iCloud but not on this disk; download it")
)

// Decode turns a file's bytes into text: UTF-8, or what its BOM announces.
// The BOM is dropped; line ends stay as they are.
func Decode(data []byte) string {
	// These decoders replace what is malformed, and never fail.
	text, _, _ := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	return unsafe.String(unsafe.SliceData(text), len(text)) // nothing else holds them
}

// ReadFile reads and decodes a document. Errors name the file.
func ReadFile(path string) (string, error) {
	data, err := ReadBytes(path)
	return Decode(data), err
}

// HasStub reports whether older iCloud's placeholder stands for a missing file.
func HasStub(path string) bool {
	dir, name := filepath.Split(path)
	_, err := os.Lstat(dir + "." + name + ".icloud")
	return err == nil
}

// ReadSynced is ReadFile in a folder that iCloud may carry, where an evicted file is not a missing one.
func ReadSynced(path string) (string, error) {
	text, err := ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) && HasStub(path) {
		err = fmt.Errorf("%s %w", path, ErrEvicted)
	}
	return text, err
}

// ReadBytes is os.ReadFile for a file that others put there: it refuses a
// pipe, a device and whatever is past MaxFileSize.
func ReadBytes(path string) ([]byte, error) {
	// Without O_NONBLOCK, opening a named pipe waits for its writer.
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(file)
}

// ReadBytesIn is ReadBytes for a file below dir, and follows no link out of it.
func ReadBytesIn(dir *os.Root, name string) ([]byte, error) {
	file, err := dir.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer file.Close()
	return ReadAll(file)
}

// ReadIn reads and decodes a document below dir, and refuses what is not text.
func ReadIn(dir *os.Root, name string) (string, error) {
	data, err := ReadBytesIn(dir, name)
	text := Decode(data)
	if strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s: not text, or UTF-16 without a byte order mark; save it as UTF-8", name)
	}
	return text, err
}

// ReadAll returns the bytes of an open regular file of at most MaxFileSize.
func ReadAll(file *os.File) ([]byte, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, &fs.PathError{Op: "read", Path: file.Name(), Err: ErrNotFile}
	case info.Size() > MaxFileSize:
		return nil, fmt.Errorf("%s: %w", file.Name(), ErrTooLarge)
	}
	data := make([]byte, info.Size())
	n, err := file.ReadAt(data, 0)
	switch {
	case errors.Is(err, io.EOF):
		err = nil
	case errors.Is(err, syscall.EDEADLK): // macOS fetches no content for a service
		err = fmt.Errorf("%s %w", file.Name(), ErrEvicted)
	}
	return data[:n], err
}
