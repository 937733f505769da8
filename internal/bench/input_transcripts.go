package main

import (
	"bytes"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// agent says how to make a history of one coding agent from the samples.
type agent struct {
	name    string // as ccusage calls it
	samples string // a pattern below the sample transcripts
	copies  int    // how many copies of them make a usual history
	file    string // a session's path in the home, with a verb for its name
}

var (
	claude = agent{"claude", "history/*.jsonl.gz", 1, ".claude/projects/app/%s.jsonl"}
	codex  = agent{"codex", "formats/codex-*.jsonl.gz", 20, ".codex/sessions/2026/01/01/rollout-%s.jsonl"}
	gemini = agent{"gemini", "formats/gemini-*.jsonl.gz", 200, ".gemini/tmp/app/chats/session-%s.jsonl"}
)

// historyDays is how far back a replayed history starts.
const historyDays = 45

var (
	folderField = regexp.MustCompile(`"cwd":"([^"]+)"`)
	dateField   = regexp.MustCompile(`"timestamp":"\d{4}-\d\d-\d\d`)
	idField     = regexp.MustCompile(`"(id|uuid|parentUuid|sessionId|requestId|tool_use_id|call_id|turn_id)":"`)
)

// replay writes scale times an agent's usual history, as if it had happened
// lately in the home's project, and returns its size. Each copy has ids of its own.
func (b *bench) replay(h *home, a agent, scale int) (size int64) {
	samples := must(filepath.Glob(filepath.Join(b.data, "transcripts", a.samples)))
	expect(len(samples) > 0, "no sample matches %s", a.samples)
	writeFile(filepath.Join(h.paths.Gemini, "tmp", "app", ".project_root"), h.root)
	for i, sample := range samples {
		start := time.Now().AddDate(0, 0, i*(historyDays-4)/len(samples)-historyDays)
		parts := splitAtIDs(moveTo(must(testenv.Gunzip(sample)), h.root, start))
		for n := range a.copies * scale {
			content := bytes.Join(parts, fmt.Appendf(nil, "%x", n))
			writeFile(filepath.Join(h.paths.Home, fmt.Sprintf(a.file, fmt.Sprint(i, "-", n))), content)
			size += int64(len(content))
		}
	}
	return size
}

// moveTo gives a transcript another root and another first day.
func moveTo(transcript []byte, root string, start time.Time) []byte {
	if folders := folderField.FindAllSubmatch(transcript, -1); folders != nil {
		old := slices.MinFunc(folders, func(a, b [][]byte) int { return len(a[1]) - len(b[1]) })[1]
		transcript = bytes.ReplaceAll(transcript, old, []byte(root))
	}
	var first time.Time
	for _, field := range dateField.FindAll(transcript, -1) {
		date := field[len(field)-len(time.DateOnly):]
		day := must(time.Parse(time.DateOnly, string(date)))
		if first.IsZero() {
			first = day
		}
		copy(date, start.Add(day.Sub(first)).Format(time.DateOnly))
	}
	return transcript
}

// splitAtIDs cuts a transcript where each id begins.
func splitAtIDs(transcript []byte) (parts [][]byte) {
	done := 0
	for _, field := range idField.FindAllIndex(transcript, -1) {
		parts, done = append(parts, transcript[done:field[1]]), field[1]
	}
	return append(parts, transcript[done:])
}

// inUse makes a user with a vault, and a registered project with a usual history.
func (b *bench) inUse(name string) *home {
	h := b.newHome(name)
	b.putToUse(h, 1)
	return h
}

func (b *bench) putToUse(h *home, scale int) {
	if b.data == "" {
		b.skip("the project has no transcripts: that " + noData)
	} else {
		b.replay(h, claude, scale)
	}
	age(h.root)
	h.useVault()
	h.do("add")
}
