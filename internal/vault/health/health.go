// Package health takes a vault's pulse, for its status and its daily heartbeat.
package health

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/activity"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Pulse is the state of a vault, as its files show it.
type Pulse struct {
	Score     int      `json:"score"`
	Projects  int      `json:"projects"`
	Decisions int      `json:"decisions"`
	Learnings int      `json:"learnings"`
	Sources   int      `json:"sources"`
	Updated   string   `json:"state_updated,omitempty"` // the day of current-state.md
	Lint      string   `json:"last_lint,omitempty"`     // when, and its score
	Heartbeat string   `json:"last_heartbeat,omitempty"`
	Alerts    []string `json:"alerts,omitempty"` // in the vault's language
}

type reader struct {
	vault.Vault
	Pulse
	faults []error
}

// Take reads the pulse. It goes on after a file that cannot be read.
func Take(v vault.Vault, now time.Time) (Pulse, error) {
	r := reader{Vault: v, Pulse: Pulse{Score: 10, Projects: len(v.ProjectFolders())}}
	r.Decisions, r.Learnings, r.Sources = r.count(vault.Decisions), r.count(vault.Learnings), r.count(vault.Sources)
	r.Heartbeat, _ = r.report(vault.Heartbeat)
	r.checkState(now)
	if slices.ContainsFunc(vault.SessionFlags(), v.Has) {
		r.alert(1, v.Say("A session ended without /end-session", "Uma sessão terminou sem /end-session"))
	}
	if n := strings.Count(r.read("_cores/promotion-backlog.md"), "| candidato |"); n > 10 {
		r.alert(1, strconv.Itoa(n)+v.Say(" candidates wait in the promotion backlog", " candidatos aguardam no backlog de promoção"))
	}
	var text string
	if r.Lint, text = r.report(vault.LintReport); r.Lint != "" {
		var score int
		if _, err := fmt.Sscanf(text, "**Score:** %d/10", &score); err == nil {
			if r.Lint += fmt.Sprintf(", %d/10", score); score < 5 {
				r.alert(0, v.Say("The last lint found more than 5 critical defects", "O último lint encontrou mais de 5 defeitos críticos"))
			}
		}
	}
	return r.Pulse, errors.Join(r.faults...)
}

func (r *reader) alert(cost int, text string) {
	r.Score, r.Alerts = r.Score-cost, append(r.Alerts, text)
}

func (r *reader) read(path string) string {
	text, err := r.Read(path)
	r.faults = append(r.faults, err)
	return text
}

func (r *reader) count(folder string) int {
	files, err := vault.Files(r.Root, folder)
	r.faults = append(r.faults, err)
	return len(slices.DeleteFunc(files, func(file string) bool {
		return !vault.IsNote(file) || vault.IsTemplate(file) || vault.NoteName(file) == "README"
	}))
}

// report returns the time in a report's title, and the text below that.
func (r *reader) report(path string) (stamp, body string) {
	_, rest, _ := strings.Cut(r.read(path), " — ")
	stamp, body, _ = strings.Cut(rest, "\n")
	return stamp, strings.TrimSpace(body)
}

func (r *reader) checkState(now time.Time) {
	front, _ := markdown.SplitFrontMatter(r.read(vault.CurrentState))
	day, ok := markdown.ParseDay(vault.Property(front, "updated"))
	if !ok {
		info, err := os.Stat(filepath.Join(r.Root, vault.CurrentState))
		if err != nil {
			return
		}
		day = info.ModTime().In(now.Location())
	}
	r.Updated = vault.Date(day)
	cost := 0
	for _, days := range []int{7, 14} {
		if r.Updated < vault.Date(now.AddDate(0, 0, -days)) {
			cost += 2
		}
	}
	if cost > 0 {
		r.alert(cost, r.Say("current-state.md was last updated on ", "current-state.md foi atualizado pela última vez em ")+r.Updated)
	}
}

// Plan writes the day's heartbeat, with the number of candidates that await review.
func (p Pulse) Plan(v vault.Vault, candidates int, now time.Time) (writer.Edit, activity.Entry) {
	body := fmt.Sprintf(v.Say("**Health score:** %d/10\n\n## State\n\n| Item | Value |\n", "**Score de saúde:** %d/10\n\n## Estado\n\n| Item | Valor |\n"), p.Score) + "|---|---|\n"
	for _, row := range [][3]string{
		{"Projects", "Projetos", strconv.Itoa(p.Projects)}, {"Decisions", "Decisões", strconv.Itoa(p.Decisions)},
		{"Learnings", "Aprendizados", strconv.Itoa(p.Learnings)}, {"Sources", "Fontes", strconv.Itoa(p.Sources)},
		{"Current state", "Estado atual", p.Updated}, {"Last lint", "Último lint", p.Lint},
	} {
		if row[2] != "" {
			body += "| " + v.Say(row[0], row[1]) + " | " + markdown.Cell(row[2]) + " |\n"
		}
	}
	alerts := slices.Clone(p.Alerts)
	if candidates > 0 {
		alerts = append(alerts, fmt.Sprintf(v.Say("Candidates to review: %d", "Candidatos a revisar: %d")+" (`brainsyncd vault review`)", candidates))
	}
	if len(alerts) > 0 {
		body += "\n## " + v.Say("Alerts", "Alertas") + "\n\n- " + strings.Join(alerts, "\n- ") + "\n"
	}
	front := "---\ntags: [memory, heartbeat]\nupdated: " + vault.Date(now) + "\n---\n\n"
	summary := fmt.Sprintf("score %d/10 — %s", p.Score, markdown.Count(len(alerts), v.Say("alert", "alerta")))
	return v.Report(vault.Heartbeat, front, "Vault Heartbeat", now.Format(markdown.Minute), vault.Date(now), body), activity.Entry{Operation: activity.Heartbeat, Description: summary}
}
