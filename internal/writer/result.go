package writer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Outcome is what became of an edit.
type Outcome string

// The outcomes. For a part, the first three speak of the part, not its file.
const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Removed   Outcome = "removed"
	Unchanged Outcome = "unchanged"
	Held      Outcome = "held" // left alone on purpose
	Failed    Outcome = "failed"
)

// Reason is why an edit was held.
type Reason string

// The reasons.
const (
	WasEdited  Reason = "edited"
	WasDeleted Reason = "deleted"
	WasUndone  Reason = "undone"
	NotOurs    Reason = "foreign"
	NotText    Reason = "not-text"
	Tracked    Reason = "tracked"
	Visible    Reason = "visible"
	Evicted    Reason = "evicted"
	Busy       Reason = "busy"
)

// Explain says the reason in words that follow a file's name.
func (r Reason) Explain() string {
	return map[Reason]string{
		WasEdited:  "was edited after brainsyncd wrote it",
		WasDeleted: "was deleted after brainsyncd wrote it",
		WasUndone:  "was undone",
		NotOurs:    "was not written by brainsyncd",
		NotText:    "is UTF-16 or binary; save it as UTF-8",
		Tracked:    "is tracked by git, so the daemon leaves it; run brainsyncd sync, or set write_tracked",
		Visible:    "would change git status, so the daemon leaves it; run brainsyncd sync, or set write_tracked",
		Evicted:    markdown.ErrEvicted.Error(),
		Busy:       "is being written by another program",
	}[r]
}

// Resumable reports whether [Writer.Resume] ends a hold for this reason.
func (r Reason) Resumable() bool {
	return r == WasEdited || r == WasDeleted || r == WasUndone || r == NotOurs
}

// Result is what became of one edit.
type Result struct {
	Target  Target  `json:"target"`
	Key     string  `json:"key,omitempty"` // of a part
	Outcome Outcome `json:"outcome"`
	Reason  Reason  `json:"reason,omitempty"` // if held
	Error   string  `json:"error,omitempty"`  // if failed

	// File is what became of the file, if the edit changed it.
	File Outcome `json:"file,omitempty"`

	// Diff is the file's unified diff, in a dry run, on its first changed result.
	Diff string `json:"diff,omitempty"`
}

// Changed reports whether the edit changed its file, or would in a dry run.
func (r Result) Changed() bool {
	return r.Outcome == Created || r.Outcome == Updated || r.Outcome == Removed
}

// Report is what one Apply or Undo did.
type Report struct {
	ID      uint64 `json:"id,omitempty"` // of the change set; 0 if no file changed
	Results `json:"results"`
}

// Results has one result for each edit, in their order.
type Results []Result

// Changed lists the results that changed a file.
func (r Results) Changed() []Result {
	var changed []Result
	for _, result := range r {
		if result.Changed() {
			changed = append(changed, result)
		}
	}
	return changed
}

// Diff joins the diffs of a dry run.
func (r Results) Diff() string {
	var diff strings.Builder
	for _, result := range r {
		diff.WriteString(result.Diff)
	}
	return diff.String()
}

// Err joins the failures, naming each file once, or is nil.
func (r Results) Err() error {
	var failures []error
	named := map[string]bool{}
	for _, result := range r {
		if path := result.Target.Abs(); result.Outcome == Failed && !named[path] {
			named[path] = true
			failures = append(failures, fmt.Errorf("%s: %s", path, result.Error))
		}
	}
	return errors.Join(failures...)
}

// Missed is Err for edits that must be made: it also names those that were held.
func (r Results) Missed() error {
	missed := []error{r.Err()}
	for _, result := range r {
		if result.Outcome == Held {
			missed = append(missed, fmt.Errorf("%s %s", result.Target.Abs(), result.Reason.Explain()))
		}
	}
	return errors.Join(missed...)
}
