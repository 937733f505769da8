package web_test

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp/kb"

	"github.com/brainsyncd/brainsyncd/internal/engine"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault/review"
)

func TestGenerateDismissAndRestoreASkill(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", nil)
	var events []event.Event
	for i := range 24 {
		kind := []string{"api_call", "api_call", "api_call", "data_processing"}[i%4]
		events = append(events, event.Event{Time: time.Now().Add(-time.Duration(i+1) * time.Hour), Source: event.User, Kind: event.Custom, Type: kind, Summary: "Fetch the tide table"})
	}
	p.store(project, events...)
	const card = `[data-name="api-optimizer"]`
	skill := filepath.Join(project.Root, ".claude/skills/api-optimizer/SKILL.md")

	p.open("project/" + project.ID + "/skills")
	p.sees(card, "Critical", "18 times")
	p.click(card+" summary", "Evidence")
	p.sees(card+" .evidence", "Fetch the tide table")
	p.click(card+" button", "Generate skill")
	p.sees(card, "Live", "Uses", "18 times") // its own evidence, not its neighbour's
	p.click(card+" summary", "SKILL.md")
	p.sees(card+" pre", testenv.Read(t, skill))

	p.click(card+" button", "Dismiss")
	p.sees(".set-aside", "Dismissed")
	if p.exists(skill) {
		t.Error("the dismissed skill is still there")
	}
	p.click(card+" button", "Restore")
	p.sees(card+" button", "Generate skill")
}

func TestNewSkillShowsFailuresBeforeAndClaimsNoneAfter(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", tides)
	var events []event.Event
	for day := range 12 {
		id, at := fmt.Sprint("s", day), time.Now().AddDate(0, 0, -1-day)
		events = append(events, session(id, "Chart another harbour", at)...)
		for i, step := range []event.Event{{Kind: event.Edit, Summary: "main.go"}, {Summary: "gofmt -w ."}, {Summary: "go vet ./..."}, {Summary: "go test ./..."}} {
			step.Kind, step.Source, step.Session, step.Outcome, step.Time = cmp.Or(step.Kind, event.Command), event.Claude, id, event.Passed, at.Add(time.Duration(i+1)*time.Second)
			events = append(events, step)
		}
	}
	p.store(project, events...)
	do(p.site, project.Root, engine.Add, engine.AddRequest{})
	p.open("project/" + project.ID + "/skills")
	p.sees(".figures", "Failures before", "12 in 1", "Failures afterToo early")
}

func TestReviewEditsApprovesAndRejects(t *testing.T) {
	p := newPage(t)
	p.open("review")
	p.sees(".empty", "No vault is in use")
	vault := p.useVault()
	for _, text := range []string{"Keep all times in UTC", "Vendor every font"} {
		do(p.site, p.paths.Home, engine.VaultPropose, engine.ProposeRequest{Kind: review.Learning, Wording: review.Wording{Text: text}})
	}
	p.open("review")
	p.click(".candidate button", "Edit")
	p.press("One clock")
	p.click(".candidate button", "Save")
	p.sees(".candidate h3", "One clock")
	p.click(".candidate button", "Approve")
	p.sees(".set-aside", "one-clock.md")
	approved := do(p.site, p.paths.Home, engine.VaultReview, engine.ReviewRequest{All: true}).Candidates[0]
	if note := testenv.Read(t, vault, approved.Path); !strings.Contains(note, "# One clock") || !strings.Contains(note, "Keep all times in UTC") {
		t.Errorf("the note is:\n%s", note)
	}

	p.click(".candidate button", "Reject")
	p.sees(".empty", "Nothing to review")
	p.click(".set-aside button", "Reconsider")
	p.sees(".candidate", "Vendor every font")
}

func TestUndoAndResume(t *testing.T) {
	p := newPage(t)
	project := p.add("tides", tides)
	status := filepath.Join(project.Root, "STATUS.md")
	written := testenv.Read(t, status)
	p.open("writes")
	p.click(".change summary", "STATUS.md")
	p.sees(".line.added", "Cache the harbour list")
	const undo = ".change:has([open]) header button"

	p.click(undo, "Undo")
	p.sees("dialog", "Undo this change?")
	p.press(kb.Escape)
	p.lacks("dialog", "")

	testenv.Write(t, project.Root, map[string]string{"STATUS.md": written + "Mine.\n"})
	p.click(undo, "Undo")
	p.click("dialog button", "Undo")
	p.sees(".toast.bad", "STATUS.md: it has changed since")
	if !strings.HasSuffix(testenv.Read(t, status), "Mine.\n") {
		t.Fatal("undo overwrote an edit")
	}

	testenv.Write(t, project.Root, map[string]string{"STATUS.md": written})
	p.click(".change button", "Undo")
	p.click("dialog button", "Undo")
	p.sees(".toast", "Restored 1 file")
	p.sees(".change header", "Undone")
	if p.exists(status) {
		t.Fatal("STATUS.md is still there")
	}

	do(p.site, project.Root, engine.Add, engine.AddRequest{})
	p.open("project/" + project.ID)
	p.sees(".notice", "STATUS.md was undone")
	p.click(".notice:has(code) button", "Resume")
	p.click("dialog button", "Resume")
	p.sees(".toast", "written again")
}
