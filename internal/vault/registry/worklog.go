package registry

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// recentDays is how far back work is logged, so that a new project does not
// bring its whole history.
const recentDays = 14

func (p *planner) workLogHeader() string {
	return p.Say("| Date | Type | Description | Status |\n|---|---|---|---|\n", "| Data | Tipo | Descrição | Epic ID | Status |\n|---|---|---|---|---|\n")
}

func isWorkLog(t table) bool {
	return slices.ContainsFunc(t.columns, func(column string) bool { return strings.Contains(column, "descri") })
}

// rowID knows a row again after a rebase, or when another machine wrote it.
type rowID struct {
	date, description string
	done              bool
}

// planWorkLog adds the work since the log's last day, and reports whether the
// log knows of a later day than this machine does.
func (p *planner) planWorkLog() (ahead bool) {
	path := p.path(workLogFile)
	log, found := findTable(p.read(path), isWorkLog)
	if !found {
		log, _ = findTable(p.workLogHeader(), isWorkLog)
	}
	var days []string
	logged := map[rowID]bool{}
	for _, line := range log.rows {
		row := markdown.Cells(line.Text)
		if day, ok := markdown.ParseDay(row[0]); ok && vault.Date(day) <= p.date(p.Now.AddDate(0, 0, 1)) {
			days = append(days, vault.Date(day))
			done := !slices.Contains(row, "in-progress") && !slices.Contains(row, "em andamento")
			for _, cell := range row {
				logged[rowID{vault.Date(day), cell, done}] = true
			}
		}
	}
	last := slices.Max(append(days, ""))
	newestFirst := len(days) > 1 && days[0] > days[len(days)-1]
	insert := func(text string) writer.Spot {
		if log, found := findTable(text, isWorkLog); found && newestFirst {
			return writer.Spot{At: log.body}
		}
		return tableEnd(text, p.workLogHeader(), isWorkLog)
	}
	for _, w := range p.due(last) {
		id := rowID{w.Date, markdown.Cell(w.Description), w.Done}
		edit := p.edit(path, writer.Part{Key: w.key, Text: p.workRow(log, w), Once: true, Insert: insert})
		if !logged[id] && p.state(edit) == writer.Absent && p.ensure(path) {
			p.add(edit)
			p.Work, logged[id] = append(p.Work, w), true
		}
	}
	return last > p.date(p.Digest.LastActivity)
}

// due picks the work to log, from the day of the last row on.
func (p *planner) due(last string) []Work {
	all := p.units()
	since := max(last, p.date(p.Now.AddDate(0, 0, -recentDays)))
	due := slices.DeleteFunc(slices.Clone(all), func(w Work) bool { return w.Date < since })
	if len(due) == 0 && last == "" && p.Asked && len(all) > 0 {
		due = all[len(all)-1:]
	}
	if n := len(due); n > 0 {
		last = due[n-1].Date
	}
	// A day on which something was only decided or learned has its row too.
	if day := p.date(p.noted.time); p.noted.text != "" && day >= since && day > last {
		due = append(due, Work{Date: day, Type: "session", Description: markdown.Clip(p.noted.text, maxDescription), Done: true, key: notesKey + day})
	}
	return due
}

func (p *planner) workRow(log table, w Work) string {
	return log.fill(func(column string) string {
		switch {
		case column == "date" || column == "data":
			return w.Date
		case column == "type" || column == "tipo":
			return w.Type
		case strings.HasPrefix(column, "descri"):
			return markdown.Cell(w.Description)
		case strings.HasPrefix(column, "epic") || strings.HasPrefix(column, "épico"):
			return markdown.Cell(w.Epic)
		case column == "status" && w.Done:
			return p.Say("done", "concluído")
		case column == "status":
			return p.Say("in-progress", "em andamento")
		}
		return ""
	})
}
