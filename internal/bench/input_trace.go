package main

import (
	"fmt"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/store"
)

const (
	million   = 1_000_000
	traceSpan = 2 * 365 * 24 * time.Hour
)

var recordedTypes = []string{"test_run", "api_call", "deploy", "lint_fix", "db_query", "doc_update", "build", "review"}

// recorded is the nth event that a user's scripts have recorded.
func recorded(n int, at time.Time) event.Event {
	kind := recordedTypes[n%len(recordedTypes)]
	return event.Event{
		ID: fmt.Sprint("recorded-", n), Time: at, Source: event.User, Kind: event.Custom, Type: kind,
		Summary:  fmt.Sprintf("Ran %s for the %s, number %d", kind, topics[n%len(topics)], n%1000),
		Metadata: fmt.Appendf(nil, `{"step":%d}`, n%50),
	}
}

// grow adds a million events over two years straight to a project's trace:
// half of them copies of what its agents did, and the rest recorded.
func (h *home) grow() {
	var id string
	h.inProcess(func(_ *engine.Engine, project string) { id = project })
	s := must(store.Open(h.paths.Store()))
	defer s.Close()
	var sample []event.Event
	check(s.Trace(id).Scan(event.Query{}, func(e *event.Event) bool {
		if e.Source.FromAgent() {
			sample = append(sample, *e)
		}
		return true
	}))
	const rounds = 100
	start, step := time.Now().Add(-traceSpan), traceSpan/million
	for round := range rounds {
		var batch event.Batch
		for i := range million / rounds {
			n := round*million/rounds + i
			e := recorded(n, start.Add(time.Duration(n)*step))
			if n%2 == 0 && len(sample) > 0 {
				at, lap := e.Time, n/2/len(sample)
				e = sample[n/2%len(sample)]
				e.ID, e.Session, e.Time = fmt.Sprint(lap, "-", e.ID), fmt.Sprint(lap, "-", e.Session), at
			}
			batch.Add(id, e)
		}
		check(s.Commit(batch))
	}
}

// withMillion returns a user whose project has a million events, all analysed and indexed.
func (b *bench) withMillion() *home {
	if b.million == nil {
		h := b.inUse("million")
		h.grow()
		h.do("add")
		b.million = h
	}
	return b.million
}
