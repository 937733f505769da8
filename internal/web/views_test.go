package web_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestProjectsSayWhereYouWere(t *testing.T) {
	p := newPage(t)
	p.open("")
	p.sees(".empty", "No projects yet")

	p.stop() // so that the page leaves the store to us
	p.sees("#offline", "The dashboard has stopped")
	gone := p.add("almanac", nil)
	must(t, os.RemoveAll(gone.Root))
	p.add("buoys", map[string]string{"CONTEXT.md": "# Buoys\n\nLast session: 2020-01-02\n", "buoy.py": "depth = 1\n"})
	busy := p.add("tides", tides)
	p.store(busy, session("one", "Store the neap tides of each harbour", time.Now())...)

	p.serve(time.Time{})
	p.open("")
	p.sees(".notice", "The daemon is not running")
	p.sees("a.project-row:first-child", "tides", "Store the neap tides of each harbour", "Tests failed")
	p.sees(".trouble", "DriftCONTEXT.md is stale", "Paused~/code/almanac is missing")
	p.until(`document.querySelector(".chart").ariaLabel === "5 events in 30 days, 1 failed"`)

	p.press("jjk" + kb.Enter)
	p.sees("h1", "tides")
	p.sees(".active", "Store the neap tides", "TestNeapTide")
	p.sees(".digest", "Cache the harbour list", "go test")
}

func TestTimelineFiltersAndPages(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", tides)
	var events []event.Event
	for i := range 40 {
		events = append(events, session(fmt.Sprint("s", i), fmt.Sprintf("Chart harbour number %d.", i), time.Now().Add(-time.Duration(i+1)*time.Hour))...)
	}
	nod := event.Event{Time: time.Now(), Source: event.Claude, Kind: event.Prompt, Session: "nod", Summary: "yes please"}
	p.store(project, append(events, nod)...)
	p.open("project/" + project.ID)
	p.sees(".event", "Start tides", "Chart harbour number 0.", "TestNeapTide")
	p.lacks(".event", nod.Summary)
	p.lacks(".event", "ls storage")
	p.lacks(".event", "number 39.")
	p.click(".foot button", "Show older")
	p.until(`document.querySelectorAll(".event").length === 81`)

	for filter, kept := range map[string]string{"Commits": "commit", "Failures": "failed", "Sessions": "prompt"} {
		p.click(".segments button", filter)
		p.until(fmt.Sprintf(`[...new Set([...document.querySelectorAll(".event")].map((e) => e.dataset.tone))].join() === %q`, kept))
	}
	p.click(".segments button", "All")
	p.sees(".event", nod.Summary)
	p.click(".event summary", "number 2.")
	p.click(".event button", "Only this session")
	p.until(`document.querySelectorAll(".event").length === 4`)
	p.do(chromedp.Reload())
	p.until(`document.querySelectorAll(".event").length === 4`)
	p.click(".chip", "Session s2")
	p.sees(".event", "number 3.")

	p.click(".activity rect:nth-of-type(2)", "") // yesterday
	p.sees(".chip", "Up to")
	p.sees(".events > :first-child", "Yesterday")
}

func TestNewCommitAppearsLiveAndItsMarkupStaysText(t *testing.T) {
	const subject = `<img src=x onerror="document.title='run'"><b>bold</b> ebb`
	p := newPage(t)
	project := p.add("tides", tides)
	p.startDaemon()
	p.open("project/" + project.ID)
	p.sees(".live", "Live")
	p.click(".event summary", "Start tides")

	testenv.Commit(t, project.Root, subject, map[string]string{"ebb.go": "package main\n"})
	isText := func(selector string) {
		t.Helper()
		p.sees(selector, "<b>bold</b>")
		if evaluate[bool](p, `Boolean(document.querySelector("main img, main b")) || document.title === "run"`) {
			t.Errorf("markup took effect in %s", selector)
		}
	}
	p.sees(".event", subject)
	isText(".event")
	p.sees(".event [open]", "Start tides") // what was unfolded stays so
	do(p.site, project.Root, engine.Sync, engine.SyncRequest{})
	p.open("")
	isText(".project-row")
	p.open("search?q=ebb")
	isText(".hit")
}

func TestSearchAsYouType(t *testing.T) {
	p := newPage(t)
	first, second, private := p.add("tides", tides), p.add("buoys", nil), p.add("diary", nil)
	do(p.site, private.Root, engine.Add, engine.AddRequest{Private: new(true)})
	p.store(first, session("one", "Draw the lighthouse on the chart", time.Now().Add(-time.Hour))...)
	testenv.Commit(t, second.Root, "Paint the lighthouse", nil)
	do(p.site, second.Root, engine.Sync, engine.SyncRequest{})
	p.store(private, session("two", "Describe my lighthouse holiday", time.Now())...)

	p.open("writes")
	p.sees("h1", "Writes")
	p.slash()
	p.press("lightho")
	p.sees(".hit", "Draw the lighthouse", "Paint the lighthouse")
	p.sees(".hit mark", "lighthouse")
	p.lacks(".hit", "holiday")
	p.click(".segments button", "Prompts")
	p.lacks(".hit", "Paint")
	p.slash()
	p.press("zzyzx")
	p.sees(".empty", "Nothing found for “zzyzx”")

	p.open("search?q=draw")
	p.sees(".hit", "Draw the lighthouse")
	p.slash()
	p.press(kb.ArrowDown + kb.Enter)
	p.sees(".event [open]", "Draw the lighthouse")

	p.open("search?q=lighthouse&project=" + private.ID)
	p.sees(".hit", "holiday")
}

func TestViewingWritesNoFileAndFitsAPhone(t *testing.T) {
	p := newPage(t)
	p.useVault()
	project := p.add("tides", tides)
	p.store(project, session("one", "Rename "+strings.Repeat("averylongname", 20), time.Now())...)
	before := p.files()
	p.do(chromedp.EmulateViewport(360, 740))
	at := "project/" + project.ID
	for route, want := range map[string][2]string{
		"":                   {".task", "averylongname"},
		at:                   {".lead", "averylongname"},
		at + "/skills":       {".view", "Recommendations"},
		at + "/architecture": {".node", "storage"},
		at + "/writes":       {".change", "STATUS.md"},
		"review":             {".empty", "Nothing to review"},
		"search?q=rename":    {".hit", "Rename"},
		"project/unknown":    {".empty", "not registered"},
	} {
		p.open(route)
		p.sees(want[0], want[1])
		p.lacks(".loading", "")
		if evaluate[bool](p, "document.documentElement.scrollWidth > 360") {
			t.Errorf("#/%s is wider than a phone", route)
		}
	}
	if after := p.files(); after != before {
		t.Errorf("files before:\n%s\nafter:\n%s", before, after)
	}
}

func TestArchitectureFollowsTheCode(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", tides)
	p.open("project/" + project.ID + "/architecture")
	p.sees(".node", "api", "storage")
	p.sees(".intro", "3 endpoints")
	p.until(`document.querySelector(".edge")`)
	p.click(".segments button", "Details")
	p.sees(".node p", "3 endpoints")
	p.click(".node", "3 endpoints")
	p.until(`document.querySelector(".focused .edge.near")`)

	testenv.Write(t, project.Root, map[string]string{"api/api.go": strings.Replace(tides["api/api.go"], `http.HandleFunc("POST /tides", list)`, "", 1)})
	p.do(chromedp.Reload())
	p.sees(".intro", "2 endpoints")
}

func TestErrorNamesItsCauseAndClears(t *testing.T) {
	p := newPage(t)
	p.add("tides", nil)
	registry := testenv.Read(t, p.paths.Registry())
	must(t, os.WriteFile(p.paths.Registry(), []byte("{"), 0o600))
	p.open("")
	p.sees(".failure", "projects.json")
	must(t, os.WriteFile(p.paths.Registry(), []byte(registry), 0o600))
	p.sees(".project-row", "tides")
}

func TestAsOfShowsThePast(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", nil)
	then := time.Now().AddDate(0, -3, 0)
	p.store(project, session("one", "Store the spring tides of each harbour", then.Add(-time.Hour))...)
	p.serve(then)
	p.open("project/" + project.ID)
	p.sees(".active", "Store the spring tides")
	p.sees(".event", "Store the spring tides")
	p.lacks(".event", "Start tides")
}

func TestThemeSwitchesAndIsKept(t *testing.T) {
	p := newPage(t)
	const colour = "getComputedStyle(document.body).backgroundColor"
	p.open("")
	p.sees("h1", "Projects")
	first := evaluate[string](p, colour)
	p.click("#theme", "")
	p.do(chromedp.Reload())
	p.sees("h1", "Projects")
	if evaluate[string](p, colour) == first {
		t.Errorf("the background is still %s", first)
	}
}
