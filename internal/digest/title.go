package digest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// message is what a commit's message says about the change that it lands.
type message struct {
	title  string // "" if only the merged commits can tell
	ref    string
	branch string // the branch merged
}

type messagePatterns struct {
	merges                                       []*regexp.Regexp
	squash, mergeRequest, trailer, prefix, emoji *regexp.Regexp
	dependency, release, upkeep, revert, reverts *regexp.Regexp
	translations                                 *regexp.Regexp
}

var patterns = sync.OnceValue(func() messagePatterns {
	re := regexp.MustCompile
	return messagePatterns{
		merges: []*regexp.Regexp{
			re(`^Merge pull request #(?P<ref>\d+) from (?:[^/\s]+/)?(?P<branch>\S+)`),            // GitHub
			re(`^Merge pull request #(?P<ref>\d+) in \S+ from (?P<branch>\S+)`),                  // Bitbucket Server
			re(`^Merge pull request '(?P<title>.+)' \(#(?P<ref>\d+)\) from (?P<branch>\S+)`),     // Gitea
			re(`^Merged in (?P<branch>\S+) \(pull request #(?P<ref>\d+)\)`),                      // Bitbucket Cloud
			re(`^(?:Merged PR |Pull request #|Merge (?:PR )?#)(?P<ref>\d+)(?:: (?P<title>.+))?`), // Azure, Bitbucket Server, bors
			re(`^(?:Auto|Rollup) merge of #(?P<ref>\d+) - (?:[^:\s]+:)?(?P<branch>[^,\s]+)`),     // homu
			re(`^Merge (?:remote-tracking branch '[^/']+/|(?:branch|branches|tag|commit) ')(?P<branch>[^']+)'`),
			re(`^Merge (?P<branch>\S+)(?: into \S+)?$`),
		},
		squash:       re(`\s*\(([#!]\d+)\)$`),
		mergeRequest: re(`(?m)^See merge request \S*(!\d+)`),
		trailer:      re(`^([#*] |Conflicts:|See merge request |[A-Z][A-Za-z]*(-[A-Za-z]+)+: |(?i:closes|fixes|resolves) \S*#\d+$)`),
		prefix:       re(`^(?i)(feat|feature|fix|bugfix|hotfix|perf|refactor|revert|docs?|tests?|chore|ci|build|style|deps)(?:\(([^)]*)\))?(!)?: *`),
		emoji:        re(`^(:[a-z_]+: *)+`),
		dependency: re(`^(?i)(\w+\(deps[^)]*\)!?:|deps:|(\w+(\([^)]*\))?: )?(bump \S+ from \S+ to |bump the .*group|update (dependency|module) ` +
			`|(bump|update|upgrade) (all |dev |npm |go )?(dependencies|deps|lock ?files?)$|lock file maintenance|\[pre-commit\.ci\] pre-commit autoupdate))`),
		release: re(`^(?i)(chore(\([^)]*\))?: )?(version packages.*|publish|(prepare |cut )?(for )?(release:? |bump (the )?version:? (to )?|bump to |version )*` +
			`(version )?([\w@/-]+[-@])?v?\d+\.\d+(\.\d+)?[\w.+-]*( release)?|bump version|release)$`),
		upkeep: re(`^(?i)(\[[^]]*\] *(docs?|tests?|chore|ci|build|style)(\([^)]*\))?:|wip\b|fixup!|squash!|(fix|fixed|correct):? (a |some )?(typos?|lint\w*|formatting|whitespace|links?|ci)\b|typos?\b|lint\b|(go)?fmt$|format(ting)?$` +
			`|(update|updated|updating|add|adding) (the )?(readme|changelog|docs|\.gitignore)\b|(readme|changelog)\b|(address|apply) (\w+ )?(review|feedback|comments|suggestions?))`),
		translations: re(`(?i)\b(new crowdin (updates|translations)|translated using weblate|translations? update from (hosted )?weblate)`),
		revert:       re(`^(?i:revert):? "(.+)"$|^(?i:revert): (.+)$`),
		reverts:      re(`This reverts commit ([0-9a-f]{7,64})|(?m)^Reverts \S*(#\d+)`),
	}
})

func readMessage(c *event.Event) message {
	m := message{title: c.Summary}
	if c.Summary == "Merge commit from fork" { // GitHub's subject for the fix of a security advisory
		m.title = cmp.Or(titleInBody(strings.TrimPrefix(c.Detail, "* ")), m.title)
	}
	for _, form := range patterns().merges {
		match := form.FindStringSubmatch(c.Summary)
		if match == nil || len(c.Items) < 2 && form.SubexpIndex("ref") < 0 {
			continue
		}
		group := func(name string) string {
			if i := form.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		m = message{title: cmp.Or(group("title"), titleInBody(c.Detail)), branch: group("branch")}
		if number := group("ref"); number != "" {
			m.ref = "#" + number
			m.title, _, _ = strings.Cut(strings.TrimPrefix(m.title, number+": "), " r=")
		}
		break
	}
	if match := patterns().mergeRequest.FindStringSubmatch(c.Detail); match != nil {
		m.ref = match[1]
	}
	if match := patterns().squash.FindStringSubmatch(m.title); match != nil {
		m.title, m.ref = strings.TrimSuffix(m.title, match[0]), cmp.Or(m.ref, match[1])
	}
	return m
}

func titleInBody(body string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(body), "\n")
	if line = strings.TrimSpace(line); patterns().trailer.MatchString(line) {
		return ""
	}
	return line
}

// sort is what kind of change a title announces, the weightiest last.
type sort int

const (
	automated sort = iota
	dependency
	upkeep
	release
	fix
	other
	feature
)

// readTitle returns a title as a person would write it in a list, and its sort.
func readTitle(raw string) (string, sort) {
	title := plain(patterns().emoji.ReplaceAllString(raw, ""))
	kind, scope, rest := "", "", title
	if match := patterns().prefix.FindStringSubmatch(title); match != nil && len(match[0]) < len(title) {
		kind, scope, rest = strings.ToLower(match[1]), match[2], title[len(match[0]):]
	}
	s := sortOf(raw, title, kind)
	if s > release && slices.Contains([]string{"lint", "ci", "test", "tests", "docs", "readme"}, scope) {
		s = upkeep
	}
	switch {
	case kind == "" || s == upkeep && kind != "chore" || kind == "revert":
	case s == fix && !strings.HasPrefix(strings.ToLower(rest), "fix"):
		title = "Fix" + scoped(scope) + ": " + rest
	case scope != "" && s != release:
		title = scope + ": " + rest
	default:
		title = rest
	}
	if s == release && !strings.Contains(strings.Trim(title, " "), " ") && strings.ContainsFunc(title, unicode.IsDigit) {
		title = "Release " + title
	}
	return markdown.Clip(capitalised(strings.TrimSuffix(title, ".")), maxTitle), s
}

const maxTitle = 120

func scoped(scope string) string {
	if scope == "" {
		return ""
	}
	return " in " + scope
}

func sortOf(raw, title, kind string) sort {
	first, _, _ := strings.Cut(strings.ToLower(title), " ")
	switch {
	case patterns().dependency.MatchString(title):
		return dependency
	case patterns().release.MatchString(title):
		return release
	case patterns().upkeep.MatchString(title) || strings.ContainsAny(raw, "📝👷✅🎨✏🔧💚"):
		return upkeep
	}
	switch kind {
	case "feat", "feature":
		return feature
	case "fix", "bugfix", "hotfix":
		return fix
	case "chore", "ci", "build", "style", "doc", "docs", "test", "tests":
		return upkeep
	}
	switch {
	case first == "fix" || first == "fixes" || first == "fixed" || strings.Contains(raw, "🐛"):
		return fix
	case strings.Contains(raw, "✨"):
		return feature
	default:
		return other
	}
}

// capitalised leaves a first word alone that may be a name in code: "ignore: ...", "iOS", "go.mod".
func capitalised(title string) string {
	first, _, _ := strings.Cut(title, " ")
	if first == "" || strings.ContainsFunc(first, func(r rune) bool { return !unicode.IsLower(r) }) {
		return title
	}
	return markdown.Capital(title)
}
