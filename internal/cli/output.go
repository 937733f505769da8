package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"

	"golang.org/x/term"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const minuteLayout = "2006-01-02 15:04"

// printable drops the control characters by which text from a transcript or a
// repository could steer the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return -1
		}
		return r
	}, text)
}

func (a *app) printf(format string, args ...any) {
	_, _ = a.out.WriteString(printable(fmt.Sprintf(format, args...))) // flush reports a failure
}

// printJSON prints a value on one line.
func (a *app) printJSON(value any) error {
	encoder := json.NewEncoder(a.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// printTable prints rows in aligned columns.
func (a *app) printTable(rows [][]string) {
	table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		fmt.Fprintln(table, printable(strings.TrimRight(strings.Join(row, "\t"), "\t")))
	}
	_ = table.Flush() // flush reports a failure
}

func (a *app) flush() error {
	if a.out == nil {
		return nil
	}
	return a.out.Flush()
}

// short spells a path for a person: from the working folder, or from ~.
func (a *app) short(path string) string {
	if rel, ok := project.Below(project.Resolve(a.call.Dir), path); ok && rel != "" && a.call.Dir != a.paths.Home {
		return rel
	}
	return a.fromHome(path)
}

func (a *app) fromHome(path string) string {
	if rel, ok := project.Below(a.paths.Home, path); ok {
		return strings.TrimSuffix("~/"+rel, "/")
	}
	return path
}

// printWrites prints a line for each file that changed or was left alone on purpose.
func (a *app) printWrites(written engine.Written) {
	seen := map[string]bool{}
	for _, result := range written.Writes {
		path := a.short(result.Target.Abs())
		switch {
		case seen[path]:
		case result.Changed():
			outcome := cmp.Or(result.File, result.Outcome)
			if a.call.DryRun {
				outcome = "would be " + outcome
			}
			a.printf("  %s: %s\n", path, outcome)
			seen[path] = true
		case result.Outcome == writer.Held:
			a.printf("  %s %s\n", path, result.Reason.Explain())
			seen[path] = true
		}
	}
}

func (a *app) finishWrites(written engine.Written) error {
	if !a.json {
		_, _ = a.out.WriteString(written.Writes.Diff()) // as it is, so that it applies
	}
	if err := a.flush(); err != nil {
		return err
	}
	for _, warning := range written.Warnings {
		fmt.Fprintln(os.Stderr, "warning:", printable(warning))
	}
	return written.Writes.Err()
}

// progress is one line on a terminal's stderr, drawn only once a read proves long.
type progress struct {
	due   time.Time
	drawn bool
}

func newProgress() *progress { return &progress{due: time.Now().Add(300 * time.Millisecond)} }

func (p *progress) show(state engine.Progress) {
	if time.Now().Before(p.due) || state.Total < 1e6 {
		return
	}
	line := fmt.Sprintf("Reading %s: %d%% of %d MB", state.What, 100*state.Done/state.Total, state.Total/1e6)
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%s\x1b[K", line)
		p.due, p.drawn = time.Now().Add(100*time.Millisecond), true
	} else {
		fmt.Fprintln(os.Stderr, line)
		p.due = time.Now().Add(5 * time.Second)
	}
}

func (p *progress) clear() {
	if p.drawn {
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// did starts a sentence about what was done or, in a dry run, would be.
func (a *app) did(past, infinitive string) string {
	if a.call.DryRun {
		return "Would " + infinitive
	}
	return past
}
