package web_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
)

// populated is a site with the daemon at rest.
type populated struct {
	*site
	id string // of one project
}

func populate(b *testing.B, projects, events int) populated {
	s := populated{site: newSite(b)}
	s.useVault()
	do(s.site, s.paths.Home, engine.VaultPropose, engine.ProposeRequest{Kind: review.Learning, Wording: review.Wording{Text: "Keep all times in UTC"}})
	for i := range projects {
		p := s.add(fmt.Sprint("project-", i), tides)
		s.store(p, history(uint64(i), events/projects)...)
		do(s.site, p.Root, engine.Add, engine.AddRequest{})
		do(s.site, p.Root, engine.ViewDrawing, engine.DrawingRequest{Fresh: true})
		s.id = p.ID
	}
	s.startDaemon()
	return s
}

// history is 90 days of sessions, with words of Zipf's frequencies.
func history(seed uint64, size int) []event.Event {
	random := rand.New(rand.NewPCG(seed, 1))
	zipf := rand.NewZipf(random, 1.1, 4, 20_000)
	words := func(n int) (text string) {
		for range n {
			text += " tide" + strconv.FormatUint(zipf.Uint64(), 10) + "x"
		}
		return text
	}
	events, step := make([]event.Event, size), 90*24*time.Hour/time.Duration(size)
	for i := range events {
		e := event.Event{Kind: event.Command, Summary: "grep" + words(2), Outcome: event.Passed}
		switch n := random.IntN(100); {
		case n < 12:
			e = event.Event{Kind: event.Prompt, Summary: "Please fix" + words(12)}
		case n < 40:
			e = event.Event{Kind: event.Edit, Summary: "api/api.go", Outcome: event.Passed}
		case n < 45:
			e.Summary, e.Outcome, e.Errors = "go test ./...", event.Failed, []string{"--- FAIL:" + words(2)}
		case n < 60:
			e.Summary = []string{"gofmt -w .", "go vet ./...", "go test ./..."}[i%3]
		}
		e.Source, e.Session, e.Time = event.Claude, fmt.Sprint(seed, "-", i/80), time.Now().Add(-time.Duration(size-i)*step)
		events[i] = e
	}
	return events
}

// BenchmarkViews compares each view at 10k events in 5 projects and at 1M in
// 50. "page" runs from navigation until the view is laid out; "answer" until an
// open page has the view's data; "request" is the same without a browser. The
// two sizes take turns. The fastest tenth is reported, which other load
// disturbs least. The budget is a ratio of 2.
func BenchmarkViews(b *testing.B) {
	sites := [2]populated{populate(b, 5, 10_000), populate(b, 50, 1_000_000)}
	var pages [2]*page
	open := func(i int, route string) {
		if pages[i] == nil {
			pages[i] = sites[i].window()
		}
		pages[i].open(strings.Replace(route, "ID", sites[i].id, 1))
	}
	timed := func(i int, script string) time.Duration {
		return time.Duration(evaluate[float64](pages[i], script) * float64(time.Millisecond))
	}
	for _, view := range []struct{ name, route, shows, operation, request string }{
		{"projects", "", "a.project-row", "projects", `{}`},
		{"digest", "project/ID", ".digest .entries", "project?project=ID", `{}`},
		{"timeline", "project/ID", ".event", "timeline?project=ID", `{}`},
		{"failures", "project/ID?show=failures", ".event", "timeline?project=ID", `{"show":"failures"}`},
		{"recommendations", "project/ID/skills", ".card, .empty", "advice?project=ID", `{}`},
		{"architecture", "project/ID/architecture", ".node", "drawing?project=ID", `{}`},
		{"review", "review", ".candidate", "review", `{"all":true}`},
		{"writes", "writes", ".change", "changes", `{"all":true,"limit":16}`},
		{"search", "search?q=tide40x+tide123", ".hit", "search", `{"text":"tide40x tide123","typing":true,"all":true,"limit":30}`},
	} {
		b.Run(view.name+"/request", func(b *testing.B) {
			compare(b, 6, 5, func(i int) time.Duration {
				s, start := sites[i], time.Now()
				if status, _, text := s.request(http.MethodPost, s.url+"api/"+strings.Replace(view.operation, "ID", s.id, 1), view.request, nil); status != http.StatusOK || len(text) < 100 {
					b.Fatal(status, text)
				}
				return time.Since(start)
			})
		})
		b.Run(view.name+"/answer", func(b *testing.B) {
			needBrowser(b)
			open(0, view.route)
			open(1, view.route)
			compare(b, 3, 1, func(i int) time.Duration {
				return timed(i, fmt.Sprintf(timeToAnswer, "api/"+strings.Replace(view.operation, "ID", sites[i].id, 1), view.request))
			})
		})
		b.Run(view.name+"/page", func(b *testing.B) {
			needBrowser(b)
			compare(b, 1, 1, func(i int) time.Duration {
				open(i, view.route)
				return timed(i, fmt.Sprintf(timeUntilShown, view.shows))
			})
		})
	}
}

// The browser's clock is coarse, so this takes the mean of a few.
const timeToAnswer = `(async () => {
	const start = performance.now(), times = 5;
	for (let n = 0; n < times; n++) {
		const response = await fetch(%q, {method: "POST", body: %q});
		if (!response.ok) throw new Error(await response.text());
		await response.json();
	}
	return (performance.now() - start) / times;
})()`

const timeUntilShown = `new Promise((done) => {
	const look = () => document.querySelector(%q)?.getBoundingClientRect() && done(performance.now());
	new MutationObserver(look).observe(document.body, {childList: true, subtree: true});
	look();
})`

func compare(b *testing.B, turns, repeats int, measure func(size int) time.Duration) {
	var times [2][]time.Duration
	for b.Loop() {
		for range turns {
			for size := range times {
				for range repeats { // in one process, each size evicts the other's parsed registry
					times[size] = append(times[size], measure(size))
				}
			}
		}
	}
	fast := func(all []time.Duration) float64 { slices.Sort(all); return all[len(all)/10].Seconds() * 1000 }
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(fast(times[0]), "ms@10k")
	b.ReportMetric(fast(times[1]), "ms@1M")
	b.ReportMetric(fast(times[1])/fast(times[0]), "ratio")
}
