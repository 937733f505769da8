package digest

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// How far back the trace is read for sessions.
const (
	maxSessions = 10
	maxPrompts  = 300
	maxCalls    = 2000
	maxChecks   = 200 // shell lines parsed per session, from its end
)

// session is what was read of one conversation.
type session struct {
	Session
	prompts []event.Event // these three oldest first
	edits   []event.Event
	runs    []event.Event
	plan    *event.Event // the last one
}

// readSessions returns the latest sessions that a person led, newest first.
func readSessions(in Input) ([]*session, error) {
	var all []*session
	byID := map[string]*session{}
	note := func(s *session, e *event.Event) event.Event {
		kept := *e
		kept.Time = e.Time.In(in.Now.Location())
		if kept.Time.After(s.End) {
			s.End, s.Branch = kept.Time, cmp.Or(e.Branch, s.Branch)
		}
		return kept
	}
	var since time.Time
	left := maxPrompts
	err := in.Trace.Scan(event.Query{Kinds: []event.Kind{event.Prompt}, Until: in.Now, NewestFirst: true}, func(e *event.Event) bool {
		s := byID[e.Session]
		if s == nil && !e.Machine && len(all) < maxSessions {
			s = &session{Session: Session{ID: e.Session, Agent: e.Source}}
			all, byID[e.Session] = append(all, s), s
		}
		if s != nil && !e.Machine {
			s.prompts = append(s.prompts, note(s, e))
			s.Start, since = e.Time.In(in.Now.Location()), e.Time
		}
		left--
		return left > 0
	})
	if err != nil || len(all) == 0 {
		return nil, err
	}
	left = maxCalls
	calls := event.Query{Kinds: []event.Kind{event.Edit, event.Command, event.Plan}, Since: since, Until: in.Now, NewestFirst: true}
	err = in.Trace.Scan(calls, func(e *event.Event) bool {
		switch s := byID[e.Session]; {
		case s == nil:
		case e.Kind == event.Command:
			s.runs = append(s.runs, note(s, e))
		case e.Kind == event.Plan && s.plan == nil && !e.Machine:
			s.plan = new(note(s, e))
		case e.Kind == event.Edit && (e.Outcome == "" || e.Outcome == event.Passed) && inProject(e.Summary) && !in.ours(e.Summary):
			s.edits = append(s.edits, note(s, e))
		}
		left, since = left-1, e.Time
		return left > 0
	})
	slices.SortStableFunc(all, func(a, b *session) int { return b.End.Compare(a.End) })
	if left == 0 {
		// A session whose calls were not all read would be misreported, but the latest is needed.
		latest := all[0]
		all = slices.DeleteFunc(all, func(s *session) bool { return s != latest && s.Start.Before(since) })
	}
	for _, s := range all {
		s.finish()
	}
	return all, err
}

func inProject(file string) bool {
	return !path.IsAbs(file) && !strings.HasPrefix(file, "~") && !strings.HasPrefix(file, "../")
}

func (s *session) finish() {
	slices.Reverse(s.prompts)
	slices.Reverse(s.edits)
	slices.Reverse(s.runs)
	if s.Branch == "HEAD" {
		s.Branch = ""
	}
	s.Files = s.filesSince(time.Time{})
	s.Check = s.lastCheck()
	s.Request, _, _ = s.request()
}

func (s *session) filesSince(t time.Time) []string {
	var files []string
	for _, e := range s.edits {
		if !e.Time.Before(t) {
			files = append(files, e.Summary)
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// request picks the latest prompt that names a task. A question counts if the
// agent answered it with edits; lesser prompts only where there is nothing else.
func (s *session) request() (text string, at time.Time, g grade) {
	next := s.End.Add(time.Second)
	for _, p := range slices.Backward(s.prompts) {
		candidate, graded := readRequest(p.Summary)
		if graded == question && slices.ContainsFunc(s.edits, func(e event.Event) bool { return e.Time.After(p.Time) && e.Time.Before(next) }) {
			graded = request
		}
		if graded == request {
			return candidate, p.Time, request
		}
		if graded > g {
			text, at, g = candidate, p.Time, graded
		}
		if graded == question {
			next = p.Time
		}
	}
	return text, at, g
}

// opening is the first request before a later one, which often makes sense only after it.
func (s *session) opening(before time.Time) string {
	for _, p := range s.prompts {
		if text, g := readRequest(p.Summary); g >= question && p.Time.Before(before) {
			return text
		}
	}
	return ""
}

// lastCheck prefers a failure that no later run has put right to a later success of another kind.
func (s *session) lastCheck() *Check {
	var last *Check
	settled := map[shell.Role]bool{}
	for _, e := range slices.Backward(s.runs[max(0, len(s.runs)-maxChecks):]) {
		if e.Outcome != event.Passed && !e.Failed() {
			continue
		}
		steps := slices.DeleteFunc(shell.Parse(e.Summary), func(step shell.Step) bool {
			return !step.Role.IsCheck() || step.Role == shell.Format
		})
		if !slices.ContainsFunc(steps, func(step shell.Step) bool { return !settled[step.Role] }) {
			continue
		}
		check := newCheck(e, steps)
		check.Edited = len(s.edits) > 0 && s.edits[len(s.edits)-1].Time.After(e.Time)
		if check.Failed {
			return check
		}
		if last == nil || last.Role != string(shell.Test) && check.Role == string(shell.Test) && check.Edited == last.Edited {
			last = check
		}
		for _, step := range steps {
			settled[step.Role] = true
			settled[shell.Build] = settled[shell.Build] || step.Role == shell.Test
			if step.Role == shell.Verify {
				return last
			}
		}
	}
	return last
}

func newCheck(e event.Event, steps []shell.Step) *Check {
	check := &Check{Role: string(steps[0].Role), Time: e.Time, Failed: e.Failed()}
	var lines []string
	for _, step := range steps {
		lines = append(lines, strings.Join(step.Words, " "))
		if string(step.Role) != check.Role || step.Role == shell.Verify {
			check.Role = "checks" // which of them failed is not known
		}
	}
	check.Command = markdown.Clip(strings.Join(lines, " && "), maxTitle)
	if check.Failed && len(e.Errors) > 0 {
		check.Error = markdown.Clip(plain(e.Errors[0]), maxTitle)
	}
	return check
}
