package report

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
)

func reportOf(findings ...finding.Finding) Report {
	return Report{Analysis: synapse.Analysis{WindowDays: 7, Threshold: 5, Findings: findings}, Output: settings.Default().Output, Location: time.UTC}
}

func calls(example string) finding.Finding {
	return finding.Finding{
		Kind: finding.Recorded, Name: "api-optimizer", Type: "api_call", Priority: finding.Critical, Why: "Because", Action: "Act",
		Evidence: finding.Evidence{Times: 24, PerDay: 24.0 / 7}, Examples: []string{example},
	}
}

func TestMinedTextStaysText(t *testing.T) {
	got := reportOf(calls("x\n## Heading\n<script> !`id` @secrets.txt [a](b)")).Render()
	for _, live := range []string{"\n## Heading", " <script>", " !`id`", " @secrets", " [a](b)"} {
		if strings.Contains(got, live) {
			t.Errorf("%q is live in\n%s", live, got)
		}
	}
}

func TestSizeIsCapped(t *testing.T) {
	got := reportOf(slices.Repeat([]finding.Finding{calls(strings.Repeat("word ", 9999))}, 500)...).Render()
	if len(got) > 32<<10 || !strings.Contains(got, "the other 480") {
		t.Errorf("%d bytes, ending %q", len(got), got[len(got)-200:])
	}
}

func TestJSON(t *testing.T) {
	covered := calls("b")
	covered.CoveredBy = "CLAUDE.md"
	r := reportOf(calls("a"), covered)
	r.Output.Format = settings.JSON
	var got document
	if err := json.Unmarshal([]byte(r.Render()), &got); err != nil {
		t.Fatal(err)
	}
	first := got.Recommendations[0]
	if got.Summary.Total != 1 || got.Summary.ByPriority[finding.Critical] != 1 || len(got.Covered) != 1 ||
		first.Source != "cortex_patterns" || first.Frequency != 3.43 || !slices.Equal(first.Contexts, []string{"a"}) {
		t.Errorf("got %+v", got)
	}
	if !IsReport(r.Render()) || !IsReport(reportOf().Render()) || IsReport("# Synapse Skill Recommendations\nMy own notes.") {
		t.Error("IsReport does not tell reports from notes")
	}
}
