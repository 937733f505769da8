package detect

import (
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/shell"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

// The names of variable parts. Free text is named for the flag that it follows.
const (
	slotName    = "name" // selects tests
	slotFile    = "file"
	slotPath    = "path"
	slotPackage = "package"
	slotNumber  = "number"
	slotVersion = "version"
	slotText    = "text"
)

var (
	selectors = sync.OnceValue(func() map[string]bool {
		return lex.Set("-run -k -t -g --grep --filter --test --tests --testNamePattern --test-name-pattern --testPathPattern --testPathPatterns --test-filter --name --example -Dtest -only-testing")
	})
	packageFlags = sync.OnceValue(func() map[string]bool { return lex.Set("-p --package --filter -F --workspace -pl") })
	// displayFlags change what a command prints, not what it does.
	displayFlags = sync.OnceValue(func() map[string]bool {
		return lex.Set("-v -vv -vvv -q -qq -x -s --verbose --quiet --silent --tb --no-header --color --no-color --reporter " +
			"--pretty -count --nocapture --no-pager --oneline --bail -- RUST_BACKTRACE RUST_LOG DEBUG VERBOSE PYTHONUNBUFFERED NO_COLOR FORCE_COLOR")
	})
)

// call is a step whose arguments are told apart into fixed and variable parts.
type call struct {
	*shell.Step
	parts []part
	shape string // equal for calls that differ only in spelling and in the values of parts
}

// part is one argument. If it may vary, it is before + value + after.
type part struct{ word, slot, before, value, after string }

func (p part) narrows() bool { return p.slot != "" && p.slot != slotPath }

func newCall(step *shell.Step) *call {
	c := &call{Step: step}
	named := strings.Fields(step.Name)
	afterTask := len(named) == 1
	for i, arg := range step.Args {
		p := part{word: step.Words[len(step.Launcher())+i], value: arg}
		previous := ""
		if i > 0 {
			previous = step.Args[i-1]
		}
		switch {
		case slices.Contains(named, path.Clean(arg)) && !afterTask:
			afterTask = path.Clean(arg) == named[len(named)-1]
		case packageFlags()[previous] && (!afterTask || step.Program == "cargo"):
			p.slot = slotPackage
		case !afterTask:
		case step.Role.IsCheck():
			p = checkPart(p, previous, step.Role)
		default:
			p = otherPart(p, previous)
		}
		c.parts = append(c.parts, p)
	}
	c.shape = c.shapeOf()
	return c
}

func checkPart(p part, previous string, role shell.Role) part {
	isTest := role == shell.Test
	flag, value, assigned := strings.Cut(p.value, "=")
	switch arg := p.value; {
	case isTest && assigned && selectors()[flag]:
		p.slot, p.before, p.value = slotName, flag+"=", value
	case strings.HasPrefix(arg, "-") || assigned:
	case isTest && selectors()[previous]:
		p.slot = slotName
	case isConfig(arg) && (role != shell.Format || previous == "-c" || strings.Contains(previous, "config")): // a formatter works on such files too
	case strings.Contains(arg, "::") && !strings.Contains(arg, "."):
		p.slot = slotName
	case len(path.Ext(arg)) > 1:
		p.slot = slotFile
	case strings.Contains(arg, "/") || arg == ".":
		p.slot = slotPath
	case isTest && strings.Contains(arg, "_") && (previous == "--" || !strings.HasPrefix(previous, "-")):
		p.slot = slotName
	}
	return p
}

func isConfig(arg string) bool {
	return strings.Contains(arg, "config.") && !strings.Contains(arg, "test.") && !strings.Contains(arg, "test_") ||
		slices.Contains([]string{".json", ".toml", ".yml", ".yaml", ".ini", ".xcodeproj", ".xcworkspace", ".sln"}, path.Ext(arg))
}

// otherPart makes variables of free text, versions and numbers, the last also
// within a path such as "pulls/12/comments".
func otherPart(p part, previous string) part {
	digits := func(text, others string) bool {
		return strings.ContainsAny(text, "0123456789") && strings.Trim(text, "0123456789"+others) == ""
	}
	switch flag, isLong := strings.CutPrefix(previous, "--"); {
	case strings.HasPrefix(p.value, "-"):
	case strings.ContainsAny(p.value, " \n") && isLong && flag != "" && flag == markdown.Slug(flag):
		p.slot = flag
	case strings.ContainsAny(p.value, " \n"):
		p.slot = slotText
	case strings.Contains(p.value, ".") && digits(strings.TrimPrefix(p.value, "v"), "."):
		p.slot = slotVersion
	case p.word == p.value:
		segments := strings.Split(p.value, "/")
		if i := slices.IndexFunc(segments, func(s string) bool { return digits(s, "") }); i >= 0 {
			p.slot, p.value = slotNumber, segments[i]
			p.before = strings.Join(append(segments[:i:i], ""), "/")
			p.after = p.word[len(p.before)+len(p.value):]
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

func (c *call) shapeOf() string {
	shape := slices.Clone(c.Launcher())
	for _, assignment := range c.Env {
		name, _, _ := strings.Cut(assignment, "=")
		shape = append(shape, name)
	}
	for _, p := range c.parts {
		switch flag, value, _ := strings.Cut(p.value, "="); {
		case p.slot != "":
			shape = append(shape, "<"+p.slot+">"+p.after, strings.TrimSuffix(p.before, "="))
		case !displayFlags()[flag]:
			shape = append(shape, flag, value)
		}
	}
	shape = slices.DeleteFunc(shape, func(word string) bool { return word == "" || word == "run" || displayFlags()[word] })
	slices.Sort(shape)
	return strings.Join(slices.Compact(shape), " ")
}

// template writes the call with a variable for each part that lacks its fixed value.
func (c *call) template(fixed map[string]string) finding.Step {
	out := finding.Step{Dir: c.Dir, Role: c.Role, Safe: shell.Safe(c.Text())} // on its own, without the rest of its line
	words := slices.Concat(c.Env, c.Launcher())
	for _, p := range c.parts {
		if value, isFixed := fixed[p.slot]; p.slot == "" || isFixed && value == valueOf(c.parts, p.slot) {
			words = append(words, p.word)
			continue
		}
		if variable := p.before + "<" + p.slot + ">" + p.after; words[len(words)-1] != variable { // a list of files is one
			words = append(words, variable)
		}
		if n := len(words); n > 4 && slices.Equal(words[n-4:n-2], words[n-2:]) { // and so is "-p a -p b"
			words = words[:n-2]
		}
		if !slices.ContainsFunc(out.Variables, func(v finding.Variable) bool { return v.Name == p.slot }) {
			example := p.value
			if strings.ContainsAny(example, " \n") && p.slot != slotName {
				example = "…" // free text is the work of its day
			}
			out.Variables = append(out.Variables, finding.Variable{Name: p.slot, Example: markdown.Clip(example, 120)})
		}
	}
	out.Command = strings.Join(words, " ")
	return out
}
