// Package dispatch plans what a sync tells the vault: one block in the day's
// note, and one line under "Active Projects" in MEMORY.md.
//
// Several machines may share a vault. Each replaces another's text only with
// text that rests on later evidence, so they settle on the newest.
package dispatch

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	titlePrefix = "sync from "
	bulletsKey  = " bullets" // after a block's title
	maxBullets  = 3
	maxText     = 240 // characters in one line
)

// Input is what a dispatch is planned from.
type Input struct {
	Vault   string // the vault's folder; "" or a missing one means no dispatch
	Project project.Project
	Digest  *digest.Digest
	Now     time.Time // in the local zone
	AsOf    bool      // Now is not the clock's, so a block of a later time is not to be taken back
	States  writer.States
}

// HoldsBlock recognises a daily note, whatever its name, by a project's block.
func HoldsBlock(text string) bool { return strings.Contains(text, ": "+titlePrefix) }

// WrittenAs reports whether a part that a dispatch wrote has a project go by this name.
func WrittenAs(item writer.Item, name string) bool {
	name = markdown.Escape(name)
	return item.Target.Path == vault.Memory && item.Key == name || strings.TrimSuffix(item.Key, bulletsKey) == titlePrefix+name
}

// Project plans a project's dispatch. An error concerns one of the two files:
// the edits of the other are still returned.
func Project(in Input) ([]writer.Edit, error) {
	if in.Project.Private || !vault.Exists(in.Vault) {
		return nil, nil
	}
	in.Digest = Material(in)
	name := markdown.Escape(in.Project.Name)
	edits, newest, dailyErr := planBlock(in, titlePrefix+name)
	line, lineErr := planLine(in, name, newest)
	return append(edits, line...), errors.Join(dailyErr, lineErr)
}

// Vault plans the block of a sync in vault mode, where in.Vault is the synced
// folder itself. MEMORY.md is left alone.
func Vault(in Input) ([]writer.Edit, error) {
	if in.Project.Private {
		return nil, nil
	}
	in.Digest = Material(in)
	if active := in.Digest.Active; active != nil && active.Basis != digest.Noted {
		in.Digest.Active = nil
	}
	edits, _, err := planBlock(in, "sync")
	return edits, err
}

var backupCommit = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^\W*((vault|auto\w*|daily|hourly)[ :-]*(back ?up|sync|commit|save)|(back ?up|sync|update)\W*(\d{4}-|$)|last sync)`)
})

// Material leaves out the automatic commits of a repository that holds the
// vault: each would change the day's note, and so cause the next.
func Material(in Input) *digest.Digest {
	d := *in.Digest
	if _, inside := project.Below(in.Project.Root, in.Vault); inside || in.Project.Root == "" {
		d.Shipped = slices.DeleteFunc(slices.Clone(d.Shipped), func(c digest.Change) bool {
			return backupCommit().MatchString(c.Title)
		})
	}
	return &d
}

// bullets are the lines of the day's block, and the time of their latest evidence.
func bullets(d *digest.Digest, now time.Time) ([]string, time.Time) {
	lines, latest := d.Day(now)
	noted := slices.Concat(d.Facts, d.Gotchas, d.Memories)
	for _, bug := range d.Bugs {
		noted = append(noted, bug.Note)
	}
	noted = slices.DeleteFunc(noted, func(n notes.Note) bool { return vault.Date(n.Time) != vault.Date(now) })
	if len(noted) > 0 && len(lines) < maxBullets {
		last := slices.MaxFunc(noted, func(a, b notes.Note) int { return a.Time.Compare(b.Time) })
		lines = append(lines, "Noted: "+last.Text)
		if last.Time.After(latest) {
			latest = last.Time
		}
	}
	for i, line := range lines {
		lines[i] = "- " + markdown.Escape(markdown.Clip(line, maxText)) + "\n"
	}
	return lines, latest.In(now.Location())
}
