package session

import (
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/outcome"
)

// Limits, in bytes, of the text that is kept.
const (
	maxPrompt  = 4 << 10
	maxCommand = 2 << 10
	maxDetail  = 1 << 10
	maxName    = 400
)

// maxPending is how many calls may wait for their results at once.
const maxPending = 128

// maxSettled is how many ended commands are remembered.
const maxSettled = 32

// Call is an event that waits for its result. The methods of Session accept a
// nil Call, which stands for one made outside the projects.
type Call struct {
	Site  Site        `json:"site"`
	Event event.Event `json:"event"`
	// Job names a command that goes on in the background, and Poll the latest
	// call that asked after it.
	Job  string `json:"job,omitempty"`
	Poll string `json:"poll,omitempty"`
	// Quiet calls, such as reads, are no event unless their result makes them one.
	Quiet bool `json:"quiet,omitzero"`
	// Shown says that it has been emitted without an outcome.
	Shown bool `json:"shown,omitzero"`
}

func (s *Session) await(c *Call) *Call {
	if known := s.Find(c.Event.ID); known != nil {
		return known
	}
	if len(s.Pending) == maxPending {
		s.Abandon(s.Pending[0])
	}
	s.Pending = append(s.Pending, c)
	return c
}

// Find returns the waiting call with this id, job or poll, or nil.
func (s *Session) Find(id string) *Call {
	for _, c := range slices.Backward(s.Pending) {
		if id != "" && (c.Event.ID == id || c.Job == id || c.Poll == id) {
			return c
		}
	}
	return nil
}

// Abandon emits a call whose outcome will never be known.
func (s *Session) Abandon(c *Call) {
	s.show(c)
	s.drop(c)
}

func (s *Session) drop(c *Call) {
	s.Pending = slices.DeleteFunc(s.Pending, func(other *Call) bool { return other == c })
}

// Pause ends a read: the calls that still wait are emitted as they stand.
func (s *Session) Pause() {
	if !s.Inside() {
		s.Branch = ""
	}
	for _, c := range s.Pending {
		s.show(c)
	}
}

func (s *Session) show(c *Call) {
	if !c.Shown && !c.Quiet {
		c.Shown = true
		s.emitCall(c)
	}
}

func (s *Session) emitCall(c *Call) {
	e := c.Event
	if e.Outcome == "" {
		e.Errors = nil
	}
	if e.Kind != event.Edit {
		s.emit(c.Site, e)
		return
	}
	e.Paths = nil
	for _, name := range c.Event.Paths {
		if e.Summary = name; len(c.Event.Paths) > 1 {
			e.ID = c.Event.ID + ":" + Key(name)[:8]
		}
		s.emit(c.Site, e)
	}
}

// Command starts a shell command in dir, which may be relative or "".
func (s *Session) Command(id, line, dir string) *Call {
	site := s.here()
	if dir != "" {
		if !path.IsAbs(dir) {
			dir = path.Join(s.Cwd, dir)
		}
		if dir != s.Cwd {
			s.Seen.Add(dir)
			site = s.locate(dir)
		}
	}
	if site.Project == "" {
		return nil
	}
	line, site = s.localise(strings.TrimSpace(line), site)
	c := s.newCall(site, event.Command, id)
	if c == nil {
		return nil
	}
	if site.Project != s.here().Project {
		c.Event.Branch = "" // that is the session's, in another repository
	}
	if len(line) > maxCommand {
		line = dropHeredocs(line)
	}
	c.Event.Summary = redact.Clip(line, maxCommand)
	return s.await(c)
}

// Edit starts a change of files.
func (s *Session) Edit(id string, names ...string) *Call {
	c := s.newCall(s.here(), event.Edit, id)
	if c == nil {
		return nil
	}
	for _, name := range names {
		if name != "" {
			c.Event.Paths = append(c.Event.Paths, s.relative(c.Site, name))
		}
	}
	slices.Sort(c.Event.Paths)
	c.Event.Paths = slices.Compact(c.Event.Paths)
	return s.await(c)
}

// Look starts a read, search or listing, which is an event only if Missed.
func (s *Session) Look(id, name string) *Call {
	c := s.newCall(s.here(), event.Miss, id)
	if c == nil || name == "" {
		return nil
	}
	c.Quiet, c.Event.Summary = true, s.relative(c.Site, name)
	return s.await(c)
}

// Glob starts a search for file names. Only a pattern that names a folder is a
// guess at where something is.
func (s *Session) Glob(id, dir, pattern string) *Call {
	if path.IsAbs(pattern) {
		dir = ""
	}
	if strings.HasPrefix(pattern, "**") {
		return s.Look(id, dir)
	}
	c := s.Look(id, path.Join(dir, pattern))
	if c != nil {
		c.Event.Type = event.MissPattern
	}
	return c
}

// Tool starts the use of a skill, an MCP tool or a subagent.
func (s *Session) Tool(id, kind, name, detail string) *Call {
	c := s.newCall(s.here(), event.Tool, id)
	if c == nil || name == "" {
		return nil
	}
	c.Event.Type, c.Event.Summary, c.Event.Detail = kind, redact.Clip(name, maxName), redact.Clip(detail, maxName)
	return s.await(c)
}

// MCP starts the use of a tool named mcp__server__tool, and ignores any other.
func (s *Session) MCP(id, name string) *Call {
	name, ok := strings.CutPrefix(name, "mcp__")
	if !ok {
		return nil
	}
	server, tool, _ := strings.Cut(name, "__")
	return s.Tool(id, event.ToolMCP, server, tool)
}

// Ran ends a command with its exit status, which may be outcome.NoExit.
func (s *Session) Ran(c *Call, exit int, output string) {
	if c == nil {
		return
	}
	verdict := s.judge(c, exit, output)
	for _, name := range verdict.Missing {
		s.miss(c, s.relative(c.Site, name))
	}
	c.Event.Errors = verdict.Errors
	s.End(c, verdict.Outcome, "")
}

// Runs notes the first output of a command that goes on as a job.
func (s *Session) Runs(c *Call, job, output string) {
	if c == nil {
		return
	}
	if c.Job = strings.Clone(job); output != "" {
		c.Event.Errors = s.judge(c, outcome.NoExit, output).Errors
	}
}

func (s *Session) judge(c *Call, exit int, output string) outcome.Verdict {
	if len(c.Event.Errors) > 0 {
		output = strings.Join(c.Event.Errors, "\n") + "\n" + output
	}
	return outcome.Judge(outcome.Run{Command: c.Event.Summary, Output: output, Exit: exit, Root: c.Site.Root})
}

// End ends a call. reason is what the person typed on refusing it.
func (s *Session) End(c *Call, result event.Outcome, reason string) {
	if c == nil {
		return
	}
	s.drop(c)
	if c.Quiet {
		return
	}
	c.Event.Outcome = result
	if result != event.Failed {
		c.Event.Errors = nil
	}
	if reason != "" {
		c.Event.Detail = redact.Clip(strip(reason), maxDetail)
	}
	s.emitCall(c)
	if c.Event.Kind == event.Command {
		s.settled = append(s.settled[max(len(s.settled)+1-maxSettled, 0):], c)
	}
}

// Settled reports whether a command that began before now has just been given
// its outcome. The store would keep that event over any made of it now.
func (s *Session) Settled(id string) bool {
	for _, c := range slices.Backward(s.settled) {
		if c.Event.ID == id {
			return c.Event.Outcome != "" && c.Event.Time.UnixMicro() < s.Time.UnixMicro() && s.Find(id) == nil
		}
	}
	return false
}

// Missed ends a call whose path did not exist. hint is the tool's guess at the
// right one.
func (s *Session) Missed(c *Call, hint string) {
	switch {
	case c == nil:
	case c.Event.Kind == event.Miss:
		c.Event.Detail = redact.Clip(strings.TrimPrefix(hint, c.Site.Root+"/"), maxName)
		s.emit(c.Site, c.Event)
	case len(c.Event.Paths) == 1:
		s.miss(c, c.Event.Paths[0])
	}
	s.End(c, event.Failed, "")
}

func (s *Session) miss(c *Call, name string) {
	s.derive(c, event.Event{Kind: event.Miss, Summary: name})
}

// derive emits an event that a call implies.
func (s *Session) derive(c *Call, e event.Event) {
	from := &c.Event
	e.ID = from.ID + ":" + Key(string(e.Kind), path.Base(e.Summary))[:8]
	e.Time, e.Source, e.Session, e.Dir, e.Branch, e.Machine = from.Time, from.Source, from.Session, from.Dir, from.Branch, from.Machine
	s.emit(c.Site, e)
}

// SkillReads notes the skills that a call opens. Codex and Gemini CLI use a
// skill by reading its SKILL.md.
func (s *Session) SkillReads(c *Call) {
	if c == nil || !strings.Contains(c.Event.Summary, "/SKILL.md") {
		return
	}
	names := []string{c.Event.Summary}
	if c.Event.Kind == event.Command {
		names = filesRead(c.Event.Summary)
	}
	for _, name := range names {
		if dir, ok := strings.CutSuffix(name, "/SKILL.md"); ok && strings.Contains(dir, "skills/") && !strings.ContainsAny(dir, "*$") {
			s.derive(c, event.Event{Kind: event.Tool, Type: event.ToolSkill, Summary: path.Base(dir)})
		}
	}
}
