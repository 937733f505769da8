package dispatch

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
)

// Machines that share a vault may be in different time zones. There a block's
// heading ends in a comment with its offset, and one without is in UTC.
const offsetComment = " <!-- -07:00 -->"

// isShared reports whether Syncthing, git or iCloud carries a folder.
func isShared(dir string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		for _, marker := range []string{".stfolder", ".git"} {
			if _, err := os.Lstat(filepath.Join(dir, marker)); err == nil {
				return true
			}
		}
		if filepath.Base(dir) == "Mobile Documents" {
			return true
		}
	}
	return false
}

// offsetOf is the comment that ends the heading for a time, if it needs one.
func offsetOf(t time.Time, shared bool) string {
	if _, offset := t.Zone(); !shared || offset == 0 {
		return ""
	}
	return t.Format(offsetComment)
}

// cutOffset splits a heading from its comment, if it has one.
func cutOffset(heading string) (rest, comment string) {
	if i := strings.LastIndex(heading, " <!--"); i >= 0 {
		if _, err := time.Parse(offsetComment, heading[i:]); err == nil {
			return heading[:i], heading[i:]
		}
	}
	return heading, ""
}

// instant is the minute that the block's heading names, in the note of a day.
func (b block) instant(day time.Time, shared bool) time.Time {
	zone := day.Location()
	if shared {
		zone = time.UTC
	}
	layout := time.DateOnly + clock
	if b.offset != "" {
		layout += offsetComment
	}
	t, _ := time.ParseInLocation(layout, vault.Date(day)+b.time+b.offset, zone) // findBlock has checked both parts
	return t
}

// foreignEvidence is the time of the project's block on a date, if a machine in
// another zone wrote it. Its dates then say nothing about whose line is newer.
func foreignEvidence(in Input, title, date string) (at time.Time, found bool) {
	day, err := time.ParseInLocation(time.DateOnly, date, in.Now.Location())
	if err != nil || !isShared(in.Vault) {
		return at, false
	}
	note, err := obsidian.Daily(in.Vault, day)
	if err != nil {
		return at, false
	}
	text, _ := vault.Read(in.Vault, note.Path) // without it, the dates decide
	b, found := findBlock(text, title)
	at = b.instant(day, true)
	return at, found && b.offset != offsetOf(at.In(in.Now.Location()), true)
}
