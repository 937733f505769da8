package dispatch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// ConflictMark is in the name of the copy that Syncthing keeps of the version
// of a note that it overwrote, before the local time of the conflict.
const ConflictMark = ".sync-conflict-"

// conflictCopies returns a note's overwritten versions since a time.
func conflictCopies(root, note string, since time.Time) (texts []string) {
	dir := filepath.Join(root, filepath.Dir(note))
	prefix := strings.TrimSuffix(filepath.Base(note), ".md") + ConflictMark
	names, _ := fs.Glob(os.DirFS(dir), "*"+ConflictMark+"*.md")
	for _, name := range names {
		if stamp, ok := strings.CutPrefix(name, prefix); ok && stamp >= since.Format("20060102-150405") {
			text, _ := vault.Read(dir, name) // an unreadable copy is no evidence
			texts = append(texts, text)
		}
	}
	return texts
}

// lostLine reports whether a conflict within the hour replaced the project's
// line with that of a machine whose block is no later than ours. A line has no
// time of day, so nothing else tells this from a person's edit.
func lostLine(in Input, title, note string, ours time.Time) bool {
	line := func(text string) string {
		entry, _ := newestEntry(text, strings.TrimPrefix(title, titlePrefix))
		return entry.line.Text
	}
	overwritten := conflictCopies(in.Vault, vault.Memory, in.Now.Add(-time.Hour))
	if len(overwritten) == 0 {
		return false
	}
	standing, _ := vault.Read(in.Vault, vault.Memory) // planLine names the cause
	if lost := line(overwritten[len(overwritten)-1]); lost == "" || lost == line(standing) {
		return false
	}
	var rivals []time.Time
	for _, text := range conflictCopies(in.Vault, note, time.Time{}) {
		if b, found := findBlock(text, title); found {
			rivals = append(rivals, b.instant(ours, true))
		}
	}
	return len(rivals) > 0 && !slices.ContainsFunc(rivals, ours.Before)
}
