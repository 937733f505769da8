package detect

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// usage is every run of one command in one folder, however it was spelled.
type usage struct {
	dir, name string
	role      shell.Role
	runs      group
	step      map[*act]*shell.Step
}

// usages sorts the steps that want accepts by command, and returns those that
// recur, the most widespread first.
func usages(commands group, want func(*shell.Step) bool) []*usage {
	runs, byKey := groups[string]{}, map[string]*usage{}
	for _, a := range commands {
		for i := range a.steps {
			step := &a.steps[i]
			if outside(step.Dir) || !want(step) {
				continue
			}
			key := step.Dir + "\x00" + step.Name
			if byKey[key] == nil {
				byKey[key] = &usage{dir: step.Dir, name: step.Name, role: step.Role, step: map[*act]*shell.Step{}}
			}
			runs.add(key, a)
			byKey[key].step[a] = step
		}
	}
	var found []*usage
	for _, key := range runs.recurring() {
		u := byKey[key]
		if u.runs = *runs[key]; len(u.runs.where((*act).failed)) < len(u.runs) { // else it is a wrong guess
			found = append(found, u)
		}
	}
	return found
}

// replaced reports whether a newcomer has taken over from old: it recurs after
// old's last run, and was rare before.
func replaced(old, newcomer group) bool {
	end := old[len(old)-1].time
	since := newcomer.where(func(a *act) bool { return a.time.After(end) })
	return 4*len(since) >= 3*len(newcomer) && since.recurs()
}

// form is one way of calling a command: its flags, whatever their order, and
// the kinds of its variable parts.
type form struct {
	*usage
	runs group
}

// forms returns the ways of calling the command that worked at least once, the
// most widespread first.
func (u *usage) forms() []form {
	byShape, shapes := groups[string]{}, map[*shell.Step]string{}
	for _, a := range u.runs {
		step := u.step[a]
		if shapes[step] == "" {
			shapes[step] = shapeOf(step)
		}
		byShape.add(shapes[step], a)
	}
	var forms []form
	for _, shape := range byShape.ranked() {
		runs := *byShape[shape]
		if failures := len(runs.where((*act).failed)); failures < len(runs) && (len(runs) < 10 || 10*failures < 9*len(runs)) {
			forms = append(forms, form{u, runs})
		}
	}
	return forms
}

// usual returns the way to run the whole command or, if that is rare, its most
// common form.
func (u *usage) usual() form {
	forms := u.forms()
	if len(forms) == 0 {
		return form{u, u.runs}
	}
	var whole []form
	for _, f := range head(forms, 12) {
		byTarget := groups[string]{}
		for _, a := range f.runs {
			if parts := partsOf(u.step[a]); !slices.ContainsFunc(parts, part.narrows) {
				byTarget.add(valueOf(parts, slotPath), a)
			}
		}
		for _, target := range byTarget.recurring() {
			whole = append(whole, form{u, *byTarget[target]})
		}
	}
	slices.SortStableFunc(whole, func(a, b form) int { return b.runs.sessions() - a.runs.sessions() })
	for _, f := range whole {
		if !slices.ContainsFunc(whole, func(other form) bool { return replaced(f.runs, other.runs) }) {
			return f
		}
	}
	return forms[0]
}

// render writes the form in its most common spelling. A part becomes a variable
// unless most sessions gave it one value.
func (f form) render() finding.Step {
	good := f.runs.where(func(a *act) bool { return !a.failed() })
	if len(good) == 0 {
		good = f.runs
	}
	fixed := map[string]string{}
	for _, slot := range []string{slotName, slotFile, slotPath, slotNumber} {
		values := groups[string]{}
		for _, a := range f.runs {
			values.add(valueOf(partsOf(f.step[a]), slot), a)
		}
		if top := values.ranked()[0]; 5*values[top].sessions() >= 3*f.runs.sessions() && values[top].sessions() > 1 {
			fixed[slot] = top
		}
	}
	spelled, steps := groups[string]{}, map[string]finding.Step{}
	for _, a := range good {
		step := template(f.step[a], fixed)
		spelled.add(step.Command, a)
		steps[step.Command] = step
	}
	ranked := spelled.ranked()
	// A spelling that holds the fixed values has the fewest variables.
	best := slices.MinFunc(ranked, func(a, b string) int { return len(steps[a].Variables) - len(steps[b].Variables) })
	step := steps[best]
	step.Variables = template(f.step[(*spelled[best])[0]], fixed).Variables // the oldest example stays put
	step.Times, step.Failed = len(f.runs), len(f.runs.where((*act).failed))
	return step
}

func template(step *shell.Step, fixed map[string]string) finding.Step {
	out := finding.Step{Dir: step.Dir, Role: step.Role, Safe: step.Safe()}
	words := slices.Concat(step.Env, step.Launcher())
	parts := partsOf(step)
	for _, p := range parts {
		value, isFixed := fixed[p.slot]
		switch {
		case p.slot == "" || isFixed && value == valueOf(parts, p.slot):
			words = append(words, p.word)
		case !slices.ContainsFunc(out.Variables, func(v finding.Variable) bool { return v.Name == p.slot }):
			words = append(words, p.before+"<"+p.slot+">"+p.after)
			out.Variables = append(out.Variables, finding.Variable{Name: p.slot, Example: p.value})
		case p.before != "" || p.slot == slotName || p.slot == slotNumber:
			words = append(words, p.before+"<"+p.slot+">"+p.after)
		}
	}
	out.Command = strings.Join(words, " ")
	return out
}

// The names of variable parts.
const (
	slotName   = "name" // selects tests
	slotFile   = "file"
	slotPath   = "path"
	slotNumber = "number"
)

// part is one argument. If it may vary, it is before + value + after.
type part struct{ word, slot, before, value, after string }

func (p part) narrows() bool { return p.slot != "" && p.slot != slotPath }

var (
	selectors = sync.OnceValue(func() map[string]bool {
		return set("-run -k -t -g --grep --filter --tests --testNamePattern --test-name-pattern --name --example -Dtest -only-testing")
	})
	// displayFlags change what a command prints, not what it does.
	displayFlags = sync.OnceValue(func() map[string]bool {
		return set("-v -vv -vvv -q -qq -x -s --verbose --quiet --silent --tb --no-header --color --no-color --reporter " +
			"--pretty -count --nocapture --no-pager --oneline --bail --")
	})
)

func partsOf(step *shell.Step) []part {
	words := step.Words[len(step.Launcher()):]
	parts := make([]part, len(words))
	named := strings.Fields(step.Name)
	afterTask := len(named) == 1
	for i, arg := range step.Args {
		p := part{word: words[i], value: arg}
		flag, value, assigned := strings.Cut(arg, "=")
		selects := step.Role == shell.Test && afterTask
		switch {
		case slices.Contains(named, path.Clean(arg)):
			afterTask = afterTask || path.Clean(arg) == named[len(named)-1]
		case selects && assigned && selectors()[flag]:
			p.slot, p.before, p.value = slotName, flag+"=", value
		case selects && i > 0 && selectors()[step.Args[i-1]]:
			p.slot = slotName
		case strings.HasPrefix(arg, "-") || !afterTask:
		case !step.Role.IsCheck():
			p = numbered(p)
		case strings.Contains(arg, "::") || len(path.Ext(arg)) > 1 && !isConfig(arg):
			p.slot = slotFile
		case strings.Contains(arg, "/") && !isConfig(arg) || arg == ".":
			p.slot = slotPath
		case selects && strings.Contains(arg, "_") && (i == 0 || !strings.HasPrefix(step.Args[i-1], "-")):
			p.slot = slotName
		}
		parts[i] = p
	}
	return parts
}

func isConfig(arg string) bool {
	return strings.Contains(arg, "config") && !strings.Contains(arg, "test") || slices.Contains([]string{".json", ".toml", ".yml", ".yaml", ".ini"}, path.Ext(arg))
}

// numbered makes a variable of a number, alone or within a path such as "pulls/12/comments".
func numbered(p part) part {
	segments := strings.Split(p.value, "/")
	for i, segment := range segments {
		if segment != "" && strings.Trim(segment, "0123456789") == "" && p.word == p.value {
			p.slot, p.value = slotNumber, segment
			p.before, p.after = strings.Join(append(segments[:i:i], ""), "/"), strings.Join(append([]string{""}, segments[i+1:]...), "/")
			break
		}
	}
	return p
}

// valueOf is what the parts give a slot, with "./a/..." and "a/" as one.
func valueOf(parts []part, slot string) string {
	var values []string
	for _, p := range parts {
		if p.slot == slot {
			values = append(values, path.Clean(strings.TrimSuffix(p.value, "...")))
		}
	}
	return strings.Join(values, " ")
}

func shapeOf(step *shell.Step) string {
	shape := slices.DeleteFunc(slices.Clone(step.Launcher()), func(word string) bool { return word == "run" })
	for _, assignment := range step.Env {
		name, _, _ := strings.Cut(assignment, "=")
		shape = append(shape, name)
	}
	for _, p := range partsOf(step) {
		flag, value, _ := strings.Cut(p.value, "=")
		switch {
		case p.slot != "":
			shape = append(shape, "<"+p.slot+">"+p.after, strings.TrimSuffix(p.before, "="))
		case !displayFlags()[flag] && flag != "run":
			shape = append(shape, flag, value)
		}
	}
	slices.Sort(shape)
	return strings.TrimSpace(strings.Join(slices.Compact(shape), " "))
}
