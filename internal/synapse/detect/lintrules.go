package detect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const maxRules = 8

// lintRules finds the lint rules that new code keeps breaking. They make one lesson.
func lintRules(h *History) []finding.Finding {
	rules, runs := brokenRules(h.commands)
	if len(rules) == 0 {
		return nil
	}
	var names []string
	var mentions [][]string
	for _, rule := range rules {
		names = append(names, rule.Problem)
		name := strings.Trim(rule.Problem, "`")
		mentions = append(mentions, []string{name, name[strings.LastIndexByte(name, '/')+1:]})
	}
	return h.mined(finding.Finding{
		Key: "failure:lint-rules", Kind: finding.Failure, Form: finding.Lesson, Name: "recurring-lint-rules",
		Title:     "The same lint rules keep failing",
		When:      "writing new code",
		Action:    "Write new code to satisfy " + list(names) + " from the start.",
		Why:       fmt.Sprintf("%s failed on these rules, and each cost a round of edits.", markdown.Count(len(runs), "lint run")),
		Pitfalls:  rules,
		Failures:  runs.evidence(),
		CoveredBy: h.coveredByMost(mentions, "lint", "style"),
	}, runs, perEpisode)
}

// brokenRules returns the rules that recur in commands, and the runs that broke them.
func brokenRules(commands group) ([]finding.Pitfall, group) {
	byRule, byMessage := groups[string]{}, map[string]groups[string]{}
	for _, a := range commands {
		if !a.failed() || !slices.ContainsFunc(a.steps, mayLint) {
			continue
		}
		for _, line := range a.errors {
			if rule, message := ruleOf(line); rule != "" {
				if byMessage[rule] == nil {
					byMessage[rule] = groups[string]{}
				}
				byRule.add(rule, a)
				byMessage[rule].add(message, a)
			}
		}
	}
	var rules []finding.Pitfall
	var runs []group
	for _, rule := range head(byRule.recurring(), maxRules) {
		message := byMessage[rule].ranked()[0]
		if message != "" && byMessage[rule][message].sessions() > 1 {
			message = "Mostly " + markdown.Code(message) + "."
		} else {
			message = ""
		}
		rules = append(rules, byRule[rule].pitfall(markdown.Code(rule), message))
		runs = append(runs, *byRule[rule])
	}
	return rules, union(runs...)
}

// mayLint includes commits and builds, whose hooks and scripts often lint.
func mayLint(s shell.Step) bool {
	return s.Role.IsCheck() && s.Role != shell.Test && (s.Role != shell.Typecheck || s.Program == "cargo") || s.Name == "git commit" || s.Name == "git push"
}

// ruleFormats are the ways in which linters print a rule and its message.
var ruleFormats = sync.OnceValue(func() (formats []*regexp.Regexp) {
	for _, format := range []string{
		`\S:\d+(?::\d+)?: (?:warning: |error: |[A-Z]\d{4}: )?(?P<message>.+) \((?P<rule>[a-z][\w:/-]+)\)$`, // golangci-lint, pylint, SwiftLint, ktlint
		`^\d+:\d+\s+(?:error|✖)\s+(?P<message>.+?)\s+(?P<rule>@?[a-z]+[-/][\w/-]+)$`,                       // ESLint, stylelint
		`^\d+:\d+\s+Error: (?P<message>.+?)\s+(?P<rule>@?[a-z]+[-/][\w/-]+)$`,                              // next lint
		`\blint/(?P<rule>[a-z0-9]+/[a-z]\w+)`,                                                              // Biome
		`[×x] (?P<rule>[a-z-]+\([a-z-]+\)): (?P<message>.+)`,                                               // oxlint
		`(?:^|\d:? )(?:error )?(?P<rule>[A-Z]{1,4}\d{3,4})(?:/\S+)? (?:\[\*\] )?(?P<message>.+)`,           // Ruff, Flake8, markdownlint
		`(?P<rule>clippy::[a-z_-]+)|rust-clippy/\S+#(?P<rule>\w+)`,
		`^error: (?P<message>.+) \((?P<rule>[a-z]+_[a-z_]+)\)$`,                     // a lint of rustc's that the project denies
		`\d: [CWE]: (?:\[Correctable\] )?(?P<rule>\w+/[\w/]+): (?P<message>.+)`,     // RuboCop
		`\b(?P<rule>SC\d{4})\b(?: \(\w+\))?:? ?(?P<message>.*)`,                     // ShellCheck
		`\d:\d+: (?:warning|error): (?P<message>.+) \[(?P<rule>[a-z]+-[\w.-]+)[],]`, // clang-tidy
	} {
		formats = append(formats, regexp.MustCompile(format))
	}
	return formats
})

// particulars are the names and numbers in a linter's message.
var particulars = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile("`[^`]*`|'[^']*'|\"[^\"]*\"|\\S*\\w[./(]\\w\\S*|\\b\\d+\\b")
})

func ruleOf(line string) (rule, message string) {
	line = strings.TrimSpace(line)
	for _, format := range ruleFormats() {
		for i, text := range format.FindStringSubmatch(line) {
			switch name := format.SubexpNames()[i]; {
			case name == "rule" && text != "":
				rule = text
			case name == "message":
				message = text
			}
		}
		if strings.HasPrefix(rule, "TS") || slices.Contains([]string{"typecheck", "E902", "F821", "unused_imports", "unused_variables", "unused_mut", "dead_code"}, rule) { // the compiler, speaking through a linter
			return "", ""
		}
		if rule != "" {
			words := slices.Compact(strings.Fields(particulars().ReplaceAllString(message, "…")))
			return rule, strings.Replace(markdown.Clip(strings.Join(words, " "), 70), "……", "…", 1)
		}
	}
	return "", ""
}
