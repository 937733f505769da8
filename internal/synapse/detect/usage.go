package detect

import (
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// usage is every run of one command in one folder, however it was spelled.
type usage struct {
	dir, name string
	role      shell.Role
	runs      group
	call      map[*act]*call
}

// usages sorts the steps that want accepts by command, and returns those that
// recur, the most widespread first.
func usages(commands group, want func(*shell.Step) bool) []*usage {
	runs, byKey := groups[string]{}, map[string]*usage{}
	calls := map[*shell.Step]*call{} // equal lines share their steps
	for _, a := range commands {
		for i := range a.steps {
			step := &a.steps[i]
			c, known := calls[step]
			if !known {
				if !outside(step.Dir) && want(step) {
					c = newCall(step)
				}
				calls[step] = c
			}
			if c == nil {
				continue
			}
			key := step.Dir + "\x00" + step.Name
			if byKey[key] == nil {
				byKey[key] = &usage{dir: step.Dir, name: step.Name, role: step.Role, call: map[*act]*call{}}
			}
			runs.add(key, a)
			byKey[key].call[a] = c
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

// narrow reports whether the form runs on chosen files or tests.
func (f form) narrow() bool { return slices.ContainsFunc(f.call[f.runs[0]].parts, part.narrows) }

func (f form) launcher() string { return strings.Join(f.call[f.runs[0]].Launcher(), " ") }

// forms returns the ways of calling the command that worked at least once, the
// most widespread first.
func (u *usage) forms() []form {
	byShape := groups[string]{}
	for _, a := range u.runs {
		byShape.add(u.call[a].shape, a)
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
			if parts := u.call[a].parts; !slices.ContainsFunc(parts, part.narrows) {
				byTarget.add(valueOf(parts, slotPath), a)
			}
		}
		for _, target := range byTarget.recurring() {
			// One folder among many that were tried is not the whole, unless it holds a suite.
			share := 2
			if strings.Contains(target, "test") || strings.Contains(target, "spec") {
				share = 5
			}
			if target == "" || target == "." || share*byTarget[target].sessions() > u.runs.sessions() {
				whole = append(whole, form{u, *byTarget[target]})
			}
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
	for _, p := range f.call[f.runs[0]].parts {
		values := groups[string]{}
		for _, a := range f.runs {
			values.add(valueOf(f.call[a].parts, p.slot), a)
		}
		ranked := values.ranked()
		top := ranked[0]
		if p.slot == slotPackage && len(ranked) > 1 && 2*values[ranked[1]].sessions() > values[top].sessions() {
			continue // sessions that work on several packages
		}
		if 5*values[top].sessions() >= 3*f.runs.sessions() && values[top].sessions() > 1 && 5*len(*values[top]) >= 2*len(f.runs) {
			fixed[p.slot] = top
		}
	}
	spelled, steps := groups[string]{}, map[string]finding.Step{}
	written := map[*call]string{}
	for _, a := range good {
		c := f.call[a]
		if _, known := written[c]; !known {
			step := c.template(fixed)
			written[c], steps[step.Command] = step.Command, step
		}
		spelled.add(written[c], a)
	}
	ranked := spelled.ranked()
	// A spelling that holds the fixed values has the fewest variables.
	best := slices.MinFunc(ranked, func(a, b string) int { return len(steps[a].Variables) - len(steps[b].Variables) })
	step := steps[best]
	step.Variables = f.call[(*spelled[best])[0]].template(fixed).Variables // the oldest example stays put
	step.Times, step.Failed = len(f.runs), len(f.runs.where((*act).failed))
	return step
}
