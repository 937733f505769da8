package report

import (
	"encoding/json"
	"math"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// document is the JSON format that the original Synapse documents.
type document struct {
	GeneratedAt     *time.Time       `json:"generated_at"` // of the newest evidence, so that it stands still
	Days            int              `json:"analysis_period_days"`
	Threshold       int              `json:"threshold"`
	Summary         summary          `json:"summary"`
	Recommendations []recommendation `json:"recommendations"`
	Covered         []recommendation `json:"covered,omitempty"`
}

type summary struct {
	Total      int                      `json:"total_recommendations"`
	ByPriority map[finding.Priority]int `json:"by_priority"`
}

type recommendation struct {
	Name      string           `json:"skill_name"`
	Priority  finding.Priority `json:"priority"`
	Pattern   string           `json:"pattern_type"`
	Source    string           `json:"source"`
	Frequency float64          `json:"frequency"`
	Count     int              `json:"count"`
	Reason    string           `json:"reason"`
	Contexts  []string         `json:"contexts"`
	Action    string           `json:"action"`
	CoveredBy string           `json:"covered_by,omitempty"`
}

func (r Report) json() string {
	open := Open(r.Findings)
	doc := document{
		Days: r.WindowDays, Threshold: r.Threshold, Recommendations: []recommendation{},
		Summary: summary{len(open), map[finding.Priority]int{}},
	}
	if !r.Latest.IsZero() {
		doc.GeneratedAt = new(r.Latest.Truncate(time.Second))
	}
	for p := finding.Low; p <= finding.Critical; p++ {
		doc.Summary.ByPriority[p] = countAt(open, p)
	}
	for _, f := range r.Findings {
		switch {
		case f.Lapsed:
		case f.CoveredBy != "":
			doc.Covered = append(doc.Covered, r.recommendation(f))
		default:
			doc.Recommendations = append(doc.Recommendations, r.recommendation(f))
		}
	}
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(doc) // it holds nothing that cannot be encoded
	return out.String()
}

func (r Report) recommendation(f finding.Finding) recommendation {
	source := "agent_sessions"
	switch f.Kind {
	case finding.Recorded:
		source = "cortex_patterns"
	case finding.Tasks:
		source = "tasks"
	}
	contexts := append(append([]string{}, f.Examples...), taskLines(f.Tasks)...)
	return recommendation{
		Name: f.Name, Priority: f.Priority, Pattern: f.Pattern(), Source: source,
		Frequency: math.Round(100*f.Evidence.PerDay) / 100, Count: f.Evidence.Times, Reason: f.Why,
		Contexts: contexts[:min(len(contexts), r.Output.Examples())], Action: f.Action, CoveredBy: f.CoveredBy,
	}
}
