package detect

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/synapse/signature"
)

const (
	maxLoops     = 3
	maxVariants  = 5
	maxCommand   = 120 // bytes; a longer one is the work of its day
	variantShare = 20  // a variant is run in at least one in so many of the loop's sessions
)

// checkLoops finds the commands with which a change is formatted, linted, built
// and tested. All orders and spellings of them are one loop; a part of the
// project that is checked on its own, with other commands, has another.
func checkLoops(h *History) []finding.Finding {
	all := usages(h.commands, func(s *shell.Step) bool {
		return s.Role.IsCheck() && s.Risk != shell.Harmful && !slices.ContainsFunc(s.Words, isScriptVariable)
	})
	if !runsOf(all).isHabit(h.commands) {
		return nil
	}
	rest := slices.DeleteFunc(slices.Clone(all), func(u *usage) bool {
		return slices.ContainsFunc(all, func(other *usage) bool {
			return strayed(u, other) ||
				other.role == u.role && other.dir == u.dir && len(u.runs) < 8*len(other.runs) && sameJob(u, other) && replaced(u.runs, other.runs)
		})
	})
	// A command that is only ever run on single files is a variant, however common.
	slices.SortStableFunc(rest, func(a, b *usage) int { return b.standing() - a.standing() })
	var loops [][]*usage
	for _, seed := range slices.Clone(rest) {
		if !slices.Contains(rest, seed) || len(loops) == maxLoops {
			continue
		}
		members := companions(seed, rest)
		if len(loops) == 0 || (len(members) > 1 || seed.isSuite()) && standsApart(members, loops) {
			loops = append(loops, members)
			rest = slices.DeleteFunc(rest, func(u *usage) bool { return slices.Contains(members, u) })
		}
	}
	var found []finding.Finding
	for i, members := range loops {
		others := slices.DeleteFunc(slices.Clone(rest), func(u *usage) bool {
			home := slices.IndexFunc(loops, func(loop []*usage) bool { return akin(u, loop) })
			if home < 0 {
				home = slices.IndexFunc(loops, func(loop []*usage) bool { return loop[0].language() == u.language() })
			}
			return i != max(home, 0)
		})
		found = append(found, h.describeLoop(members, others, i == 0, len(loops) > 1)...)
	}
	return found
}

// isScriptVariable reports whether a word means something only in the script that set it.
func isScriptVariable(word string) bool {
	word = strings.TrimPrefix(word, `"`)
	return strings.HasPrefix(word, "$") && !strings.HasPrefix(word, "$(") && !strings.HasPrefix(word, "$HOME")
}

// strayed reports whether u is a command of the root that was now and then run
// where the last cd had left the shell.
func strayed(u, other *usage) bool {
	return u.name == other.name && u.dir != "" && other.dir == "" && 4*u.runs.sessions() <= other.runs.sessions()
}

// isSuite reports whether a command runs all the tests of its folder.
func (u *usage) isSuite() bool { return u.role == shell.Test && u.dir != "" && u.standing() > 0 }

// sameJob tells a new tool for the same checks from a new suite beside the old.
func sameJob(old, newcomer *usage) bool {
	return !strings.HasPrefix(newcomer.name, old.name) || len(newcomer.runs) > len(old.runs)
}

// companions returns seed and, for each other role, the command that is most
// often run in the same turns.
func companions(seed *usage, candidates []*usage) []*usage {
	members := []*usage{seed}
	turns := seed.runs.turns()
	for _, u := range candidates {
		if slices.ContainsFunc(members, func(m *usage) bool {
			return m.role == u.role && (m.dir == u.dir || m.name == u.name && (m.dir == "" || u.dir == "") || u.standing() == 0)
		}) {
			continue
		}
		together, share := u.runs.where(func(a *act) bool { return turns[a.turn] }), 3
		if akin(u, members[:1]) { // another task of the same runner belongs, even if run in other turns
			together, share = u.runs, 4
		}
		if together.recurs() && share*together.sessions() >= seed.runs.sessions() {
			members = append(members, u)
		}
	}
	return members
}

// standing is the number of sessions that ran the command whole.
func (u *usage) standing() int {
	if usual := u.usual(); !usual.narrow() {
		return usual.runs.sessions()
	}
	return 0
}

func (u *usage) program() string {
	program, _, _ := strings.Cut(u.name, " ")
	return program
}

func akin(u *usage, loop []*usage) bool {
	return slices.ContainsFunc(loop, func(m *usage) bool { return m.dir == u.dir && m.program() == u.program() })
}

// standsApart reports whether members check another folder or language than
// any known loop, and mostly in other turns.
func standsApart(members []*usage, loops [][]*usage) bool {
	seed, runs := members[0], runsOf(members)
	return !slices.ContainsFunc(loops, func(loop []*usage) bool {
		turns := runsOf(loop).turns()
		sameGround := slices.ContainsFunc(loop, func(m *usage) bool {
			if m.dir != seed.dir {
				return m.name == seed.name && (m.dir == "" || seed.dir == "")
			}
			return m.language() == seed.language() || m.language() == "" || seed.language() == ""
		})
		return sameGround || 2*len(runs.where(func(a *act) bool { return turns[a.turn] })) > len(runs)
	})
}

// language names the ecosystem of a command. It is "" for a tool such as make,
// which may run anything.
func (u *usage) language() string {
	launcher := " " + strings.TrimRight(path.Base(u.call[u.runs[0]].Words[0]), "0123456789.") + " "
	for _, tools := range []string{
		"javascript: npm pnpm yarn bun npx bunx node deno ", "python: python uv uvx poetry pdm hatch pytest ruff mypy tox ",
		"rust: cargo ", "go: go gofmt golangci-lint ", "jvm: gradle gradlew mvn mvnw sbt ", "ruby: bundle rails rspec rake ",
		"swift: swift xcodebuild ", "dotnet: dotnet ", "elixir: mix ", "php: php composer phpunit ", "dart: dart flutter ",
	} {
		if strings.Contains(tools, launcher) {
			return tools[:strings.IndexByte(tools, ':')]
		}
	}
	return ""
}

func runsOf(members []*usage) group {
	var runs []group
	for _, u := range members {
		runs = append(runs, u.runs)
	}
	return union(runs...)
}

// inOrder sorts members by custom, unless the history nearly always has two of
// them the other way round.
func inOrder(members []*usage) {
	slices.SortStableFunc(members, func(a, b *usage) int {
		return cmp.Or(slices.Index(shell.Checks, a.role)-slices.Index(shell.Checks, b.role), cmp.Compare(a.dir, b.dir))
	})
	for i := 1; i < len(members); i++ {
		for j := i; j > 0 && nearlyAlwaysBefore(members[j], members[j-1]); j-- {
			members[j-1], members[j] = members[j], members[j-1]
		}
	}
}

// nearlyAlwaysBefore compares the last runs of a and b in each turn that has both.
func nearlyAlwaysBefore(a, b *usage) bool {
	last := func(u *usage) map[int]*act {
		byTurn := map[int]*act{}
		for _, run := range u.runs {
			byTurn[run.turn] = run
		}
		return byTurn
	}
	position := func(u *usage, run *act) int {
		return slices.IndexFunc(run.steps, func(s shell.Step) bool { return s.Name == u.name && s.Dir == u.dir })
	}
	before, both := 0, 0
	lastOfB := last(b)
	for turn, x := range last(a) {
		if y := lastOfB[turn]; y != nil {
			if both++; x.time.Before(y.time) || x == y && position(a, x) < position(b, y) {
				before++
			}
		}
	}
	return both > 0 && 5*before >= 4*both
}

func (h *History) describeLoop(members, others []*usage, main, several bool) []finding.Finding {
	seed := members[0]
	inOrder(members)
	f := finding.Finding{Key: "workflow:checks", Kind: finding.Workflow, Form: finding.Skill}
	var roles, commands []string
	var mentions [][]string
	for _, u := range members {
		usual := u.usual()
		step := usual.render()
		step.Times, step.Failed = len(u.runs), len(u.runs.where((*act).failed))
		f.Steps = append(f.Steps, step)
		mentions = append(mentions, spellings(u.call[usual.runs[0]].Step))
		if !slices.Contains(roles, string(u.role)) {
			roles = append(roles, string(u.role))
		}
		if u.role == shell.Test {
			f.Domain = "testing"
		}
	}
	f.Variants = h.variants(members, others, f.Steps)
	separateVariables(f.Steps)
	for _, step := range f.Steps {
		commands = append(commands, markdown.Code(step.Line()))
	}
	runs := runsOf(members)
	f.Failures = runs.where((*act).failed).evidence()
	f.Pitfalls = h.pitfallsOf(runsOf(slices.Concat(members, others)))
	f.CoveredBy = h.coveredByMost(mentions, append(roles, "verif", "valid", "check", "quality", "commit")...)

	subject := "changes"
	part := cmp.Or(seed.dir, seed.language(), seed.program())
	if !main {
		f.Key += ":" + part
	}
	partial := !main || several && seed.dir != "" && !slices.ContainsFunc(members, func(u *usage) bool { return u.dir != seed.dir })
	if partial {
		subject = part + " changes"
	}
	f.Name = strings.Join(roles, "-") + "-" + subject
	f.Title = markdown.Capital(list(roles)) + " " + subject
	f.When = "code has changed and the work is about to be called done or committed"
	if partial {
		f.When += ", for " + subject
	}
	f.Action = "Before calling a change done, run " + strings.Join(commands, ", then ") + "."
	f.Why = fmt.Sprintf("The agent checks its work this way in %d of %s.", runs.sessions(), markdown.Count(h.acts.sessions(), "session"))
	if len(f.Steps)+len(f.Variants) == 1 {
		f.Form = finding.Lesson // one plain command needs no skill
	}
	return h.mined(f, runs, perSitting)
}

// separateVariables gives each step variables of its own: the package that is
// compiled need not be the one that holds the tests.
func separateVariables(steps []finding.Step) {
	uses := map[string]int{}
	for _, step := range steps {
		for _, v := range step.Variables {
			uses[v.Name]++
		}
	}
	for i := range steps {
		step := &steps[i]
		for j, v := range step.Variables {
			if uses[v.Name] > 1 {
				name := markdown.Slug(strings.TrimSpace(step.Dir + " " + string(step.Role) + " " + v.Name))
				step.Command, step.Variables[j].Name = strings.ReplaceAll(step.Command, "<"+v.Name+">", "<"+name+">"), name
			}
		}
	}
}

// variants are the recurring other forms of a loop's commands, and the checks
// that are run beside it.
func (h *History) variants(members, others []*usage, steps []finding.Step) []finding.Step {
	var forms []form
	least := runsOf(members).sessions() / variantShare
	for _, u := range slices.Concat(members, others) {
		usual := u.usual().launcher() // another may lack the project's environment
		own := slices.DeleteFunc(u.forms(), func(f form) bool {
			return !f.runs.recurs() || f.runs.sessions() < least || h.misfires(f) || slices.Contains(members, u) && (!f.narrow() || f.launcher() != usual)
		})
		forms = append(forms, head(own, 4)...)
	}
	slices.SortStableFunc(forms, func(a, b form) int { // tests differ in what they cover; other checks are mostly stand-ins
		return cmp.Or(compareBool(b.role == shell.Test, a.role == shell.Test), b.runs.sessions()-a.runs.sessions())
	})
	var found []finding.Step
	taken := map[*usage]int{}
	for _, f := range head(forms, 3*maxVariants) {
		step := f.render()
		standIn := slices.ContainsFunc(members, func(m *usage) bool {
			return m.role == f.role && m.dir == f.dir && (m == f.usage || m.program() != f.program() && !catchesMore(f.usage, m))
		}) && (f.role != shell.Test || !f.narrow() && len(step.Variables) > 0)
		listed := slices.ContainsFunc(slices.Concat(steps, found), func(s finding.Step) bool { return s.Line() == step.Line() })
		if !standIn && !listed && taken[f.usage] < 2 && len(step.Command) <= maxCommand {
			taken[f.usage]++
			found = append(found, step)
		}
	}
	return head(found, maxVariants)
}

// misfires reports whether a form often meets a failure that another spelling cures.
func (h *History) misfires(f form) bool {
	return slices.ContainsFunc(h.troubles, func(t *trouble) bool {
		met := t.calls.where(func(a *act) bool { return f.call[a] != nil && f.call[a].shape == f.call[f.runs[0]].shape })
		return (t.Cause == signature.WrongUsage || t.Cause == signature.MissingModule) && len(t.fixed) > 0 && 4*met.sessions() >= f.runs.sessions()
	})
}

// catchesMore reports whether another linter keeps finding faults, in more
// sessions than the loop's own.
func catchesMore(other, member *usage) bool {
	caught := other.runs.where((*act).failed)
	return other.role == shell.Lint && caught.recurs() && caught.sessions() > member.runs.where((*act).failed).sessions()
}

func compareBool(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}
