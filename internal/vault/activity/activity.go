// Package activity keeps the vault's append-only log of operations.
package activity

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const retainDays = 90

// Operation is the kind of an entry.
type Operation string

// The operations that brainsyncd logs.
const (
	SessionEnd Operation = "session-end"
	Braindump  Operation = "braindump"
	Ingest     Operation = "ingest"
	Lint       Operation = "lint"
	Heartbeat  Operation = "heartbeat"
	Decision   Operation = "decision"
	Learning   Operation = "learning"
	Update     Operation = "update"
)

// Entry says what one write was.
type Entry struct {
	Operation   Operation
	Description string
	// File, if set, is the note that the entry is about: unless that changes,
	// there is nothing to log.
	File string
	// Project is the id of the project that it names, and Source the key of the
	// work or note that it quotes. By these and File it can be taken back.
	Project, Source string
}

// Record returns the edits that go with the changes which a preview found: the
// notes' "updated" dates, and the entries. With no changes they write nothing.
func Record(v vault.Vault, now time.Time, changed []writer.Result, entries []Entry) []writer.Edit {
	var edits []writer.Edit
	files := map[string]bool{}
	for _, result := range changed {
		if file := result.Target.Path; !files[file] {
			files[file] = true
			edits = append(edits, v.Touch(file, vault.Date(now)))
		}
	}
	seed := vault.FrontMatter(vault.Date(now), []string{"memory", "activity-log"}) + "# Activity Log\n"
	for _, entry := range entries {
		if files[entry.File] || entry.File == "" && len(files) > 0 {
			line := "## [" + now.Format(markdown.Minute) + "] " + string(entry.Operation) + " | " + markdown.Cell(markdown.Clip(entry.Description, 200))
			edits = append(edits, entry.plan(v, now, seed, line+"\n"))
		}
	}
	if len(entries) > 0 {
		// A held entry is not tried again, so this has status name a log that cannot be written.
		edits = append(edits, v.Merge(vault.ActivityLog, "", func(text string, _ func(string) string) string { return text }))
	}
	for i := range edits {
		// In the dry run of a vault that is yet to be made.
		edits[i].Target.MakeRoot = len(changed) > 0 && changed[0].Target.MakeRoot
	}
	return edits
}

// plan has the writer keep a record only of an entry that may have to be taken back.
func (e Entry) plan(v vault.Vault, now time.Time, seed, line string) writer.Edit {
	if e.Project == "" && e.File == "" {
		return v.Append(vault.ActivityLog, seed, line)
	}
	key := strings.Join([]string{now.Format(markdown.Minute), string(e.Operation), e.Project, e.File, e.Source}, " ")
	return v.Entry(vault.ActivityLog, seed, key, line).For(e.Project)
}

// archivePrefix, before a month, names the note for that month's old entries.
const archivePrefix = vault.Sessions + "/activity-log-"

// IsLog reports whether a note is the log, or a month that was moved out of it.
func IsLog(path string) bool {
	return path == vault.ActivityLog || strings.HasPrefix(path, archivePrefix)
}

// logged is an entry's heading and all that stands under it.
type logged struct{ date, heading, text string }

// split cuts a log into its preamble and its entries, losing no byte.
func split(text string) (preamble string, entries []logged) {
	preamble, start := text, 0
	for line := range markdown.Lines(text) {
		stamp, ok := strings.CutPrefix(line.Text, "## [")
		if !ok || line.Kind != markdown.Prose || len(stamp) < len(time.DateOnly) {
			continue
		}
		date := stamp[:len(time.DateOnly)]
		if _, err := time.Parse(time.DateOnly, date); err != nil {
			continue
		}
		if n := len(entries); n == 0 {
			preamble = text[:line.Start]
		} else {
			entries[n-1].text = text[start:line.Start]
		}
		entries, start = append(entries, logged{date, line.Text[len("## "):], text[line.Start:]}), line.Start
	}
	return preamble, entries
}

// Last returns the log's final entry, or "".
func Last(v vault.Vault) (string, error) {
	text, err := v.Read(vault.ActivityLog)
	if _, entries := split(text); len(entries) > 0 {
		return entries[len(entries)-1].heading, err
	}
	return "", err
}

// Move is the plan for entries older than 90 days.
type Move struct {
	Count   int
	Archive []writer.Edit // one note a month in _sessions/
	Trim    []writer.Edit // to be applied only once all of Archive has been
}

// PlanMove finds the entries that are due. A move that was cut short is
// finished by the next one, with no entry doubled. The entries that are ours stay so.
func PlanMove(v vault.Vault, now time.Time, owned func(writer.Target) ([]writer.Item, error)) (Move, error) {
	text, err := v.Read(vault.ActivityLog)
	cutoff := vault.Date(now.AddDate(0, 0, -retainDays))
	_, entries := split(text)
	var move Move
	months, due := map[string][]logged{}, map[string]bool{}
	for _, entry := range entries {
		if entry.date < cutoff {
			month := entry.date[:len("2006-01")]
			months[month], due[entry.key()] = append(months[month], entry), true
			move.Count++
		}
	}
	if err != nil || move.Count == 0 {
		return move, err
	}
	items, err := owned(writer.InVault(v.Root, vault.ActivityLog))
	ours := map[string]writer.Item{}
	for _, item := range items {
		ours[strings.TrimSpace(item.Text)] = item
	}
	for _, month := range slices.Sorted(maps.Keys(months)) {
		seed := strings.Replace(vault.FrontMatter(vault.Date(now), []string{"session", "activity-log"}), "status: active", "status: archived", 1)
		seed += "# Activity Log — " + month + "\n"
		path, old := archivePrefix+month+".md", months[month]
		for i, entry := range old {
			if item, isOurs := ours[entry.key()]; isOurs {
				move.Archive = append(move.Archive, v.Entry(path, seed, item.Key, item.Text).For(item.Target.Project))
				move.Trim = append(move.Trim, writer.Edit{Target: item.Target, Change: writer.Part{Key: item.Key}})
			} else if i+1 < len(old) && ours[old[i+1].key()].Key != "" {
				move.Archive = append(move.Archive, v.Merge(path, seed, archive(old[:i+1])))
			}
		}
		move.Archive = append(move.Archive, v.Merge(path, seed, archive(old)))
	}
	move.Trim = append(move.Trim, v.Merge(vault.ActivityLog, "", func(text string, _ func(string) string) string {
		preamble, entries := split(text)
		kept := []string{preamble}
		for _, entry := range entries {
			if !due[entry.key()] {
				kept = append(kept, entry.text)
			}
		}
		return strings.Join(kept, "")
	}))
	return move, err
}

func archive(entries []logged) func(string, func(string) string) string {
	return func(text string, lineEnds func(string) string) string {
		_, archived := split(text)
		there := map[string]int{}
		for _, entry := range archived {
			there[entry.key()]++
		}
		var added []string
		for _, entry := range entries {
			if there[entry.key()]--; there[entry.key()] < 0 {
				added = append(added, entry.key()+"\n")
			}
		}
		if added == nil {
			return text
		}
		return text + lineEnds(vault.Gap(text)+strings.Join(added, "\n"))
	}
}

func (l logged) key() string { return strings.TrimSpace(markdown.LF(l.text)) }
