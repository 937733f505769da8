package search

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// VaultNote is the kind under which a vault's note is found: its ID is its
// path, its Summary its title and its Detail its text. No trace holds one.
const VaultNote event.Kind = "vault"

// maxNoteSize is how much of a note is searched.
const maxNoteSize = 256 << 10

// Vault is a folder of notes as a Feed.
type Vault struct {
	Root  string
	Table Table
	Skip  func(name string) bool // optional: notes that are not to be found
}

const (
	vaultIndexName = "vault"
	notesPrefix    = "vault-notes/"
	catalogueKey   = notesPrefix + "catalogue"
	lastSerialKey  = notesPrefix + "last"
	serialPrefix   = notesPrefix + "serial/"
)

// noteVersion is a note as it was when it got its serial.
type noteVersion struct {
	Serial   uint64 `json:"n"`
	Size     int64  `json:"s"`
	Modified int64  `json:"m"`
}

// Index returns the vault's index.
func (v Vault) Index() Index { return Index{vaultIndexName, v.Table, v} }

// Drop deletes the index and the list of notes. The next Refresh starts anew.
func (v Vault) Drop() error {
	changes := map[string][]byte{}
	if err := errors.Join(v.Index().remove(vaultIndexName+"/", changes), v.Index().remove(notesPrefix, changes)); err != nil {
		return err
	}
	return v.Table.Write(changes)
}

func serialKey(serial uint64) string { return fmt.Sprintf("%s%010d", serialPrefix, serial) }

// Refresh gives each new or changed note a serial, and forgets those that are gone.
func (v Vault) Refresh() error {
	known, now := map[string]noteVersion{}, map[string]noteVersion{}
	stored, err := v.Table.Get(catalogueKey)
	if stored != nil {
		err = json.Unmarshal(stored, &known)
	}
	last, lastErr := v.LastSerial()
	if err := errors.Join(err, lastErr); err != nil {
		return err
	}
	changes := map[string][]byte{}
	err = v.eachNote(func(name string, info fs.FileInfo) {
		version := noteVersion{known[name].Serial, info.Size(), info.ModTime().UnixNano()}
		if version != known[name] {
			last++
			version.Serial, changes[serialKey(last)] = last, []byte(name)
		}
		now[name] = version
	})
	for name, version := range known {
		if now[name] != version {
			changes[serialKey(version.Serial)] = nil
		}
	}
	if err != nil || len(changes) == 0 {
		return err
	}
	changes[lastSerialKey] = fmt.Append(nil, last)
	if changes[catalogueKey], err = json.Marshal(now); err != nil {
		return err
	}
	return v.Table.Write(changes)
}

func (v Vault) eachNote(visit func(name string, info fs.FileInfo)) error {
	return fs.WalkDir(os.DirFS(v.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".":
			return err
		case err != nil || entry.IsDir() && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return fs.SkipDir
		case entry.Type().IsRegular() && strings.EqualFold(path.Ext(name), ".md") && (v.Skip == nil || !v.Skip(name)):
			if info, err := entry.Info(); err == nil {
				visit(name, info)
			}
		}
		return nil
	})
}

// LastSerial implements Feed.
func (v Vault) LastSerial() (last uint64, err error) {
	stored, err := v.Table.Get(lastSerialKey)
	if stored != nil {
		_, err = fmt.Sscan(string(stored), &last)
	}
	return last, err
}

// After implements Feed.
func (v Vault) After(serial uint64, visit func(uint64, *event.Event) bool) error {
	keys, err := v.Table.Keys(serialPrefix)
	from, _ := slices.BinarySearch(keys, serialKey(serial+1))
	for _, key := range keys[from:] {
		if _, err := fmt.Sscanf(key, serialPrefix+"%d", &serial); err != nil {
			return err
		}
		if note, ok, err := v.At(serial); err != nil || ok && !visit(serial, &note) {
			return err
		}
	}
	return err
}

// At implements Feed. A note that cannot be read just now is not there.
func (v Vault) At(serial uint64) (event.Event, bool, error) {
	stored, err := v.Table.Get(serialKey(serial))
	if stored == nil {
		return event.Event{}, false, err
	}
	name := string(stored)
	text, modified, ok := readNote(filepath.Join(v.Root, name))
	_, body := markdown.SplitFrontMatter(text)
	return event.Event{
		ID: name, Time: modified, Kind: VaultNote, Summary: lex.FileStem(name),
		Detail: redact.Clip(body, maxNoteSize),
	}, ok, nil
}

func readNote(file string) (text string, modified time.Time, ok bool) {
	info, err := os.Stat(file)
	if err != nil {
		return "", modified, false
	}
	text, err = markdown.ReadFile(file)
	return text, info.ModTime(), err == nil
}
