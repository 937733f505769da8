package shell

import (
	"path"
	"slices"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

const (
	maxLine  = 16 << 10 // longer lines are read as if clipped
	maxDepth = 3        // of shells within shells
)

var parsers = sync.Pool{New: func() any { return syntax.NewParser() }}

// Parse returns the steps of a line, in order. Changes of folder, exports and
// the filters at the end of a pipe are no steps of their own. What can be read
// of a clipped or malformed line is returned, but none of it is safe.
func Parse(line string) []Step {
	var r reader
	r.read(line)
	return r.steps
}

// reader walks a line, keeping the state that its commands pass on.
type reader struct {
	source string
	dir    string
	env    []string
	venv   string // where an activated Python environment has its programs, so that a step stands alone
	floor  Risk   // the least risk of any further step
	depth  int
	steps  []Step
}

func (r *reader) read(line string) {
	if len(line) > maxLine || strings.HasSuffix(line, "…") {
		line, r.floor = strings.TrimSuffix(line[:min(len(line), maxLine)], "…"), Unknown
	}
	parser := parsers.Get().(*syntax.Parser)
	defer parsers.Put(parser)
	file, err := parser.Parse(strings.NewReader(line), "")
	if err != nil {
		r.floor = Unknown
		r.salvage(line)
		return
	}
	r.source = line
	r.stmts(file.Stmts)
}

// salvage reads what does not parse, up to the quote or heredoc that is
// probably open.
func (r *reader) salvage(line string) {
	if i := strings.Index(line, "<<"); i >= 0 {
		line = line[:i]
	}
	parser := syntax.NewParser(syntax.RecoverErrors(4))
	for range 4 {
		if file, err := parser.Parse(strings.NewReader(line), ""); err == nil {
			r.source = line
			r.stmts(file.Stmts)
			return
		}
		line = line[:max(strings.LastIndexAny(line, "\"'`(|&;\n"), 0)]
	}
}

func (r *reader) stmts(list []*syntax.Stmt) {
	for _, stmt := range list {
		r.stmt(stmt)
	}
}

func (r *reader) stmt(stmt *syntax.Stmt) {
	if stmt == nil {
		return
	}
	start := len(r.steps)
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		r.call(cmd)
	case *syntax.BinaryCmd:
		r.stmt(cmd.X)
		piped := len(r.steps)
		r.stmt(cmd.Y)
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			r.pipe(start, piped)
		}
	case *syntax.Subshell:
		dir, env := r.dir, r.env
		r.stmts(cmd.Stmts)
		r.dir, r.env = dir, env
	case *syntax.Block:
		r.stmts(cmd.Stmts)
	case *syntax.TimeClause:
		r.stmt(cmd.Stmt)
	case *syntax.DeclClause:
		r.env = slices.Concat(r.env, r.assignments(cmd.Args))
	default: // loops, conditions and functions: their steps may or may not run
		r.nested(cmd)
		r.raise(start, Unknown)
	}
	for _, redirect := range stmt.Redirs {
		r.redirect(redirect, start)
	}
	if stmt.Background {
		r.raise(start, Unknown)
	}
}

// nested reads the statements within a node, such as command substitutions.
func (r *reader) nested(node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		stmt, ok := n.(*syntax.Stmt)
		if ok {
			r.stmt(stmt)
		}
		return !ok
	})
}

func (r *reader) raise(from int, risk Risk) {
	for i := from; i < len(r.steps); i++ {
		r.steps[i].Risk = max(r.steps[i].Risk, risk)
	}
}

// pipe drops the filters that steps[piped:] are, and condemns a pipe into an
// interpreter.
func (r *reader) pipe(start, piped int) {
	for _, step := range r.steps[piped:] {
		operand, _ := first(skipFlags(step.Args, ""))
		if lex.In(step.Program, shells) || lex.In(step.Program, interpreters) && operand == "" {
			r.raise(start, Harmful)
		}
	}
	kept := slices.DeleteFunc(r.steps[piped:], func(s Step) bool { return s.Role == Look && s.Safe() })
	r.steps = r.steps[:piped+len(kept)]
}

func (r *reader) redirect(redirect *syntax.Redirect, start int) {
	target, static := r.word(redirect.Word)
	if redirect.Hdoc != nil {
		_, plain := r.word(redirect.Hdoc)
		static = static && plain
	}
	reads := lex.In(redirect.Op.String(), "< << <<- <<< <&")
	duplicates := redirect.Op == syntax.DplOut && lex.In(target, "1 2 -")
	if static && (reads || duplicates || lex.In(target, "/dev/null /dev/stderr /dev/stdout")) {
		return
	}
	if start == len(r.steps) { // a bare redirection empties its file
		r.steps = append(r.steps, Step{Role: Other})
	}
	r.raise(start, Unknown)
	if last := &r.steps[len(r.steps)-1]; last.Role == Look {
		last.Role = Other
	}
}

func (r *reader) call(call *syntax.CallExpr) {
	env := r.assignments(call.Assigns)
	if len(call.Args) == 0 {
		r.env = slices.Concat(r.env, env)
		return
	}
	risk := r.floor
	n := len(call.Args)
	both := make([]string, 2*n)
	raw, values := both[:n:n], both[n:]
	for i, arg := range call.Args {
		var static bool
		raw[i] = r.text(arg)
		if values[i], static = r.word(arg); !static {
			risk = max(risk, Unknown)
		}
	}
	if r.venv != "" && lex.In(values[0], pythonTools) {
		raw[0] = r.venv + values[0]
	}
	if bin, ok := strings.CutSuffix(raw[len(raw)-1], "bin/activate"); ok && lex.In(values[0], "source .") {
		r.venv = bin + "bin/"
	}
	switch values[0] {
	case "cd", "pushd":
		target, _ := first(skipFlags(values[1:], ""))
		r.chdir(target)
		r.floor, r.venv = risk, ""
	case "set", "popd", "true", ":":
	default:
		r.command(Step{Dir: r.dir, Env: slices.Concat(r.env, env), Words: raw, Risk: risk}, values)
	}
}

func (r *reader) chdir(target string) {
	switch {
	case target == "":
		r.dir = "~"
	case path.IsAbs(target) || strings.HasPrefix(target, "~"):
		r.dir = path.Clean(target)
	default:
		if r.dir = path.Join(r.dir, target); r.dir == "." {
			r.dir = ""
		}
	}
}

// command adds the step, or the steps of the script that it hands to a shell.
func (r *reader) command(step Step, values []string) {
	values = unwrap(&step, values)
	if script, ok := inlineScript(values); ok && r.depth < maxDepth {
		inner := reader{dir: r.dir, env: step.Env, floor: step.Risk, depth: r.depth + 1}
		inner.read(script)
		wrapper := step.Words[:len(step.Words)-len(values)] // such as `docker compose exec app`
		for i := range inner.steps {
			inner.steps[i].Words = slices.Concat(wrapper, inner.steps[i].Words)
		}
		r.steps = append(r.steps, inner.steps...)
		return
	}
	classify(&step, values)
	r.steps = append(r.steps, step)
}

func inlineScript(values []string) (string, bool) {
	if !lex.In(path.Base(values[0]), shells) {
		return "", false
	}
	for i := 1; i+1 < len(values) && isFlag(values[i]); i++ {
		if !strings.HasPrefix(values[i], "--") && strings.HasSuffix(values[i], "c") {
			return values[i+1], true
		}
	}
	return "", false
}

func (r *reader) assignments(list []*syntax.Assign) []string {
	var env []string
	for _, assign := range list {
		if assign.Name == nil || assign.Naked {
			continue
		}
		start := len(r.steps)
		r.nested(assign)
		r.raise(start, Unknown)
		env = append(env, r.text(assign))
	}
	return env
}

// word returns a word without its quotes, and whether it is free of expansions.
// Commands substituted in it become steps.
func (r *reader) word(word *syntax.Word) (string, bool) {
	if word == nil {
		return "", false
	}
	return r.parts(word.Parts)
}

func (r *reader) parts(parts []syntax.WordPart) (value string, static bool) {
	static = true
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value += strings.ReplaceAll(part.Value, `\`, "")
		case *syntax.SglQuoted:
			value, static = value+part.Value, static && !part.Dollar
		case *syntax.DblQuoted:
			inner, plain := r.parts(part.Parts)
			value, static = value+inner, static && plain
		default:
			start := len(r.steps)
			r.nested(part)
			r.raise(start, Unknown)
			value, static = value+r.text(part), false
		}
	}
	return value, static
}

func (r *reader) text(node syntax.Node) string {
	start, end := int(node.Pos().Offset()), int(node.End().Offset())
	if end <= start || end > len(r.source) { // its closing quote was clipped
		end = len(r.source)
	}
	return r.source[min(start, end):end]
}
