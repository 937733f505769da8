// Package hook answers the lifecycle events of Claude Code, Codex and Gemini
// CLI. An agent waits for it, many times a minute, so it reads only small files
// that the engine has prepared: it opens no store, runs no program, and says
// nothing where anything is amiss.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/brief"
	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/rpc"
)

const (
	// Deadline leaves room for the process to start and end within 100 ms.
	Deadline = 60 * time.Millisecond
	// patience is the part of it that the daemon gets.
	patience = 30 * time.Millisecond

	// A session is told the time again after such a pause, or so many tool calls.
	longPause = 30 * time.Minute
	manyCalls = 25
)

// Hook is one run of the hook.
type Hook struct {
	Paths config.Paths
	Now   time.Time
	Dir   string // stands in where the input names no folder
}

// Within waits for work until the deadline, and outlives its panic. The process
// is then to end, and with it whatever work is still stuck in.
func Within(deadline time.Duration, work func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() { _ = recover() }() // a panic's status, 2, would block the agent
		work()
	}()
	select {
	case <-done:
	case <-time.After(deadline):
	}
}

// Answer reads one event, and writes what the agent should know, if anything.
func (h Hook) Answer(r io.Reader, w io.Writer) {
	in, err := readInput(r)
	if err != nil {
		return
	}
	var reply struct {
		Output struct {
			Event   string `json:"hookEventName"`
			Context string `json:"additionalContext"`
		} `json:"hookSpecificOutput"`
	}
	if reply.Output.Event, reply.Output.Context = in.event, h.respond(in); reply.Output.Context != "" {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(reply) // the agent may have left
	}
}

// Preview returns what a session that started in Dir would be told.
func (h Hook) Preview() string { return h.respond(input{event: sessionStart}) }

// call is an event in a registered project.
type call struct {
	Hook
	input
	projects project.Set
	at       project.Location
}

func (h Hook) respond(in input) string {
	registry, err := project.LoadRegistry(h.Paths.Registry())
	dir := cmp.Or(in.cwd, h.Dir)
	if err != nil || !filepath.IsAbs(dir) {
		return ""
	}
	at, ok := locate(registry.Registered, dir)
	if !ok {
		return ""
	}
	c := &call{h, in, registry.Registered, at}
	switch in.event {
	case sessionStart:
		return c.start()
	case promptSubmit, geminiPrompt:
		return c.proceed(0)
	case toolUse, toolFailure, geminiTool:
		return c.proceed(1)
	case sessionEnd:
		c.end()
	}
	return ""
}

func (c *call) sessions() string { return filepath.Join(c.Paths.Data, "hooks", "sessions") }

// remember changes the state of the session, or of its subagent, which has a context of its own.
func (c *call) remember(change func(*state)) bool {
	return c.session != "" && withState(c.sessions(), c.session+"/"+c.subagent, change) == nil
}

func (c *call) start() string {
	b, changed := c.saved()
	c.remember(func(s *state) {
		s.Seen, s.Briefed, s.Calls = c.Now, changed, 0
		if filepath.Base(filepath.Dir(c.transcript)) == "chats" { // Gemini CLI's
			s.compacted(c.transcript) // an earlier summary is no news
		}
	})
	return b.Opening(c.moment(changed))
}

// proceed follows a prompt, or a tool call.
func (c *call) proceed(calls int) string {
	lessons := c.lessons()
	if c.subagent != "" && len(lessons) == 0 {
		return ""
	}
	var said []string
	stored := c.remember(func(s *state) {
		said = append(said, s.teach(lessons))
		if c.subagent == "" {
			s.Calls += calls
			said = append(said, c.anchor(s))
			s.Seen = c.Now
		}
	})
	if !stored {
		return "" // it would be said again at every call
	}
	return strings.TrimSpace(strings.Join(said, "\n"))
}

// anchor tells a session where it stands, if it may have lost track.
func (c *call) anchor(s *state) string {
	var paused time.Time
	if !s.Seen.IsZero() && c.Now.Sub(s.Seen) >= longPause {
		paused = s.Seen
	}
	newDay := !s.Seen.IsZero() && s.Seen.In(c.Now.Location()).Day() != c.Now.Day()
	compacted := (c.event == geminiPrompt || c.event == geminiTool) && s.compacted(c.transcript)
	if paused.IsZero() && !newDay && !compacted && s.Calls < manyCalls {
		return ""
	}
	b, changed := c.saved()
	m, heard := c.moment(changed), s.Briefed
	s.Calls, s.Briefed = 0, changed
	if compacted {
		return b.Opening(m)
	}
	if !m.Saved.IsZero() && !changed.After(heard) {
		b.Lines = nil // the session knows better than a brief that has stood still
	}
	return b.Anchor(m, paused)
}

func (c *call) saved() (brief.Brief, time.Time) {
	b, changed, err := engine.SavedBrief(c.Paths, c.at.Project.ID)
	if err != nil {
		return brief.Brief{Project: c.at.Project.Name}, changed
	}
	return b, changed
}

func (c *call) moment(changed time.Time) brief.Moment {
	m := brief.Moment{Now: c.Now, Checkout: c.at.Place, Session: c.session}
	if !tell(c.Paths, engine.Ping, engine.None{}) {
		m.Saved = changed
	}
	return m
}

func (c *call) end() {
	if !tell(c.Paths, engine.AgentLeft, engine.Ending{Project: c.at.Project.ID, Transcript: c.transcript}) {
		c.spool()
	}
	prune(c.sessions(), maxSessions)
}

// maxPath is the longest path that a system opens.
const maxPath = 4096

// spool leaves the transcript's path for the next daemon, and nothing of its content.
func (c *call) spool() {
	if len(c.transcript) > maxPath {
		return
	}
	if file, err := openIn(engine.SpoolFolder(c.Paths, c.at.Project.ID), key(c.transcript)); err == nil {
		_ = overwrite(file, []byte(c.transcript)) // the daemon also looks for transcripts by itself
		_ = file.Close()
	}
}

// tell reports whether the daemon took up a request. It does not wait for the work.
func tell[Request, Result any](paths config.Paths, op engine.Op[Request, Result], request Request) (begun bool) {
	ctx, leave := context.WithTimeout(context.Background(), patience)
	defer leave()
	_, err := rpc.AskDaemon(ctx, paths, op, engine.Call{Progress: func(engine.Progress) { begun = true; leave() }}, request)
	return begun || err == nil
}
