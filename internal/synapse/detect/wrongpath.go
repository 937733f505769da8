package detect

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const maxWrongPaths = 6

// wrongPaths finds the paths that the agent keeps guessing, and the right ones.
// They make one lesson.
func wrongPaths(h *History) []finding.Finding {
	misses := missedPaths(h.acts)
	if len(misses) == 0 {
		return nil
	}
	known := h.knownPaths(misses)
	byPlace, guesses := groups[string]{}, map[string][]string{}
	for _, guess := range slices.Sorted(maps.Keys(misses)) {
		if place := known.placeOf(guess, misses); place != "" {
			guesses[place] = append(guesses[place], guess)
			for _, a := range *misses[guess] {
				byPlace.add(place, a)
			}
		}
	}
	for _, g := range byPlace {
		*g = union(*g) // back in order of time
	}
	f := finding.Finding{
		Key: "wrong-path", Kind: finding.WrongPath, Form: finding.Lesson, Name: "where-files-are",
		Title: "The agent keeps looking for paths that do not exist",
		When:  "looking for a file", Why: "Each wrong guess costs a failed call and a search.",
	}
	var all []group
	var facts []string
	var mentions [][]string
	for _, place := range head(byPlace.recurring(), 4*maxWrongPaths) {
		problem, remedy, right := known.correct(place, guesses[place])
		if remedy == "" || len(all) == maxWrongPaths {
			continue
		}
		f.Pitfalls = append(f.Pitfalls, byPlace[place].pitfall(problem, remedy))
		f.Paths = append(f.Paths, right...)
		facts = append(facts, "There is no "+problem+". "+remedy)
		mentions = append(mentions, []string{place})
		all = append(all, *byPlace[place])
	}
	if len(all) == 0 {
		return nil
	}
	f.Action, f.Failures = strings.Join(facts, " "), union(all...).evidence()
	f.CoveredBy = h.coveredBy(func(g Guide) bool { // naming only the wrong path may be what misleads the agent
		return g.Skill == "" && !slices.ContainsFunc(slices.Concat(slices.Concat(mentions...), f.Paths), func(p string) bool {
			return !g.mentions(strings.TrimSuffix(p, "/"+helperFiles))
		})
	})
	return h.mined(f, union(all...), perEpisode)
}

// missedPaths collects what the agent did not find in the project.
func missedPaths(acts group) groups[string] {
	misses := groups[string]{}
	for _, a := range acts {
		if a.kind == event.Miss && !outside(a.text) && !strings.ContainsAny(a.text, "*?") {
			misses.add(path.Clean(a.text), a)
		}
	}
	return misses
}

// lookedAt maps the operands of a call's ls and cat commands to paths from the root.
func lookedAt(a *act) map[string]string {
	var names map[string]string
	for _, step := range a.steps {
		if step.Role != shell.Look || !slices.Contains([]string{"ls", "cat", "head", "tail", "wc", "sed", "nl"}, step.Program) {
			continue
		}
		for _, arg := range step.Args {
			name := path.Join(step.Dir, arg)
			if strings.ContainsAny(arg, "./") && !strings.ContainsAny(arg, "*? ") && arg[0] != '-' && !outside(arg) && !outside(name) {
				if names == nil {
					names = map[string]string{}
				}
				names[arg] = name
			}
		}
	}
	return names
}

// tree is the paths known to exist; true marks a folder.
type tree map[string]bool

func (t tree) has(name string) bool {
	_, exists := t[name]
	return exists
}

// knownPaths joins the project's files with those that the trace shows.
func (h *History) knownPaths(misses groups[string]) tree {
	known := tree{".": true}
	add := func(name string) {
		for isDir := false; !known[name] && !outside(name); name, isDir = path.Dir(name), true {
			known[name] = isDir
		}
	}
	for _, file := range h.Files {
		add(file)
	}
	for _, a := range h.acts {
		if a.kind == event.Edit && !a.failed() {
			add(path.Clean(a.text))
		}
		if a.passed() && len(a.steps) == 1 {
			for _, name := range lookedAt(a) {
				if misses[name] == nil && misses[path.Dir(name)] == nil {
					add(name)
				}
			}
		}
	}
	return known
}

// helperFiles stands for any name under which shared helpers are sought.
const helperFiles = "<helpers>"

func isHelperFile(name string) bool {
	return lex.Contains(strings.ToLower(lex.FileStem(name)), "helper", "util", "common", "shared", "support", "fixture", "conftest", "harness", "env")
}

// placeOf says which mistake a guess belongs to: a folder that is not there, a
// folder's helpers under any name, or the path itself. It is "" if the path has
// come to exist, or lies where files come and go.
func (t tree) placeOf(guess string, misses groups[string]) string {
	top, below, _ := strings.Cut(guess+"/", "/")
	if t.has(guess) || strings.Contains("/"+below, "/"+top+"/") { // the second: a path from the root, tried after a cd
		return ""
	}
	place := guess
	for dir := path.Dir(guess); !t.has(dir); dir = path.Dir(dir) {
		if project.Skipped(path.Base(dir)) {
			return ""
		}
		if misses[dir] != nil || path.Dir(dir) != "." && t[path.Dir(dir)] {
			place = dir
		}
	}
	if place == guess && isHelperFile(guess) && path.Dir(guess) != "." && !misses[guess].recurs() {
		return path.Join(path.Dir(guess), helperFiles)
	}
	return place
}

// correct words a mistake and what is right instead. Without a right one there
// is no remedy: the agent may only have checked for an optional file.
func (t tree) correct(place string, guesses []string) (problem, remedy string, right []string) {
	dir, name := path.Split(place)
	if name == helperFiles {
		right = t.matching(func(p string) bool { return path.Dir(p) == path.Clean(dir) && !t[p] && isHelperFile(p) })
		if len(right) > 1 && strings.HasPrefix(right[1], strings.TrimSuffix(right[0], path.Ext(right[0]))) {
			right = slices.Delete(right, 1, 2) // the helpers' own test
		}
		var names []string
		for _, guess := range head(guesses, 3) {
			names = append(names, markdown.Code(path.Base(guess)))
		}
		if len(right) > 0 {
			remedy = "Its helpers are in " + list(markdown.Codes(head(right, 2))) + "."
		}
		return strings.Join(names, " or ") + " in " + markdown.Code(dir), remedy, head(right, 2)
	}
	if home := t.homeOf(place, guesses); home != "" {
		return markdown.Code(place + "/"), "Those files are in " + markdown.Code(home+"/") + ".", []string{home}
	}
	stem := func(p string) string {
		return strings.TrimSuffix(strings.ToLower(strings.TrimSuffix(p, path.Ext(p))), "s")
	}
	for _, similar := range []func(string) bool{
		func(p string) bool { return stem(p) == stem(place) && stem(path.Base(p)) != "" }, // another extension, case or number
		func(p string) bool {
			return path.Base(p) == name && (t[p] && nested(p, place) || !t[p] && related(p, place))
		},
	} {
		if right = t.matching(similar); len(right) > 0 && len(right) <= 2 {
			return markdown.Code(place), "Use " + strings.Join(markdown.Codes(right), " or ") + ".", right
		}
	}
	return "", "", nil
}

// homeOf returns where the files that were sought in a missing folder really lie.
func (t tree) homeOf(place string, guesses []string) string {
	homes := map[string]int{}
	for _, guess := range guesses {
		for _, p := range t.matching(func(p string) bool { return guess != place && path.Base(p) == path.Base(guess) && related(p, guess) }) {
			homes[path.Dir(p)]++
		}
	}
	if len(homes) == 0 {
		return ""
	}
	home := slices.MaxFunc(slices.Sorted(maps.Keys(homes)), func(a, b string) int { return homes[a] - homes[b] })
	if homes[home] < 2 && home != path.Dir(place) {
		return "" // one name is chance
	}
	return home
}

// related reports whether a guess missed a path by one folder, or by folders left out.
func related(right, guess string) bool {
	x, y := strings.Split(right, "/"), strings.Split(guess, "/")
	return x[0] == y[0] && len(without(y, x)) == 1 || nested(right, guess)
}

// nested reports whether one path is the other with folders left out.
func nested(a, b string) bool {
	x, y := strings.Split(a, "/"), strings.Split(b, "/")
	return len(without(x, y)) == 0 || len(without(y, x)) == 0
}

func (t tree) matching(match func(string) bool) []string {
	var found []string
	for p := range t {
		if match(p) {
			found = append(found, p)
		}
	}
	slices.Sort(found)
	return found
}
