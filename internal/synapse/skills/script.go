package skills

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

//go:embed script.py
var scriptTemplate string

func example(v finding.Variable) string { return v.Example }

// fill puts values in place of a step's variables.
func fill(step finding.Step, value func(finding.Variable) string) string {
	command := step.Command
	for _, v := range step.Variables {
		command = strings.ReplaceAll(command, "<"+v.Name+">", value(v))
	}
	return command
}

func isHarmful(step finding.Step) bool {
	return shell.Worst(shell.Parse(fill(step, example))) == shell.Harmful
}

// isScripted reports whether the script runs a step. It must be one safe
// command that needs no shell, in the project, and stay that command whatever
// its variables hold.
func isScripted(step finding.Step) bool {
	line := fill(step, example)
	typical, other := shell.Parse(line), shell.Parse(fill(step, func(finding.Variable) string { return "x" }))
	if !step.Safe || len(typical) != 1 || len(other) != 1 || step.Dir != "" && (!filepath.IsLocal(step.Dir) || step.Dir[0] == '~') {
		return false
	}
	needsShell := func(word string) bool {
		expands := strings.ContainsAny(word, "*?[~") || strings.Contains(word, "{") && (strings.Contains(word, ",") || strings.Contains(word, ".."))
		return strings.Contains(word, "$'") || expands && !strings.ContainsAny(word, `"'`)
	}
	badName := func(v finding.Variable) bool {
		return v.Name == "help" || v.Name == "" || strings.ContainsAny(v.Name, " <>%")
	}
	return typical[0].Safe() && typical[0].Text() == line && typical[0].Name == other[0].Name &&
		!slices.ContainsFunc(slices.Concat(typical[0].Env, typical[0].Words), needsShell) && !slices.ContainsFunc(step.Variables, badName)
}

func scripted(f finding.Finding) []finding.Step {
	return slices.DeleteFunc(slices.Clone(f.Steps), func(step finding.Step) bool { return !isScripted(step) })
}

// variablesOf lists the variables of steps, each once.
func variablesOf(steps []finding.Step) []finding.Variable {
	var all []finding.Variable
	for _, step := range steps {
		for _, v := range step.Variables {
			if !slices.ContainsFunc(all, func(known finding.Variable) bool { return known.Name == v.Name }) {
				all = append(all, v)
			}
		}
	}
	return all
}

// lookup returns the arguments with which brainsyncd prints the current form
// of the list that a skill holds.
func lookup(f finding.Finding) []string {
	switch f.Kind {
	case finding.Tasks:
		return []string{"tasks", "--domain=" + f.Domain}
	case finding.Recorded:
		return []string{"log", "--kind=custom", "--last=20", "--type=" + f.Type}
	default:
		return []string{}
	}
}

// script returns scripts/main.py, or "" if it would have nothing to do.
func script(s Skill, folder string, record bool) string {
	steps := scripted(s.Finding)
	if len(steps)+len(lookup(s.Finding)) == 0 {
		return ""
	}
	examples, recordAs := map[string]string{}, ""
	for _, v := range variablesOf(steps) {
		examples[v.Name] = v.Example
	}
	if record {
		recordAs = event.SkillRun
	}
	var data strings.Builder
	fmt.Fprintf(&data, "SKILL = %s\nSTEPS = [\n", literal(s.Name))
	for _, step := range steps {
		fmt.Fprintf(&data, "    {\"dir\": %s, \"command\": %s},\n", literal(step.Dir), literal(step.Command))
	}
	fmt.Fprintf(&data, "]\nVARIABLES = %s\nLOOKUP = %s\nRECORD = %s\nTO_ROOT = %s",
		literal(examples), literal(lookup(s.Finding)), literal(recordAs), literal(strings.Repeat("../", 2+strings.Count(folder, "/"))))
	return strings.Replace(scriptTemplate, "# DATA", data.String(), 1)
}

// literal writes strings, and lists and maps of them, as Python: their JSON is that too.
func literal(value any) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // strings always encode
	return strings.TrimSpace(out.String())
}
