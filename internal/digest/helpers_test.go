package digest

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// story writes a project's trace, one event a minute.
type story struct {
	Input
	events  event.List
	session string
	branch  string
}

func newStory() *story {
	return &story{
		Input: Input{
			Name: "tidepool", Now: time.Date(2026, 6, 1, 9, 0, 0, 0, time.FixedZone("", 8*3600)),
			Git:  &Git{Default: "main", Status: git.Status{Branch: "main", Head: "0123456789"}},
			Ours: func(path string) bool { return path == "STATUS.md" },
		},
		session: "s1", branch: "main",
	}
}

func (s *story) add(e event.Event) *event.Event {
	s.Now = s.Now.Add(time.Minute)
	e.ID, e.Time = fmt.Sprintf("%07d", len(s.events)+1), s.Now.UTC()
	s.events = append(s.events, e)
	return &s.events[len(s.events)-1]
}

func (s *story) wait(days int) { s.Now = s.Now.AddDate(0, 0, days) }

// commitOn adds a commit that no branch points at yet.
func (s *story) commitOn(parent, message string, paths ...string) *event.Event {
	subject, body, _ := strings.Cut(message, "\n\n")
	return s.add(event.Event{
		Source: event.Git, Kind: event.Commit, Summary: subject, Detail: body, Author: "dev",
		Items: strings.Fields(parent), Paths: paths, Count: len(paths),
	})
}

func (s *story) commit(message string, paths ...string) *event.Event {
	c := s.commitOn(s.Git.DefaultTip, message, paths...)
	s.Git.DefaultTip, s.Git.Head = c.ID, c.ID
	return c
}

func (s *story) bot(name, message string, paths ...string) {
	c := s.commit(message, paths...)
	c.Author, c.Machine = name, true
}

// merge lands a branch of commits, each given as "subject|path path".
func (s *story) merge(message string, side ...string) {
	tip := s.Git.DefaultTip
	var all []string
	for _, spec := range side {
		subject, paths, _ := strings.Cut(spec, "|")
		tip, all = s.commitOn(tip, subject, strings.Fields(paths)...).ID, append(all, strings.Fields(paths)...)
	}
	c := s.commit(message, all...)
	c.Items = append(c.Items, tip)
}

func (s *story) agent(kind event.Kind, summary string) *event.Event {
	return s.add(event.Event{Source: event.Claude, Kind: kind, Summary: summary, Session: s.session, Branch: s.branch, Outcome: event.Passed})
}

func (s *story) ask(prompt string) { s.agent(event.Prompt, prompt) }
func (s *story) edit(path string)  { s.agent(event.Edit, path) }
func (s *story) pass(line string)  { s.agent(event.Command, line) }
func (s *story) fail(line string)  { s.agent(event.Command, line).Outcome = event.Failed }

func (s *story) note(kind notes.Kind, text string) string {
	return s.add(event.Event{Source: event.User, Kind: event.Note, Type: string(kind), Summary: text, Branch: s.branch}).ID
}

func (s *story) dirty(paths ...string) {
	s.Git.Status.Changes = nil
	for _, path := range paths {
		s.Git.Status.Changes = append(s.Git.Status.Changes, git.Change{Path: path, State: git.Modified})
	}
}

func (s *story) checkout(branch string) { s.branch, s.Git.Status.Branch = branch, branch }

func (s *story) build(t testing.TB) *Digest {
	t.Helper()
	s.Trace = s.events
	d, err := Build(s.Input)
	if err != nil {
		t.Fatal(err)
	}
	return &d
}

func (s *story) wantShipped(t *testing.T, want ...string) {
	t.Helper()
	var got []string
	for _, c := range s.build(t).Shipped {
		got = append(got, c.Detailed())
	}
	if !slices.Equal(got, want) {
		t.Errorf("shipped:\n%s\nwant:\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func (s *story) wantActive(t *testing.T, want string) {
	t.Helper()
	got := ""
	if w := s.build(t).Active; w != nil {
		got = w.Text
	}
	if got != want {
		t.Errorf("active: %q, want %q", got, want)
	}
}
