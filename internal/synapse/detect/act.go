package detect

import (
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

// These bound time and memory; the newest acts are kept.
const (
	maxActs = 100_000
	maxHeld = 28 << 20 // bytes, as estimated from the sizes below

	actSize     = 100
	wordingSize = 160
	stepSize    = 160
	wordSize    = 40
)

// act is one thing that a person or an agent did in a session. What it has in
// common with others, it shares with them.
type act struct {
	*setting
	*wording
	time   time.Time
	turn   int  // unique across sessions
	next   *act // in the same session
	errors []string
}

// setting is where an act took place, and how it went.
type setting struct {
	kind      event.Kind
	date      string // local
	session   int
	source    event.Source
	outcome   event.Outcome
	approved  bool
	escalated bool
}

// wording is what an act said.
type wording struct {
	text      string       // a path, a prompt or a command line
	sentences []sentence   // of a prompt
	steps     []shell.Step // of a command; Dir starts at the root
}

func (a *act) failed() bool { return a.outcome == event.Failed }
func (a *act) passed() bool { return a.outcome == event.Passed }

func (a *act) checks() bool {
	return slices.ContainsFunc(a.steps, func(s shell.Step) bool { return s.Role.IsCheck() })
}

// starts reports whether the shell itself was asked for the program.
func (a *act) starts(program string) bool {
	return slices.ContainsFunc(a.steps, func(s shell.Step) bool { return slices.Contains(head(s.Words, 1), program) })
}

// actReader makes acts of events. It copies each text that it keeps, since an
// event's texts pin the memory of its neighbours.
type actReader struct {
	*History
	days     calendar
	sessions map[string]int
	settings map[setting]*setting
	wordings map[said]*wording // nil for one that is not mined
	held     int
}

type said struct {
	kind      event.Kind
	dir, text string
}

func (h *History) readActs() error {
	r := actReader{h, calendar{location: h.Now.Location()}, map[string]int{}, map[setting]*setting{}, map[said]*wording{}, 0}
	var since time.Time
	query := event.Query{Kinds: []event.Kind{event.Prompt, event.Command, event.Edit, event.Miss}, Until: h.Now, NewestFirst: true}
	err := h.Trace.Scan(query, func(e *event.Event) bool {
		if e.Time.Before(since) {
			return false
		}
		if a := r.actOf(e); a != nil {
			if h.acts = append(h.acts, a); since.IsZero() {
				since = time.Unix(r.days.end, 0).AddDate(0, 0, -h.span())
			}
		}
		return len(h.acts) < maxActs && r.held < maxHeld
	})
	slices.Reverse(h.acts)
	return err
}

func (r *actReader) actOf(e *event.Event) *act {
	if e.Source == event.Self || e.Outcome == event.Refused || e.Outcome == event.Cancelled || e.Kind == event.Prompt && e.Machine {
		return nil
	}
	w := r.wordingOf(e)
	if w == nil {
		return nil
	}
	a := &act{setting: r.settingOf(e), wording: w, time: e.Time}
	r.held += actSize
	if e.Kind == event.Command {
		for _, line := range e.Errors {
			a.errors = append(a.errors, strings.Clone(line))
			r.held += wordSize + len(line)
		}
	}
	return a
}

func (r *actReader) settingOf(e *event.Event) *setting {
	if _, known := r.sessions[e.Session]; !known {
		r.sessions[strings.Clone(e.Session)] = len(r.sessions)
	}
	s := setting{kind: e.Kind, date: r.days.date(e.Time), session: r.sessions[e.Session], outcome: e.Outcome, approved: e.Approved, escalated: e.Escalated}
	if e.Kind == event.Command {
		s.source = e.Source
	}
	if r.settings[s] == nil {
		s.kind, s.source, s.outcome = clone(s.kind), clone(s.source), clone(s.outcome)
		r.settings[s] = new(s)
		r.held += 2 * actSize
	}
	return r.settings[s]
}

func (r *actReader) wordingOf(e *event.Event) *wording {
	key := said{kind: e.Kind, text: e.Summary}
	switch e.Kind {
	case event.Command:
		key.dir = e.Dir
	case event.Prompt:
		if quotesUs(e.Summary) {
			return nil
		}
		key.text = ownWords(e.Summary)
	}
	if w, known := r.wordings[key]; known {
		return w
	}
	key = said{clone(key.kind), clone(key.dir), clone(key.text)}
	r.held += wordingSize + len(key.text)
	var w *wording
	switch e.Kind {
	case event.Command:
		if steps := r.parse(key.dir, key.text); len(steps) > 0 {
			w = &wording{text: key.text, steps: steps}
			r.held += len(key.text) + stepSize*cap(steps)
			for _, step := range steps {
				r.held += wordSize * len(step.Words)
			}
		}
	case event.Prompt:
		w = &wording{text: key.text, sentences: sentencesOf(key.text)}
		r.held += len(key.text) + stepSize*len(w.sentences)
	default:
		w = &wording{text: key.text}
	}
	r.wordings[key] = w
	return w
}

func clone[Text ~string](text Text) Text { return Text(strings.Clone(string(text))) }
