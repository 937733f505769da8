package detect

import (
	"slices"
	"strings"
	"unicode"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/shell"
)

const shortSkill = 800 // bytes

// coveredBy names the first guide that says something, or is "".
func (h *History) coveredBy(says func(Guide) bool) string {
	if i := slices.IndexFunc(h.Guides, says); i >= 0 {
		return h.Guides[i].Path
	}
	return ""
}

// coveredByMost names the first guide that mentions more than half of some
// things, each given by its spellings. A skill counts only if it is about one
// of the topics: otherwise the agent does not load it when it matters.
func (h *History) coveredByMost(things [][]string, topics ...string) string {
	return h.coveredBy(func(g Guide) bool {
		if g.isPermissions() || g.Skill != "" && !g.isAbout(topics) {
			return false
		}
		mentioned := 0
		for _, spellings := range things {
			if slices.ContainsFunc(spellings, g.mentions) {
				mentioned++
			}
		}
		return 2*mentioned > len(things)
	})
}

// isAbout looks for a topic in a skill's name. A short skill is about all that it says.
func (g Guide) isAbout(topics []string) bool {
	return len(g.Text) < shortSkill || lex.Contains(g.Skill, topics...)
}

func (g Guide) isPermissions() bool {
	return strings.HasSuffix(g.Path, ".json") || strings.HasSuffix(g.Path, ".rules")
}

func (g Guide) mentions(term string) bool { return mentions(g.Text, term) }

// mentions reports whether text holds term as a whole: "npm test" is in
// neither "pnpm test" nor "npm test:e2e".
func mentions(text, term string) bool {
	for term != "" {
		before, after, found := strings.Cut(text, term)
		if !found {
			break
		}
		if !continuesWord(before[max(len(before)-1, 0):]) && !continuesWord(strings.TrimPrefix(after, ":")) {
			return true
		}
		text = text[len(before)+1:]
	}
	return false
}

func continuesWord(text string) bool {
	return text != "" && (text[0] == '-' || text[0] == '_' || text[0] < 0x80 && (unicode.IsLetter(rune(text[0])) || unicode.IsDigit(rune(text[0]))))
}

// spellings are the ways in which instructions may write a step.
func spellings(step *shell.Step) []string {
	program, task, found := strings.Cut(step.Name, " ")
	if !found { // a tool's name alone, as in "we use pytest", does not say how to run it
		launcher := strings.Join(step.Launcher(), " ")
		if launcher != program {
			return []string{launcher}
		}
		return []string{"`" + launcher, "\n" + launcher}
	}
	task = strings.TrimPrefix(task, "run ")
	return []string{strings.Join(step.Words, " "), program + " " + task, program + " run " + task}
}
