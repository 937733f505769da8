package synapse

import (
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// Analyze runs every detector and ranks what they find.
func Analyze(in detect.Input) (Analysis, error) {
	h, err := detect.Read(in)
	if err != nil {
		return Analysis{}, err
	}
	a := Analysis{
		WindowDays: in.Settings.Analysis.WindowDays, Threshold: in.Settings.Analysis.Threshold,
		History: h.Work(), Fixes: h.Fixes(), LocalAdvice: h.LocalAdvice(), Findings: []finding.Finding{}, Counts: h.Counts,
	}
	for _, detector := range detect.All() {
		a.Findings = append(a.Findings, detector(h)...)
	}
	a.Findings = rank(a.Findings, in)
	for i := range a.Findings {
		f := &a.Findings[i]
		generalise(f, in.Home)
		if f.Evidence.Last.After(a.Latest) {
			a.Latest = f.Evidence.Last
		}
	}
	last := h.Counts.Last()
	if a.History.Last.After(last) {
		last = a.History.Last
	}
	a.Quiet = !last.IsZero() && last.Before(h.WindowStart())
	return a, nil
}
