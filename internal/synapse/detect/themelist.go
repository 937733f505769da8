package detect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const failingChecks = "run-ci-checks-locally"

// themeList is the catalogue of themes. In its patterns "…" stands for up to
// five words.
var themeList = sync.OnceValue(func() []*theme {
	re := func(alternatives ...string) *regexp.Regexp {
		return regexp.MustCompile(`\b(?:` + strings.ReplaceAll(strings.Join(alternatives, "|"), " … ", `\W+(?:\S+\s+){0,5}?\W?`) + `)\b`)
	}
	const (
		reviewers = `review(?:er)?(?:'?s)?|pr|mr|bot|copilot|coderabbit|bugbot|greptile`
		standing  = `always|must|should|every|each|when|whenever|after|before`
	)
	return []*theme{
		{
			name: "address-review-feedback", form: finding.Skill,
			title:  "You keep bringing review feedback to check and fix",
			when:   "given comments from a reviewer or a review bot",
			action: "Check each review comment against the code, and address it.",
			topics: []string{"feedback", "comment", "review", "severity"},
			asks: re(`(?:got|received|here'?s|here is|address|following|this) (?:\w+ )?feedback`, `(?:`+reviewers+`) (?:comments?|feedback|findings)`,
				`(?:comments?|feedback|reviews?) (?:from|by) (?:the |a )?(?:`+reviewers+`)`, `comments? (?:on|in) (?:the |this |that )?(?:pr|mr|pull request|\S+/pull/\d+)`,
				`(?:address|resolve|reply|reply to|respond to) (?:\w+ ){0,3}comments`, `^(?:low|medium|high) severity$`),
			documented: re(`(?:address|resolve|respond|reply|handle|fix)\w* … (?:review|pr) (?:comments?|feedback)`, `(?:review|pr) (?:comments|feedback)$`),
			commands:   []string{"gh pr", "gh api", "glab mr"},
		},
		{
			name: "review-branch-changes", form: finding.Skill,
			title:  "You keep asking for a review of the changes",
			when:   "asked to review or look at the changes in this branch or pull request",
			action: "Review the changes, and report what you find.",
			topics: []string{"review", "look at", "check the"},
			asks: re(`(?:^\W*|(?:please|pls|you|and|then|to|let'?s|now|also|me|code|ok|okay),? )review … (?:changes|branch|diff|pr|pull request|commits?)`, `(?:do|run) a (?:\w+ )?review`,
				`(?:look at|check) the (?:\w+ )?(?:changes|diff) … (?:branch|pr)`),
			documented: re(`^(?:code |pr |branch )?review(?: (?:pr|branch|changes|code|branch changes))?$`, `(?:when|to) review\w* … (?:branch|changes|pr)`),
			commands:   []string{"git diff", "git log", "gh pr"},
		},
		{
			name: "add-tests-with-changes", form: finding.Lesson, domain: "testing",
			title:  "You keep having to ask for tests",
			when:   "adding or changing behaviour",
			action: "Add or update tests with each change of behaviour, without being asked.",
			topics: []string{"test"},
			asks: re(`(?:add|write|create|needs?) (?:(?:a|an|some|more|the|new|any|also|at least one|or update|\w+) ){0,2}(?:unit |integration |e2e |regression )?tests?`,
				`(?:add|write) or update … tests`, `(?:do we have|are there|is there) (?:\w+ ){0,2}tests?`, `(?:have|has) (?:any )?tests`, `(?:forgot|forget|missing) (?:the )?tests`),
			documented: re(`(?:`+standing+`) … (?:add|write|include|have|needs?|with) (?:\w+ ){0,2}tests?`, `(?:add|write|include) (?:\w+ ){0,2}tests? (?:for|with|when|first|before) (?:all|any|each|every|new|\w+ing)`, `test.driven`),
		},
		{
			name: "check-existing-tests-first", form: finding.Lesson,
			title:  "You keep questioning duplicate or useless tests",
			when:   "about to add a test",
			action: "Read the existing tests before adding one, and add none that is a duplicate or proves nothing.",
			topics: []string{"test"},
			asks: re(`tests?\b.{0,90}\b(?:duplicat\w+|redundant|useless|pointless|how useful|meaningless)`, `(?:duplicat\w+|redundant|useless|pointless) … tests?`,
				`tests? (?:\w+ )?(?:really|actually|just|only) (?:test|check)\w*`, `(?:into|check|extend|reuse) (?:the )?existing tests`),
			documented: re(`(?:duplicat\w+|redundant) … tests?`, `(?:check|read|extend|reuse|search) (?:the |for )?existing tests`),
		},
		{
			name: "update-docs-with-changes", form: finding.Lesson, domain: "documentation", inFiles: true,
			title:      "You keep having to ask for the documentation to be updated",
			when:       "a change alters what the documentation describes",
			action:     "Update the documentation along with a change, without being asked.",
			topics:     []string{"doc", "readme"},
			asks:       re(`update (?:\S+ ){0,3}@?(?:docs?|documentation|documents|readme)`, `(?:docs?|documentation|readme) … (?:updated|up to date|outdated)`),
			documented: re(`(?:update|keep) … (?:docs?|documentation|readme)`),
		},
		{
			name: "update-changelog-with-changes", form: finding.Lesson, inFiles: true,
			title:      "You keep having to ask for a changelog entry",
			when:       "committing a change that users will notice",
			action:     "Add a changelog entry along with a change, without being asked.",
			topics:     []string{"changelog"},
			asks:       re(`(?:update|add|forgot|forget) … changelog`),
			documented: re(`(?:update|add|keep)\w* … changelog`, `changelog\S* … (?:must|should) be updated`),
		},
		{
			name: "bump-version-before-pushing", form: finding.Lesson, inFiles: true,
			title:      "You keep having to ask for a version bump",
			when:       "a change is ready to be pushed",
			action:     "When a change is ready to go out, check whether the version needs a bump, and offer it.",
			topics:     []string{"bump"},
			asks:       re(`bump … version`, `version bump`),
			documented: re(`bump\w* … version`, `version bump`),
		},
		{
			name: "wait-before-pushing", form: finding.Lesson,
			title:  "You keep telling the agent not to commit or push yet",
			when:   "a change is ready to be committed or pushed",
			action: "Commit and push only when asked to.",
			topics: []string{"commit", "push"},
			asks: regexp.MustCompile(`\b(?:don'?t|do not|never) (?:commit|push)(?: (?:or|and) \w+)?(?: it| anything)?(?:\W*$|,| yet| until| without| before| unless)|` +
				`\bwhy did you (?:commit|push)`),
			documented: re(`(?:don'?t|do not|never) (?:\w+ ){0,2}(?:commit|push) … (?:ask|approv|permi|request|explicit|told)\w*`),
		},
		{
			name: failingChecks, form: finding.Lesson,
			title:  "You keep coming back with failing checks",
			when:   "about to call a change done or push it",
			action: "Run the project's checks before calling a change done, so that nobody has to report the failure.",
			topics: []string{"fail", "broken"},
			asks: re(`(?:ci|pipeline|gh actions?|github actions?|checks|lint|validate|typecheck|build)\W+(?:\w+ ){0,3}(?:fails?|failed|failing|failures|broken)`,
				`(?:failing|failed|broken) (?:\w+ ){0,2}(?:ci|pipeline|checks|build)`),
			documented: re(`(?:run|pass)\w* … before (?:every |each |you )?(?:push|commit)\w*`),
		},
	}
})
