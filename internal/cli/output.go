package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"unicode"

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

// printJSONLines prints each item on a line of its own.
func printJSONLines[Item any](a *app, items []Item) error {
	for _, item := range items {
		if err := a.printJSON(item); err != nil {
			return err
		}
	}
	return nil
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
			if outcome == writer.Removed && slices.ContainsFunc(written.Writes, func(r writer.Result) bool { return r.File == writer.Created && r.Target.Abs() == result.Target.Abs() }) {
				outcome = writer.Updated // taken back, and written anew
			}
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
	for _, file := range written.Kept {
		a.printf("  %s: kept; check it yourself\n", a.short(file))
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

// tense picks the words for what was done or, in a dry run, would be.
func (a *app) tense(done, dryRun string) string {
	if a.call.DryRun {
		return dryRun
	}
	return done
}

func changedAny(written engine.Written) bool {
	return len(written.Writes.Changed()) > 0
}
