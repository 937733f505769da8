package engine

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestActivityCountsLocalDays(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Skip(err)
	}
	at := func(day, hour int) time.Time { return time.Date(2026, 3, day, hour, 30, 0, 0, zone) } // the clocks went forward on the 8th
	trace := event.List{
		{Time: at(9, 0), Outcome: event.Failed}, {Time: at(9, 23)}, {Time: at(8, 23)}, {Time: at(6, 0)},
		{Time: at(9-activityDays, 23)}, {Time: at(10, 12), Source: event.Self}, {Time: at(25, 0)},
	}
	want := Activity{Last: "2026-03-09", Events: []int{2, 1, 0, 1}, Failed: []int{1, 0, 0, 0}}
	for _, now := range []time.Time{at(11, 0), at(20, 0)} {
		if got, err := countActivity(trace, now); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("on %v: got %+v, %v", now, got, err)
		}
	}
}

func TestViewsWaitForNoLockAndPagesLoseNoEvent(t *testing.T) {
	e := openEngine(t, nil)
	ctx, call := context.Background(), Call{Dir: testenv.Repo(t, nil)}
	added, err := e.Add(ctx, call, AddRequest{})
	if err != nil {
		t.Fatal(err)
	}
	// Failures are rare at first, so that pages also end for want of reach, and seven events share each instant.
	events, failures, start := make([]event.Event, 3*timelineReach), 0, time.Now()
	for i := range events {
		events[i] = event.Event{ID: fmt.Sprint(i), Kind: event.Command, Summary: "make", Outcome: event.Passed, Time: start.Add(-time.Duration(i/7) * time.Second)}
		if i%900 == 0 || i > len(events)-3*timelinePage {
			events[i].Outcome, failures = event.Failed, failures+1
		}
	}
	if err := e.sink().add(added.Project.ID, events...); err != nil {
		t.Fatal(err)
	}
	defer e.lockProject(added.Project.ID).Unlock()

	var card Card
	if view, err := e.ViewProjects(ctx, call, None{}); err != nil || json.Unmarshal(view.Projects[0].Card, &card) != nil || card.Revision == view.Projects[0].Revision {
		t.Errorf("the card does not show that it is behind: %+v, %v", view, err)
	}
	if d, err := e.ViewProject(ctx, call, None{}); d == nil {
		t.Errorf("no digest was kept: %v", err)
	}
	if advice, err := e.ViewAdvice(ctx, call, None{}); advice == nil {
		t.Errorf("no advice was kept: %v", err)
	}
	seen, listed := map[string]bool{}, 0
	for request := (TimelineRequest{Show: ShowFailures}); ; {
		page, err := e.ViewTimeline(ctx, call, request)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range page.Events {
			seen[found.ID], listed = true, listed+1
		}
		if request.Until = page.Next; page.Next.IsZero() {
			break
		}
	}
	if len(seen) != failures || listed != failures {
		t.Errorf("%d failures were listed, %d of them distinct; want %d", listed, len(seen), failures)
	}
}
