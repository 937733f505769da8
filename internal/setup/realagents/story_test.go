package realagents

import (
	"fmt"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

const (
	nextStep  = "Calibrate the harbour gauge"
	decision  = "Keep the readings in SQLite"
	failing   = "./test.sh"
	passing   = "TIDE_DB=test ./test.sh"
	fix       = "Set `TIDE_DB=test`"
	skillText = "Add only what a log cannot show"
)

// driver is what differs between the agents.
type driver struct {
	name      event.Source
	arguments func(prompt string) []string
	call      func(tool, arguments string) step

	shell, note    string // the tools' names
	shellArguments string // a format for the command

	// These load the sync skill.
	syncPrompt string
	syncSteps  []step
}

func (d driver) run(command string) step {
	return d.call(d.shell, fmt.Sprintf(d.shellArguments, command))
}

// session runs the agent once, and returns what it sent the model before each step and after the last.
func (m *machine) session(d driver, prompt string, steps ...step) []string {
	m.Helper()
	requests := m.model.play(steps, func() { m.agent(d.name, d.arguments(prompt)...) })
	if len(requests) != len(steps)+1 {
		m.Fatalf("the model got %d requests for %d steps", len(requests), len(steps))
	}
	return requests
}

func (m *machine) expect(where, text, part string, times int) {
	m.Helper()
	if n := strings.Count(text, part); n != times {
		m.Errorf("%s has %q %d times, want %d", where, part, n, times)
	}
}

// twoSessions has the agent find a fix and take a note, and then start again.
func (m *machine) twoSessions(d driver) {
	m.brainsyncd("note", "next", nextStep)
	m.startDaemon()
	note := d.call(d.note, fmt.Sprintf(`{"notes":[{"kind":"decision","text":%q,"why":"one file to back up"}]}`, decision))
	requests := m.session(d, "Make the gauge tests pass", d.run(failing), d.run(passing), note)
	m.expect("the first request", requests[0], nextStep, 1)
	m.expect("brain.md", m.brain(), decision, 1)

	// The end of the session must be enough for the daemon to learn from it.
	testenv.Eventually(m, "the session in the trace", func() bool { return len(m.work(d)) >= 3 })
	for range 15 {
		m.brainsyncd("record", "api_call", "fetch tides")
	}
	m.brainsyncd("skills", "generate")
	first := m.knownFixIsHandedOver(d)[0]
	for _, skill := range []string{"api-optimizer", "end-session", "braindump"} {
		if !strings.Contains(first, skill) {
			m.Errorf("the skill %s is not listed", skill)
		}
	}

	m.brainsyncd("add") // reads everything once more
	want := []string{
		"prompt Make the gauge tests pass", "command failed " + failing, "command ok " + passing,
		"prompt Check the gauge once more", "command failed " + failing, "command failed " + failing,
	}
	if got := m.work(d); !slices.Equal(got, want) {
		m.Errorf("the trace has\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}

	requests = m.session(d, d.syncPrompt, d.syncSteps...)
	m.expect("the conversation", requests[len(d.syncSteps)], skillText, 1)
	m.brainsyncd("add")
	log := m.brainsyncd("log", "--json")
	for text, times := range map[string]int{nextStep: 1, decision: 1, fix: 0, skillText: 0, "hook_context": 0} {
		m.expect("the trace", log, text, times)
	}
}

func (m *machine) knownFixIsHandedOver(d driver) []string {
	requests := m.session(d, "Check the gauge once more", d.run(failing), d.run(failing))
	m.expect("the first request", requests[0], nextStep, 1)
	for i, times := range []int{0, 1, 1} {
		m.expect(fmt.Sprintf("the conversation after %d failures", i), requests[i], fix, times)
	}
	return requests
}

// work lists the prompts and commands that the trace has from the agent, oldest first.
func (m *machine) work(d driver) (lines []string) {
	events := m.trace()
	slices.SortStableFunc(events, func(a, b event.Event) int { return a.Time.Compare(b.Time) })
	for _, e := range events {
		if e.Source == d.name && (e.Kind == event.Prompt || e.Kind == event.Command) {
			lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(e.Kind, " ", e.Outcome, " ", e.Summary)), " "))
		}
	}
	return lines
}

// disconnected checks that the agent still runs after `setup --remove`, and without us.
func (m *machine) disconnected(d driver) {
	request := m.session(d, "Say hello")[0]
	for _, ours := range []string{nextStep, "braindump", "_brainsyncd"} {
		m.expect("a request after removal", request, ours, 0)
	}
}
