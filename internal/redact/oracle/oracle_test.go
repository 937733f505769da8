// Package oracle holds redaction to the rules of gitleaks.
package oracle

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/lucasjones/reggen"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/brainsyncd/brainsyncd/internal/redact"
)

// byVendor starts the rules that take any long value after a vendor's name for
// a secret. Their samples get the name that people would give the variable.
const byVendor = `[\w.-]{0,50}?`

// leftOut reports whether a rule finds public ids and keys, or has a pattern so
// loose that its samples are like nothing real. Package redact tests real ones.
func leftOut(id string) bool {
	return strings.HasSuffix(id, "-id") || slices.Contains([]string{
		"flutterwave-public-key", "mailgun-pub-key", "curl-auth-header", "curl-auth-user", "jwt", "jwt-base64", "private-key",
	}, id)
}

// Each rule's own pattern makes the samples, and gitleaks says which of them
// hold a secret. None of those may survive.
func TestNothingThatGitleaksFindsSurvives(t *testing.T) {
	detector, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	rules, secrets := 0, 0
	for _, id := range slices.Sorted(maps.Keys(detector.Config.Rules)) {
		rule := detector.Config.Rules[id]
		if rule.Regex == nil || rule.Path != nil || leftOut(id) {
			continue
		}
		samples, err := reggen.NewGenerator(strings.TrimPrefix(rule.Regex.String(), "(?i)")) // prefixes have one case
		if err != nil {
			t.Fatal(err)
		}
		samples.SetSeed(1)
		found := 0
		var leaks []string
		for range 20 {
			sample := strings.NewReplacer("\u017f", "s", "\u212a", "K").Replace(samples.Generate(100)) // what s and K fold to
			for _, finding := range detector.DetectString(sample) {
				if finding.RuleID != id {
					continue
				}
				text := "try " + finding.Match + " next"
				if strings.Contains(rule.Regex.String(), byVendor) {
					text = "export " + strings.ToUpper(strings.ReplaceAll(id, "-", "_")) + "=" + finding.Secret
				}
				found++
				if strings.Contains(redact.String(text), finding.Secret) {
					leaks = append(leaks, text)
				}
			}
		}
		if leaks != nil {
			t.Errorf("%s: %d of %d survive, such as %.150q", id, len(leaks), found, leaks[0])
		}
		rules, secrets = rules+min(found, 1), secrets+found
	}
	if t.Logf("%d secrets of %d rules", secrets, rules); rules < 150 {
		t.Error("too few rules gave a sample")
	}
}
