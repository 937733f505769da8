// Package cortexview shows the trace to what was written for the original
// Cortex: as its three files, and through its Python module.
package cortexview

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/source/cortex"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const (
	stampLayout  = "2006-01-02-15:04"
	handoffTitle = "# 🔄 Agent Handoff"
	maxNames     = 5 // of files in one line, as in the original
)

// Views holds what the three files are made from. No prompt goes into them,
// since they lie in the project's tree.
type Views struct {
	Project  project.Project
	Home     string
	Digest   digest.Digest
	Recorded []event.Event // the Custom events, oldest first
}

// Edits plans the three files. What the original wrote in the status file and
// the log is kept; the handoff is replaced, as the original does at each commit.
func (v Views) Edits() []writer.Edit {
	log := writer.Block("sessions", v.log())
	log.Create, log.Main = true, true
	return []writer.Edit{
		{Target: writer.InProject(v.Project, cortex.StatusFile), Change: writer.Rewrite{Func: v.status}},
		{Target: writer.InProject(v.Project, cortex.LogFile), Change: log},
		{Target: writer.InProject(v.Project, cortex.HandoffFile), Change: writer.Rewrite{Func: v.handoff}},
	}
}

// stamp is the time of the last activity, so that with nothing new the files stay the same.
func (v Views) stamp() string {
	last := cmp.Or(v.Digest.LastActivity, v.Project.Added)
	if n := len(v.Recorded); n > 0 && v.Recorded[n-1].Time.After(last) {
		last = v.Recorded[n-1].Time
	}
	return last.Local().Format(stampLayout)
}

func (v Views) text(text string) string { return markdown.Escape(redact.Generalise(text, v.Home)) }

func value(v any) jsontext.Value {
	encoded, _ := json.Marshal(v, jsontext.AllowInvalidUTF8(true)) // only strings and plain structs
	return encoded
}

func (v Views) status(current string, _ bool) (string, error) {
	status, err := cortex.DecodeStatus([]byte(markdown.Decode([]byte(current))))
	if err != nil {
		return "", err
	}
	type timed struct {
		cortex.Record
		at time.Time
	}
	var records []timed
	present := map[string]bool{}
	for i, e := range status.ToEvents() {
		// What we exported before is written afresh, unless the trace has forgotten it.
		if status.Events[i].Exported == "" {
			records, present[e.ID] = append(records, timed{status.Events[i], e.Time}), true
		}
	}
	for _, e := range v.Recorded {
		// The original would take bookkeeping for a pattern.
		if !present[e.ID] && e.Source != event.Self {
			records = append(records, timed{v.record(e), e.Time})
		}
	}
	slices.SortStableFunc(records, func(a, b timed) int { return a.at.Compare(b.at) })
	status.Events = make([]cortex.Record, len(records))
	for i, r := range records {
		status.Events[i] = r.Record
	}
	if status.Other == nil {
		status.Other = map[string]jsontext.Value{}
	}
	status.Other["timestamp"], status.Other["agent"] = value(v.stamp()), value("brainsyncd")
	status.Other["repository"], status.Other["session_info"] = value("."), value(v.sessionInfo())
	encoded, err := json.Marshal(status, jsontext.WithIndent("  "), json.Deterministic(true), jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return string(encoded) + "\n", err
}

func (v Views) record(e event.Event) cortex.Record {
	metadata := jsontext.Value(redact.Generalise(string(e.Metadata), v.Home))
	if !metadata.IsValid() {
		metadata = jsontext.Value("{}")
	}
	return cortex.Record{
		Type: value(e.Type), Description: value(redact.Generalise(e.Summary, v.Home)),
		Timestamp: value(e.Time.Local().Format(cortex.TimeLayout)), Metadata: metadata, Exported: e.ID,
	}
}

type sessionInfo struct {
	HasGit  bool   `json:"has_git"`
	Changed int    `json:"total_files_changed"`
	Clean   bool   `json:"git_clean"`
	Branch  string `json:"branch,omitempty"`
}

func (v Views) sessionInfo() sessionInfo {
	tree := v.Digest.Tree
	if tree == nil {
		return sessionInfo{Clean: true}
	}
	changed := 0
	for _, change := range tree.Uncommitted {
		if !strings.HasPrefix(change.Path, ".cortex_") {
			changed++
		}
	}
	return sessionInfo{true, changed, changed == 0, tree.Branch}
}

func (v Views) log() string {
	var log strings.Builder
	for _, s := range slices.Backward(v.Digest.Sessions) {
		if len(s.Files)+len(s.Commits) == 0 {
			continue
		}
		end := s.End.Local()
		fmt.Fprintf(&log, "\n%s\n\n%s%s\n", strings.Repeat("=", 80), cortex.SessionHeading, end.Format(stampLayout))
		section(&log, "Session Information", field("Agent", s.Agent.Title()+cortex.ExportedAgent),
			field("Timestamp", end.Format(time.DateTime)), field("Repository", v.text(v.Project.Name)))
		if n := len(s.Files); n > 0 {
			section(&log, "Files Changed This Session", field("Total Files", fmt.Sprint(n)), field("Modified", markdown.Count(n, "file")),
				"\n### Changed Files", field("Modified", v.names(s.Files)))
		}
		var solved []string
		last := ""
		for _, subject := range s.Commits {
			kind := "Enhancement"
			if strings.HasPrefix(strings.ToLower(subject), "fix") {
				kind = "Fix"
			}
			solved, last = append(solved, field(kind, v.text(subject))), subject
		}
		section(&log, "Problems Solved This Session", solved...)
		section(&log, "Current Repository State", field("Branch", v.text(s.Branch)), field("Last Commit", v.text(last)))
	}
	return log.String()
}

func (v Views) handoff(current string, _ bool) (string, error) {
	if text := strings.TrimSpace(markdown.Decode([]byte(current))); text != "" && !strings.HasPrefix(text, handoffTitle) {
		return "", errors.New("it is not a Cortex handoff, so it is left alone; move it away and export again")
	}
	d := v.Digest
	var ready, next, technical, recent []string
	if info := v.sessionInfo(); info.HasGit {
		ready = append(ready, field("Branch", v.text(info.Branch)), field("Uncommitted", markdown.Count(info.Changed, "file")))
	}
	if w := d.Active; w != nil {
		if w.Basis != digest.Asked {
			ready = append(ready, field("Active", v.text(w.Text)))
		}
		ready = append(ready, field("Files", v.names(w.Files)))
		if w.Check != nil && w.Check.Failed {
			ready = append(ready, field("Failing", markdown.Code(redact.Generalise(w.Check.Command, v.Home))))
		}
	}
	for i, task := range d.Next {
		next = append(next, fmt.Sprintf("%d. %s", i+1, v.text(task.Text)))
	}
	for _, command := range d.Commands {
		technical = append(technical, field(command.Role, markdown.Code(command.Line)))
	}
	for _, change := range d.Shipped[:min(len(d.Shipped), maxNames)] {
		recent = append(recent, "- "+change.Time.Format(time.DateOnly)+": "+v.text(change.Title))
	}
	var page strings.Builder
	page.WriteString(handoffTitle + " - " + v.stamp() + "\n")
	section(&page, "🚀 Ready to Continue", ready...)
	section(&page, "📋 Next Steps (Priority Order)", next...)
	section(&page, "🔧 Technical Context", technical...)
	section(&page, "✅ Recent Work", recent...)
	return page.String(), nil
}

func (v Views) names(files []string) string {
	names := v.text(strings.Join(files[:min(len(files), maxNames)], ", "))
	if more := len(files) - maxNames; more > 0 {
		names += fmt.Sprintf(" (and %d more)", more)
	}
	return names
}

// field is "" without a value.
func field(label, value string) string {
	if value == "" {
		return ""
	}
	return "- **" + label + "**: " + value
}

// section writes nothing without a line.
func section(to *strings.Builder, heading string, lines ...string) {
	if lines = slices.DeleteFunc(lines, func(line string) bool { return line == "" }); len(lines) > 0 {
		fmt.Fprintf(to, "\n## %s\n%s\n", heading, strings.Join(lines, "\n"))
	}
}
