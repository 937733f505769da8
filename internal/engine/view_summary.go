package engine

import (
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/checkpoint"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse/report"
)

// The parts of a project's summary in the cache. Each view reads one.
const (
	cardKey   = "/view/card"
	digestKey = "/view/digest"
	adviceKey = "/view/advice"
)

const activityDays = 30

type summary struct {
	card   Card
	digest digest.Digest
	advice Advice
}

// Card is where a project stands, in brief.
type Card struct {
	Revision        uint64        `json:"revision"`
	Active          string        `json:"active,omitempty"`
	Check           *digest.Check `json:"check,omitempty"`   // of the active task
	Shipped         string        `json:"shipped,omitempty"` // the latest, if no task is active
	Branch          string        `json:"branch,omitempty"`
	Uncommitted     int           `json:"uncommitted,omitempty"`
	Drift           string        `json:"drift,omitempty"` // how CONTEXT.md and git disagree
	Recommendations int           `json:"recommendations,omitempty"`
	Activity        Activity      `json:"activity,omitzero"`
}

// Activity counts events by local day. It runs backwards from the last day of
// work, so it stays the same while a project rests.
type Activity struct {
	Last   string `json:"last"` // YYYY-MM-DD
	Events []int  `json:"events"`
	Failed []int  `json:"failed"`
}

// keepSummary is the daemon's step. An unchanged summary costs no write.
func (j *job) keepSummary() error {
	if !j.registered || j.call.hypothetical() {
		return nil
	}
	s, err := j.summary()
	if err != nil {
		return err
	}
	parts := map[string][]byte{}
	for key, part := range map[string]any{cardKey: s.card, digestKey: s.digest, adviceKey: s.advice} {
		if parts[j.project.ID+key], err = json.Marshal(part); err != nil {
			return err
		}
	}
	return j.store.Table(cacheTable).Write(parts)
}

func (j *job) summary() (s summary, err error) {
	// Other steps meet the same warnings, and report them under their own names.
	defer func(warned int) { j.warnings = j.warnings[:warned] }(len(j.warnings))
	revision, err := j.trace.Revision()
	if err != nil {
		return s, err
	}
	if s.digest, err = j.digest(); err != nil {
		return s, err
	}
	if s.advice, err = j.advice(); err != nil {
		s.advice = Advice{Fault: err.Error()} // as from a broken settings file; the rest still holds
	}
	s.card = cardOf(&s.digest)
	s.card.Revision, s.card.Drift, s.card.Recommendations = revision, j.drift(), len(report.Open(s.advice.Findings))
	s.card.Activity, err = cached(j, "view/activity", stampOf(revision, j.now.Format("Z07:00")), func() (Activity, error) {
		return countActivity(j.trace, j.now)
	})
	return s, errors.Join(err, j.ctx.Err())
}

func cardOf(d *digest.Digest) (card Card) {
	if d.Active != nil {
		card.Active, card.Check = d.Active.Text, d.Active.Check
	} else if last := d.LastShipped(); last != nil {
		card.Shipped = last.Title
	}
	if d.Tree != nil {
		card.Branch, card.Uncommitted = d.Tree.Branch, len(d.Tree.Uncommitted)
	}
	return card
}

func (j *job) drift() string {
	if !checkpoint.HasContext(j.project.Root) {
		return ""
	}
	r, err := j.checkpoint(j.project.Root)
	if err != nil || r.Verdict != checkpoint.Stale && r.Verdict != checkpoint.Ahead {
		return ""
	}
	return r.Reason
}

// countActivity counts afresh, and not from the last serial on, since events
// are also replaced and retracted.
func countActivity(trace event.Trace, now time.Time) (a Activity, err error) {
	var last, start time.Time // the midnights that begin the last day, and the day being counted
	day := 0
	err = trace.Scan(event.Query{Until: now, NewestFirst: true}, func(e *event.Event) bool {
		if e.Source == event.Self {
			return true
		}
		if last.IsZero() || e.Time.Before(start) {
			year, month, date := e.Time.In(now.Location()).Date()
			if start = time.Date(year, month, date, 0, 0, 0, 0, now.Location()); last.IsZero() {
				last, a.Last = start, start.Format(time.DateOnly)
			}
			if day = int(math.Round(last.Sub(start).Hours() / 24)); day >= activityDays {
				return false
			}
			for len(a.Events) <= day {
				a.Events, a.Failed = append(a.Events, 0), append(a.Failed, 0)
			}
		}
		if a.Events[day]++; e.Failed() {
			a.Failed[day]++
		}
		return true
	})
	return a, err
}
