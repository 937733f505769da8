package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"time"
)

// analyze compares a full analysis of 100,000 recorded events, all within the
// window, with Python merely reading them.
func analyze(b *bench) {
	const events, span = 100_000, 6 * 24 * time.Hour
	type record struct {
		Type        string          `json:"type"`
		Description string          `json:"description"`
		Timestamp   string          `json:"timestamp"`
		Metadata    json.RawMessage `json:"metadata"`
	}
	records := make([]record, events)
	for n := range records {
		e := recorded(n, time.Now().Add(time.Duration(n)*(span/events)-span))
		records[n] = record{e.Type, e.Summary, e.Time.Format("2006-01-02T15:04:05.000000"), e.Metadata}
	}
	h := b.newHome("analyze")
	status := filepath.Join(h.root, ".cortex_status.json")
	writeFile(status, must(json.MarshalIndent(map[string][]record{"custom_events": records}, "", "  ")))
	age(h.root)
	h.do("add")
	expect(strings.Contains(h.do("analyze"), recordedTypes[0]), "analyze did not find the recorded events")

	// Another threshold each time leaves nothing for a cache to answer.
	threshold := 5
	full := func() cost {
		threshold++
		return h.task("analyze", "--threshold", fmt.Sprint(threshold))()
	}
	cached := compare(11, h.task("analyze"))[0]
	b.note("100k recorded events, nothing new: CPU", millis(cached.cpu))
	python := b.peer("python3", "apt install python3")
	if python == "" {
		b.note("100k recorded events, all read: CPU", millis(compare(11, full)[0].cpu))
		return
	}
	costs := compare(11, full, h.taskOf(python, "-c", "import json, sys; json.load(open(sys.argv[1]))", status))
	b.ratio("100k recorded events, all read: CPU", millis(costs[0].cpu), "Python's json.load", millis(costs[1].cpu), 0.2)
}
