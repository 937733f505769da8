package detect

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const (
	maxPhrases      = 4
	maxClauses      = 4000 // the newest distinct ones are compared
	maxNeighbours   = 200  // clauses looked at for each word
	maxPhraseLength = 100
	maxClauseWords  = 9
	shortPrompt     = 300 // bytes
)

// neededSessions is how many sessions a phrase needs. The longer the history
// and the fewer a plain request's telling words, the likelier that it returns by chance.
func neededSessions(instruction bool, words, sessions int) int {
	if instruction {
		return min(sessions/15, 4)
	}
	return max(14-3*words, min(sessions/4, 4), min(sessions/20, 6))
}

// clause is the telling words of a sentence, and all prompts that have just those.
type clause struct {
	text      string
	words     []word
	stems     []string // sorted
	directive bool     // it holds a cue
	typed     bool     // it has stood where a person writes, not only buried
	prompts   group
}

// phrases finds what the person keeps saying, on any subject and in any
// language: sentences that share most of their telling words.
func phrases(h *History) []finding.Finding {
	clauses := clausesOf(h.prompts)
	index := map[string][]int{}
	for i, c := range clauses {
		for _, s := range c.stems {
			if len(index[s]) < maxNeighbours {
				index[s] = append(index[s], i)
			}
		}
	}
	type cluster struct {
		members  []*clause // the centre first
		sessions int
	}
	var clusters []cluster
	for _, centre := range clauses {
		members := alike(centre, clauses, index)
		// People vary their words. What comes back verbatim, always deep in a long prompt, was pasted.
		if prompts := promptsOf(members); prompts.recurs() && (centre.typed || 2*len(centre.prompts) <= len(prompts)) {
			clusters = append(clusters, cluster{members, prompts.sessions()})
		}
	}
	slices.SortStableFunc(clusters, func(a, b cluster) int {
		return cmp.Or(compareBool(b.members[0].directive, a.members[0].directive), b.sessions-a.sessions, len(a.members[0].text)-len(b.members[0].text))
	})
	var found []finding.Finding
	var subjects [][]string
	told := map[*act]bool{}
	for _, c := range clusters {
		prompts := promptsOf(c.members)
		if len(found) == maxPhrases || 2*len(prompts.where(func(a *act) bool { return told[a] })) >= len(prompts) {
			continue
		}
		for _, f := range h.describePhrase(c.members, prompts) {
			stems := c.members[0].stems
			if slices.ContainsFunc(found, func(other finding.Finding) bool { return other.Key == f.Key }) ||
				slices.ContainsFunc(subjects, func(other []string) bool { return len(stems)-len(without(stems, other)) >= 2 }) {
				continue // the same request in other words
			}
			subjects = append(subjects, stems)
			for _, a := range prompts {
				told[a] = true
			}
			found = append(found, f)
		}
	}
	return found
}

func clausesOf(prompts group) []*clause {
	var clauses []*clause
	known := map[string]*clause{}
	for _, a := range slices.Backward(prompts) {
		// Of a prompt that is long, has a theme or is a command already, only instructions are read.
		whole := len(a.text) <= shortPrompt && !strings.HasPrefix(a.text, "/") && !slices.ContainsFunc(a.sentences, hasTheme)
		for _, s := range a.sentences {
			if hasTheme(s) || !whole && !mayInstruct(s) || !s.isProse() {
				continue
			}
			c := clauseOf(s)
			if len(c.stems) < 2 || !c.directive && (!whole || smallTalk().MatchString(s.lower)) {
				continue
			}
			key := strconv.FormatBool(c.directive) + strings.Join(c.stems, " ")
			if known[key] == nil && len(clauses) < maxClauses {
				known[key] = c
				clauses = append(clauses, c)
			}
			if first := known[key]; first != nil {
				first.prompts.add(a)
				first.typed = first.typed || !s.buried
				first.text, first.words = c.text, c.words // the oldest wording stays put as prompts are added
			}
		}
	}
	return clauses
}

// smallTalk matches what no saved command could stand for: it makes sense only in
// its conversation, or names such a command already.
var smallTalk = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:what|why|which|who|are you|(?:should|shall|can|do) i|already)\b|\b(?:again|them|those|do that)\b|(?:^| )/[a-z]`)
})

// openers match the words that only tie a sentence to the one before.
var openers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(?:(?:also|and|but|so|now|ok|okay|yeah|yes|please) )+`)
})

func isCopula(w word) bool { return slices.Contains([]string{"is", "are", "was", "were"}, w.stem) }

// opensClause reports whether the word at i has no subject, or the speakers for one.
func opensClause(text string, all []word, i int) bool {
	return i == 0 || fillers()[all[i-1].stem] || strings.TrimSpace(text[all[i-1].end:all[i].start]) != ""
}

// mayInstruct spares the splitting of most sentences of a long prompt.
func mayInstruct(s sentence) bool {
	return utf8.RuneCountInString(s.lower) != len(s.lower) || strings.Contains(s.lower, "sure") ||
		slices.ContainsFunc(strings.Fields(s.lower), func(w string) bool { return cues()[strings.ReplaceAll(strings.Trim(w, ",.:!*"), "'", "")] })
}

// clauseOf keeps the words of a sentence or, of a long one, those around its cue.
func clauseOf(s sentence) *clause {
	c := &clause{text: s.text}
	cue := -1
	all := wordsOf(s.text)
	for i, w := range all {
		isCue := cues()[w.stem] || w.stem == "sure" && i > 0 && all[i-1].stem == "make" && (i < 2 || all[i-2].stem != "to" || i > 2 && all[i-3].stem == "need") // else it gives a purpose
		switch w.stem {
		case "not", "no": // a report, as in "is not working", unless it contrasts or commands
			isCue = i > 0 && (strings.HasSuffix(s.text[:w.start], ", ") && !slices.ContainsFunc(all[:i], isCopula) ||
				all[i-1].stem == "should" || all[i-1].stem == "must" || all[i-1].stem == "do" && opensClause(s.text, all, i-1)) ||
				slices.ContainsFunc(all[max(i-4, 0):i], func(w word) bool { return w.stem == "use" }) ||
				i+1 < len(all) && (all[i+1].stem == "need" || all[i+1].stem == "reason")
		case "dont": // "I don't see it" and "the tests don't run" report
			isCue = opensClause(s.text, all, i) && (i+1 == len(all) || !slices.Contains([]string{"see", "know", "think", "understand", "get", "have", "care"}, all[i+1].stem))
		case "ensure": // after "and" it is one more step of today's job
			isCue = i == 0 || all[i-1].stem != "and"
		case "never", "always": // "it is always slow" reports too
			isCue = i == 0 || !slices.Contains([]string{"is", "was", "are", "were", "it", "its", "has"}, all[i-1].stem)
		case "instead", "rather":
			isCue = (i+1 == len(all) || all[i+1].stem == "of" || all[i+1].stem == "than") &&
				(!slices.Contains([]string{"the", "this", "that", "it"}, all[0].stem) || strings.Contains(s.lower, "should")) // "it uses a instead of b" reports
		}
		if isCue && i > 0 && slices.Contains([]string{"make", "do", "should", "must"}, all[i-1].stem) {
			w.start = all[i-1].start
		}
		switch {
		case isCue && !strings.HasSuffix(s.text, "?"):
			if c.words = append(c.words, word{"", w.start, w.end}); cue < 0 {
				cue = len(c.words) - 1
			}
		case w.end < len(s.text) && s.text[w.end] == '/', w.start > 0 && s.text[w.start-1] == '.' && i > 0 && all[i-1].end == w.start-1:
			// A path counts as one word: its file's name.
		case !fillers()[w.stem] && len(w.stem) > 1 && (w.stem[0] < '0' || w.stem[0] > '9'):
			c.words = append(c.words, word{stem(w.stem), w.start, w.end})
		}
	}
	if c.directive = cue >= 0 || strings.Contains(s.text, "ないで") || strings.Contains(s.text, "必ず"); !c.directive {
		c.words = slices.DeleteFunc(c.words, func(w word) bool { return chores()[w.stem] })
	}
	if len(c.words) > maxClauseWords {
		if !c.directive && utf8.RuneCountInString(s.text) == len(s.text) {
			return &clause{}
		}
		c.words = head(c.words[max(cue-2, 0):], maxClauseWords-2)
	}
	for _, w := range c.words {
		if w.stem != "" {
			c.stems = append(c.stems, w.stem)
		}
	}
	slices.Sort(c.stems)
	c.stems = slices.Compact(c.stems)
	return c
}

// alike returns centre and the clauses that say the same. An instruction may be
// worded more freely than a plain request.
func alike(centre *clause, clauses []*clause, index map[string][]int) []*clause {
	shared := map[int]int{}
	for _, s := range centre.stems {
		for _, i := range index[s] {
			shared[i]++
		}
	}
	var similar []int
	for i, n := range shared {
		other := clauses[i]
		dice := 2 * float64(n) / float64(len(centre.stems)+len(other.stems))
		instructions := centre.directive && other.directive
		if other != centre && n >= 2 && (dice == 1 || instructions && dice >= 0.5 || n >= 3 && dice >= 0.65) {
			similar = append(similar, i)
		}
	}
	slices.Sort(similar)
	members := []*clause{centre}
	for _, i := range similar {
		members = append(members, clauses[i])
	}
	return members
}

func promptsOf(members []*clause) group {
	var all []group
	for _, c := range members {
		all = append(all, c.prompts)
	}
	return union(all...)
}

func (h *History) describePhrase(members []*clause, prompts group) []finding.Finding {
	weight, directives, total := map[string]int{}, 0, 0
	for _, c := range members {
		for _, s := range c.stems {
			weight[s] += len(c.prompts)
		}
		if total += len(c.prompts); c.directive {
			directives += len(c.prompts)
		}
	}
	maps.DeleteFunc(weight, func(_ string, n int) bool { return 2*n <= total })
	core := slices.SortedFunc(maps.Keys(weight), func(a, b string) int { return cmp.Or(weight[b]-weight[a], cmp.Compare(a, b)) })
	centre := members[0]
	instruction := centre.directive && (2*directives >= total || directives >= minSessions && 3*directives >= total)
	phrase := ""
	for _, c := range slices.SortedStableFunc(slices.Values(members), func(a, b *clause) int { return a.beyond(core) - b.beyond(core) }) {
		if phrase == "" && (c.directive || !instruction) && !slices.ContainsFunc(head(core, 2), func(s string) bool { return !slices.Contains(c.stems, s) }) {
			phrase = c.quote(core, instruction)
		}
	}
	if len(core) < 2 || phrase == "" || prompts.sessions() < neededSessions(instruction, len(core), h.prompts.sessions()) {
		return nil
	}
	f := finding.Finding{
		Key: "request:" + strings.Join(slices.Sorted(slices.Values(head(core, 2))), "+"), Kind: finding.Request,
		Name: nameFrom(strings.Fields(phrase)), Examples: []string{phrase},
	}
	if instruction {
		f.Form, f.Title = finding.Lesson, "You keep saying “"+phrase+"”"
		f.Action = "Follow this without being told: " + phrase + "."
		f.Why = "An instruction that has to be repeated belongs in the agent's instructions."
	} else {
		f.Form, f.Title = finding.Recommendation, "You keep asking “"+phrase+"”"
		f.Action = "Save the request as a command or skill that says what you expect of it."
		f.Steps = h.answers(prompts, 2, func(s *shell.Step) bool { return s.Role.IsCheck() || distinctive(s) })
		f.Why = "It is typed out again in " + markdown.Count(prompts.sessions(), "session") + "."
	}
	f.CoveredBy = h.coveredBy(func(g Guide) bool { return (g.Skill == "") == instruction && g.hasLineWith(core) })
	return h.mined(f, prompts, perSitting)
}

// beyond counts the words in which the clause differs from what recurs.
func (c *clause) beyond(core []string) int {
	return len(without(c.stems, core)) + len(without(core, c.stems))
}

// quote returns the clause's own part of its sentence: from the punctuation
// before its first recurring word or cue to that after its last. It is "" if
// that is no longer a short phrase.
func (c *clause) quote(core []string, withCues bool) string {
	start, end := len(c.text), 0
	for _, w := range c.words {
		if w.stem == "" && withCues || slices.Contains(core, w.stem) {
			start, end = min(start, w.start), max(end, w.end)
		}
	}
	if start >= end {
		return ""
	}
	from, to := strings.LastIndexAny(c.text[:start], ",:;(")+1, len(c.text)
	if i := strings.IndexAny(strings.ReplaceAll(c.text[end:], " - ", " , "), ",:;("); i >= 0 {
		to = end + i
	}
	for _, phrase := range []string{c.text[from:to], c.text[start:to]} {
		if !strings.Contains(phrase, "(") {
			phrase, _, _ = strings.Cut(phrase, ")")
		}
		if phrase = openers().ReplaceAllString(strings.Trim(markdown.OneLine(phrase), " -*.!?。"), ""); utf8.RuneCountInString(phrase) <= maxPhraseLength {
			return phrase
		}
	}
	return ""
}

func (g Guide) hasLineWith(stems []string) bool {
	for line := range strings.Lines(strings.ToLower(g.Text)) {
		if !slices.ContainsFunc(stems, func(s string) bool { return !strings.Contains(line, s) }) {
			words := wordsOf(line)
			if !slices.ContainsFunc(stems, func(s string) bool {
				return !slices.ContainsFunc(words, func(w word) bool { return stem(w.stem) == s })
			}) {
				return !g.isPermissions()
			}
		}
	}
	return false
}
