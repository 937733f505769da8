package transcript

import (
	"compress/gzip"
	"encoding/csv"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// counts are the columns of TRUTH.tsv that events can be held to.
type counts struct{ prompts, commands, refusals, filesEdited int }

// sample is a real transcript and what a script counted in it.
type sample struct {
	file, agent, cwd string
	counts
	flagged int
}

// departures are where we count otherwise on purpose.
var departures = map[string]func(*counts){
	// The table leaves out commands that exist only inside JavaScript.
	"formats/codex-0.145-code-mode.jsonl.gz": func(c *counts) { c.commands += 89 },
	// It also counts as typed the four prompts that /review gives itself.
	"formats/codex-0.144-review.jsonl.gz": func(c *counts) { c.commands += 28; c.prompts -= 4 },
}

func samples(t testing.TB, folder string) []sample {
	table := csv.NewReader(strings.NewReader(testenv.Read(t, testenv.Shared(t, "transcripts", "TRUTH.tsv"))))
	table.Comma = '\t'
	rows, err := table.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	for _, row := range rows {
		n := func(column int) int {
			value, _ := strconv.Atoi(row[column])
			return value
		}
		if strings.HasPrefix(row[0], folder) {
			all = append(all, sample{row[0], row[1], row[10], counts{n(4), n(6), n(8), n(9)}, n(7)})
		}
	}
	if len(all) == 0 {
		t.Fatalf("no samples in %s", folder)
	}
	return all
}

func (s sample) content(t testing.TB) string {
	content := testenv.Read(t, testenv.Shared(t, "transcripts", s.file))
	if !strings.HasSuffix(s.file, ".gz") {
		return content
	}
	unpacked, err := gzip.NewReader(strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	plain, err := io.ReadAll(unpacked)
	if err != nil {
		t.Fatal(err)
	}
	return string(plain)
}

// install makes a machine for a sample, and says where its file belongs.
func (s sample) install(t testing.TB) (m *machine, name, root string) {
	root = s.cwd
	if s.agent == "gemini" {
		root = "/home/dev/my_app.v2"
	}
	m = newMachine(t, root)
	m.write(geminiDir+"../.project_root", root)
	dir := map[string]string{"claude": claudeDir, "codex": codexDir, "gemini": geminiDir}[s.agent]
	return m, dir + strings.TrimSuffix(filepath.Base(s.file), ".gz"), root
}

// tally also counts the calls that went wrong or were stopped.
func tally(events []event.Event) (c counts, wrong int) {
	edited := map[string]bool{}
	for _, e := range events {
		switch {
		case e.Kind == event.Prompt && !e.MidTurn:
			c.prompts++
		case e.Kind == event.Command:
			c.commands++
		case e.Kind == event.Edit && e.Outcome == event.Passed:
			edited[e.Summary] = true
		}
		if e.Outcome == event.Refused {
			c.refusals++
		}
		if e.Kind == event.Miss || e.Outcome != "" && e.Outcome != event.Passed {
			wrong++
		}
	}
	c.filesEdited = len(edited)
	return c, wrong
}

func TestFormatsAgreeWithTruth(t *testing.T) {
	for _, s := range samples(t, "formats/") {
		t.Run(s.file, func(t *testing.T) {
			m, name, root := s.install(t)
			m.write(name, s.content(t))
			if result := m.scan(); len(result.Faults) > 0 || result.Skipped > 0 {
				t.Errorf("faults: %+v", result)
			}
			if depart := departures[s.file]; depart != nil {
				depart(&s.counts)
			}
			got, wrong := tally(m.events(root))
			if got != s.counts {
				t.Errorf("got %+v, want %+v", got, s.counts)
			}
			if wrong < s.flagged-unflagged[s.file] {
				t.Errorf("%d calls went wrong, but %d are flagged", wrong, s.flagged)
			}
		})
	}
}

// unflagged counts the flagged calls that are only a search saying no.
var unflagged = map[string]int{
	"formats/codex-0.118-exec-command-end.jsonl.gz": 1,
	"formats/codex-0.133-plan-patch-stdin.jsonl.gz": 1,
}

func TestHistoryAgreesWithTruth(t *testing.T) {
	history := samples(t, "history/")
	const root = "/Users/dev/Work/entire/devenv/cli"
	m := newMachine(t, root)
	var total counts
	rules := map[string]int{}
	for _, s := range history {
		path := m.write(claudeDir+"session.jsonl", s.content(t))
		m.forget()
		m.scan()
		got, _ := tally(m.events(root))
		// A refused read, search or change of mode is not stored.
		total.refusals += got.refusals
		if got.refusals <= s.refusals {
			got.refusals = s.refusals
		}
		if got != s.counts {
			t.Errorf("%s: got %+v, want %+v", s.file, got, s.counts)
		}
		total.prompts += got.prompts
		total.commands += got.commands
		for _, e := range m.events(root) {
			for _, line := range e.Errors {
				rules[line[strings.LastIndexByte(line, ' ')+1:]]++
			}
		}
		_ = os.Remove(path)
	}
	if want := (counts{prompts: 751, commands: 1984, refusals: 20}); total != want {
		t.Errorf("got %+v, want %+v", total, want)
	}
	for rule, runs := range map[string]int{"(errcheck)": 14, "(nilerr)": 11, "(gosec)": 10, "(gocritic)": 7, "(ireturn)": 5} {
		if rules[rule] < runs {
			t.Errorf("%s is named by %d failures, want %d or more", rule, rules[rule], runs)
		}
	}
}

// However a file is cut into reads, the trace is the same.
func TestReadingInPiecesChangesNothing(t *testing.T) {
	for _, s := range samples(t, "formats/") {
		if !strings.HasSuffix(s.file, ".jsonl.gz") {
			continue
		}
		t.Run(s.file, func(t *testing.T) {
			m, name, root := s.install(t)
			content := s.content(t)
			m.write(name, content)
			m.scan()
			want := m.events(root)
			for seed := range 3 {
				m.forget()
				m.write(name)
				for rest, piece := content, 0; rest != ""; piece++ {
					size := min(len(rest), rapid.IntRange(500, len(content)/8).Example(seed*1000+piece))
					m.append(name, rest[:size])
					rest = rest[size:]
					m.scan()
				}
				if got := m.events(root); !reflect.DeepEqual(got, want) {
					t.Fatalf("seed %d: %d events that differ from the %d of one read", seed, len(got), len(want))
				}
			}
		})
	}
}

func TestForkRepeatsNoEvent(t *testing.T) {
	const root = "/home/dev/my_app.v2"
	m := newMachine(t, root)
	for _, s := range samples(t, "formats/claude-2.1.358") {
		m.write(claudeDir+strings.TrimSuffix(filepath.Base(s.file), ".gz"), s.content(t))
	}
	m.scan()
	if got, _ := tally(m.events(root)); got != (counts{prompts: 2, commands: 6, refusals: 1, filesEdited: 2}) {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkFirstRead(b *testing.B) {
	m := newMachine(b, "/Users/dev/Work/entire/devenv/cli")
	var size int64
	for _, s := range samples(b, "history/") {
		content := s.content(b)
		m.write(claudeDir+strings.TrimSuffix(filepath.Base(s.file), ".gz"), content)
		size += int64(len(content))
	}
	b.SetBytes(size)
	for b.Loop() {
		m.forget()
		m.scan()
	}
}
