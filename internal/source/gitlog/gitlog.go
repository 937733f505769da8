// Package gitlog turns a repository's commits and branch switches into events.
//
// The trace holds the commits that a local branch, a checkout's HEAD or the
// remote default branch leads to, each piece of work once. A commit that is
// retracted may come back, as when a rebase is undone.
package gitlog

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// cursor is what the last scan saw.
type cursor struct {
	Seen      string            `json:"seen"` // a digest of all that could make a scan find something
	Refs      string            `json:"refs"` // a digest of the project's Refs
	CommonDir string            `json:"common_dir"`
	Shallow   string            `json:"shallow,omitempty"`
	Tips      []string          `json:"tips"`               // the trace holds their history,
	Replaced  []string          `json:"replaced,omitempty"` // but for these commits
	Reflogs   map[string]reflog `json:"reflogs,omitempty"`
}

type reflog struct {
	Stamp      string `json:"stamp"`
	LastSwitch string `json:"last_switch,omitempty"`
}

// CursorKey is where a project's cursor is kept.
func CursorKey(projectID string) string { return "git/" + projectID }

// Scan brings the project's Commit and Branch events up to date, and reports
// whether they or its Refs changed. With nothing new it runs one git process
// and commits nothing. A folder outside git has no events.
func Scan(ctx context.Context, p project.Project, sink event.Sink) (changed bool, err error) {
	listing, err := listRefs(ctx, p.Root)
	if err != nil || len(listing) == 0 {
		return false, err
	}
	saved, err := sink.Cursor(CursorKey(p.ID))
	if err != nil {
		return false, err
	}
	s := scan{project: p}
	if json.Unmarshal(saved, &s.old) != nil {
		s.old = cursor{} // reading everything again is harmless
	}
	if digest(p.Root, string(listing), readGitDir(s.old.CommonDir)) == s.old.Seen {
		return false, nil
	}
	if err := s.read(ctx, listing); err != nil {
		return false, err
	}
	encoded, err := json.Marshal(s.next)
	if err != nil {
		return false, err
	}
	var batch event.Batch
	batch.SetCursor(CursorKey(p.ID), encoded)
	if len(s.events) > 0 {
		batch.Add(p.ID, s.events...)
	}
	if len(s.retract) > 0 {
		batch.Retract = map[string][]string{p.ID: s.retract}
	}
	if err := sink.Commit(batch); err != nil {
		return false, err
	}
	return len(s.events)+len(s.retract) > 0 || s.next.Refs != s.old.Refs, nil
}

// scan is one step from a cursor to the next.
type scan struct {
	project   project.Project
	old, next cursor
	events    []event.Event
	retract   []string
}

func (s *scan) read(ctx context.Context, listing []byte) error {
	root := s.project.Root
	repo, err := git.Open(ctx, root)
	if err != nil {
		return err
	}
	state, table := readGitDir(repo.CommonDir), parseRefs(ctx, root, listing)
	refs, err := table.within(ctx, s.project)
	if err != nil {
		return err
	}
	s.next = cursor{Seen: digest(root, string(listing), state), Refs: digest(refs), CommonDir: repo.CommonDir, Shallow: state.shallow}
	if s.next.Shallow != s.old.Shallow {
		// History was cut or deepened, so what the old tips lead to is no longer what was read.
		s.old.Tips = nil
	}
	if state.rebasing {
		// The rebase may yet be aborted: its half-done HEAD is left out, and the old tips wait.
		s.next.Tips, s.next.Replaced = sortedSet(s.old.Tips, table.branches), s.old.Replaced
	} else {
		s.next.Tips = sortedSet(table.branches, table.detached)
		if s.next.Replaced, err = findReplaced(ctx, root, s.next.Tips, table.Refs); err != nil {
			return err
		}
	}
	if err := s.readCommits(ctx); err != nil {
		return err
	}
	return s.readReflogs(ctx, state.reflogs)
}

func (s *scan) readCommits(ctx context.Context) error {
	if left := without(s.old.Tips, s.next.Tips); len(left) > 0 {
		// Tips that are missing, as in a new clone, yield nothing.
		out, err := git.RunWithInput(ctx, s.project.Root, revisions(left, s.next.Tips), "rev-list", "--ignore-missing", "--stdin")
		if err != nil {
			return err
		}
		s.retract = sortedSet(strings.Fields(string(out)))
	}
	revived := without(without(s.old.Replaced, s.next.Replaced), s.retract)
	if len(s.old.Tips) > 0 {
		s.retract = sortedSet(s.retract, without(s.next.Replaced, s.old.Replaced))
	}
	if err := s.addCommits(ctx, without(s.next.Tips, s.old.Tips), s.old.Tips); err != nil {
		return err
	}
	return s.addCommits(ctx, revived, nil, "--no-walk")
}

func (s *scan) addCommits(ctx context.Context, from, not []string, options ...string) error {
	if len(from) == 0 {
		return nil
	}
	narrowed := s.project.Origin.Subfolder != ""
	commits, err := readChanges(ctx, s.project.Root, narrowed, revisions(from, not), options...)
	if err == nil && narrowed {
		commits, err = newSubfolder(s.project.Root).narrow(ctx, commits)
	}
	if err != nil {
		return err
	}
	s.events = slices.Grow(s.events, len(commits))
	for _, c := range slices.Backward(commits) {
		if s.next.Shallow != "" && len(c.parents) == 0 {
			c.paths, c.changed = nil, 0 // where history is cut off, every file looks new
		}
		if _, replaced := slices.BinarySearch(s.next.Replaced, c.hash); !replaced {
			s.events = append(s.events, c.event())
		}
	}
	return nil
}

func (s *scan) readReflogs(ctx context.Context, stamps map[string]string) error {
	s.next.Reflogs = map[string]reflog{}
	for head, stamp := range stamps {
		log := s.old.Reflogs[head]
		if log.Stamp != stamp {
			switches, err := readSwitches(ctx, s.project.Root, head, log.LastSwitch)
			if err != nil {
				return err
			}
			if log.Stamp = stamp; len(switches) > 0 {
				log.LastSwitch = switches[0].ID
			}
			s.events = append(s.events, switches...)
		}
		s.next.Reflogs[head] = log
	}
	return nil
}

func digest(values ...any) string {
	sum := sha256.Sum256(fmt.Appendln(nil, values...))
	return fmt.Sprintf("%x", sum[:12])
}

func sortedSet(lists ...[]string) []string {
	all := slices.Concat(lists...)
	slices.Sort(all)
	return slices.Compact(all)
}

// without returns the members of list that the sorted set lacks.
func without(list, set []string) []string {
	return slices.DeleteFunc(slices.Clone(list), func(hash string) bool {
		_, found := slices.BinarySearch(set, hash)
		return found
	})
}
