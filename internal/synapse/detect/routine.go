package detect

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

const (
	maxRoutines     = 3
	maxRoutineSteps = 6
)

// routines finds sequences other than the check loop, such as a release or a
// schema change: commands of which one seldom runs without the next.
func routines(h *History) []finding.Finding {
	all := usages(h.commands, func(s *shell.Step) bool { return s.Role.IsCheck() || distinctive(s) })
	all = slices.DeleteFunc(all, func(u *usage) bool { // what follows such a command is a second try
		return !isCheck(u) && 2*len(u.runs.where((*act).failed)) > len(u.runs)
	})
	next := successors(h.commands, all)
	taken := map[*usage]bool{}
	var found []finding.Finding
	for _, seed := range all {
		if seed.role.IsCheck() || taken[seed] || len(found) == maxRoutines {
			continue
		}
		chain, rounds := []*usage{seed}, seed.runs
		for grown := true; grown && len(chain) < maxRoutineSteps; {
			grown = false
			for _, u := range all {
				if taken[u] || slices.Contains(chain, u) || u.role.IsCheck() && slices.ContainsFunc(chain, isCheck) {
					continue
				}
				if together := next[[2]*usage{chain[len(chain)-1], u}]; binds(together, seed, u) {
					chain, rounds, grown = append(chain, u), together, true
				} else if together := next[[2]*usage{u, chain[0]}]; binds(together, seed, u) {
					chain, rounds, grown = slices.Insert(chain, 0, u), together, true
				}
			}
		}
		if isRoutine(chain) {
			for _, u := range chain {
				taken[u] = !u.role.IsCheck()
			}
			for _, f := range h.describeRoutine(seed, chain, rounds) {
				if !slices.ContainsFunc(found, func(other finding.Finding) bool { return other.Key == f.Key }) { // else one job in two spellings
					found = append(found, f)
				}
			}
		}
	}
	return found
}

// isRoutine reports whether a chain is more than chance. Checks run beside
// everything, so they make a routine only as the gate before something ships.
func isRoutine(chain []*usage) bool {
	own := slices.DeleteFunc(slices.Clone(chain), isCheck)
	return len(own) > 1 || isCheck(chain[0]) && lex.Contains(own[0].name, "deploy", "publish", "release")
}

func isCheck(u *usage) bool { return u.role.IsCheck() }

// distinctive reports whether a step is a task, script or tool command of this
// project's work, as opposed to everyday file and git handling.
func distinctive(s *shell.Step) bool {
	_, task, _ := strings.Cut(s.Name, " ")
	if s.Role == shell.VCS {
		return task == "tag" || strings.HasPrefix(task, "release ")
	}
	isScript := strings.Contains(s.Name, "/") || strings.Contains(s.Program, ".")
	looks := s.Role == shell.Look || slices.ContainsFunc(head(s.Args, 3), func(arg string) bool { return lookingVerbs()[arg] })
	if looks || task == "" && !isScript {
		return false
	}
	size := 0
	for _, word := range s.Words {
		if strings.HasPrefix(word, "/tmp/") || isScriptVariable(word) {
			return false // the work of its day
		}
		if !strings.ContainsAny(word, " \n") { // free text becomes a variable
			size += len(word) + 1
		}
	}
	ofASkill := strings.Contains(s.Text(), ".claude/")
	return !ofASkill && !slices.Contains([]string{"gh", "tmux", "screen", "zellij"}, s.Program) &&
		!strings.HasPrefix(task, "-") && !outside(task) && !outside(s.Name) && size <= maxCommand
}

// lookingVerbs are the subcommands with which any tool only shows things.
var lookingVerbs = sync.OnceValue(func() map[string]bool {
	return lex.Set("view info ls list show status get logs ps search inspect help")
})

// successors counts, for each pair of commands, the turns in which the second
// came straight after the first.
func successors(commands group, all []*usage) map[[2]*usage]group {
	owner := map[*shell.Step]*usage{}
	for _, u := range all {
		for _, c := range u.call {
			owner[c.Step] = u
		}
	}
	next, last := map[[2]*usage]group{}, map[int]*usage{}
	for _, a := range commands {
		for i := range a.steps {
			u := owner[&a.steps[i]]
			if previous := last[a.turn]; u != nil && previous != nil && previous != u {
				next[[2]*usage{previous, u}] = append(next[[2]*usage{previous, u}], a)
			}
			if u != nil {
				last[a.turn] = u
			}
		}
	}
	return next
}

// binds reports whether a pair accounts for most turns of the seed, and of u
// too unless u is a check, which is run for many reasons.
func binds(together group, seed, u *usage) bool {
	if !together.recurs() {
		return false
	}
	most := func(of *usage) bool { return 5*len(together.turns()) >= 3*len(of.runs.turns()) }
	return most(seed) && (u.role.IsCheck() && seed.role != shell.Install || most(u) && !u.role.IsCheck())
}

func (h *History) describeRoutine(seed *usage, chain []*usage, rounds group) []finding.Finding {
	f := finding.Finding{Kind: finding.Workflow, Form: finding.Skill}
	var commands, names []string
	var mentions [][]string
	for _, u := range chain {
		usual := u.usual()
		step := usual.render()
		f.Steps = append(f.Steps, step)
		commands = append(commands, markdown.Code(step.Line()))
		mentions = append(mentions, spellings(u.call[usual.runs[0]].Step))
		if !u.role.IsCheck() {
			_, task, _ := strings.Cut(strings.Replace(u.name, " run ", " ", 1), " ")
			if task == "" || task == "run" {
				task = u.name
			}
			names = append(names, lex.FileStem(task))
		}
	}
	// The key rests on task names, which outlast a change of package manager.
	f.Key = "workflow:" + slices.Min(names)
	f.Name = strings.Join(head(names, 3), "-") + "-routine"
	f.Title = "The " + list(head(names, 3)) + " routine"
	if domains := tasks.Domains(seed.name); len(domains) > 0 {
		f.Domain = domains[0]
	}
	f.When = "the work calls for " + markdown.Code(seed.name)
	f.Action = "Run " + strings.Join(commands, ", then ") + "."
	f.Why = fmt.Sprintf("The agent works this sequence out again in %s.", markdown.Count(rounds.sessions(), "session"))
	f.Pitfalls = h.pitfallsOf(seed.runs)
	f.Failures = seed.runs.where((*act).failed).evidence()
	f.CoveredBy = h.coveredByMost(mentions, "") // any skill that holds these commands is about them
	return h.mined(f, rounds, perSitting)
}
