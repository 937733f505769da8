package outcome

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

const (
	maxErrors    = 6
	maxErrorSize = 240
	maxSigns     = 64        // of one class
	maxLine      = 2 << 10   // longer lines are data, not messages
	maxOutput    = 256 << 10 // of a longer output, the start and the end are read
)

// class orders the lines of a failure, the most telling first.
type class int

const (
	complaint   class = iota // by the shell or a program of the command, about how it was called
	environment              // a denial, or a missing tool, module or flag
	lint                     // a diagnostic with the name of its rule
	diagnostic               // a compiler's message about a place in a file
	failedTest
	message // any other error message
	summary // says that something failed, but not why
	classes
)

// proof says whether a line shows a failure where the exit status does not.
type proof int

const (
	never        proof = iota
	unlessPassed       // passing tests print such lines too
	certain
)

// sign is a line of output that speaks of a failure.
type sign struct {
	class class
	proof proof
	text  string
	key   string // equal for signs that say the same; a lint's rule
	line  int    // how many lines that are not blank precede it
	// numbers counts the line and column of a diagnostic.
	numbers int
}

// reading is what the lines of an output say.
type reading struct {
	signs  []sign
	counts [classes]int
	passed bool // a test runner was at work, and some of it went well
	lines  int
	last   string

	heading  string // rustc's last error or warning, whose rule follows some lines later
	inHunk   bool   // the lines are those of a diff
	quoteDue bool   // linters quote the source after a diagnostic
}

// read goes through an output. Looking for causes within lines is the costly
// part, and is done only if thorough.
func read(run Run, thorough bool) reading {
	output := run.Output
	if len(output) > maxOutput {
		head, tail := output[:maxOutput/2], output[len(output)-maxOutput/2:]
		output = head[:strings.LastIndexByte(head, '\n')+1] + tail[strings.IndexByte(tail, '\n')+1:]
	}
	var r reading
	drawn := strings.IndexByte(output, '\x1b') >= 0 || strings.IndexByte(output, '\r') >= 0
	for raw := range strings.Lines(output) {
		r.inHunk = strings.HasPrefix(raw, "@@ -") || r.inHunk && strings.IndexByte(" +-\\", raw[0]) >= 0
		if len(raw) > maxLine || r.inHunk {
			r.lines++
			continue
		}
		if drawn {
			raw = asShown(raw)
		}
		line, indented := clean(raw)
		if line == "" {
			continue
		}
		quoted := r.quoteDue
		s, ok := r.recognise(line, indented, run.Command)
		r.quoteDue = ok && s.class == lint
		if thorough && !quoted && (!ok || s.class > lint) && namesCause(line, indented) {
			s, ok = sign{class: environment, proof: s.proof, text: line}, true
		}
		if ok {
			r.add(s)
		}
		r.lines++
		r.last = line
	}
	return r
}

func (r *reading) add(s sign) {
	s.line, s.key = r.lines, cmp.Or(s.key, s.text)
	if r.counts[s.class] < maxSigns &&
		!slices.ContainsFunc(r.signs, func(o sign) bool { return o.key == s.key && o.proof >= s.proof }) {
		r.counts[s.class]++
		r.signs = append(r.signs, s)
	}
}

// asShown removes colours and overwritten progress.
func asShown(line string) string {
	line = trimEnd(lex.WithoutEscapes(line))
	if strings.IndexByte(line, '\r') >= 0 {
		line = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return line
}

func trimEnd(line string) string {
	for line != "" && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	return line
}

// firstWord cuts at the first space. It takes half the time of strings.Cut,
// which counts over millions of lines.
func firstWord(line string) (word, rest string) {
	if at := strings.IndexByte(line, ' '); at >= 0 {
		return line[:at], line[at+1:]
	}
	return line, ""
}

// clean removes the labels of task runners, and the space around a line.
func clean(line string) (text string, indented bool) {
	line = trimEnd(line)
	label, rest := firstWord(line)
	switch {
	case rest == "" || len(label) < 3:
	case label[0] == '[' && label[len(label)-1] == ']' && label[1] >= 'a' && label != "[error]" && label != "[warn]": // mise
		line = rest
	case label[len(label)-1] == ':' && strings.Count(label, ":") > 1 && !strings.Contains(label, ".") &&
		label[0] != '(' && !strings.ContainsAny(label[len(label)-2:], "0123456789") && !strings.Contains(label, "::"): // turbo
		line = rest
	}
	text = strings.TrimSpace(line)
	return text, len(text) < len(line)
}

// errors picks the lines to keep.
func (r *reading) errors(root string) []string {
	slices.SortStableFunc(r.signs, func(a, b sign) int { return cmp.Compare(a.class, b.class) })
	var lines, keys []string
	var taken [classes]int
	for _, s := range r.signs {
		// Only rules may fill the list; of the rest, a few say enough.
		full := s.class != lint && taken[s.class] == 3 || s.class == summary && len(lines) > 0
		if len(lines) == maxErrors || full || slices.Contains(keys, s.key) {
			continue
		}
		taken[s.class]++
		keys = append(keys, s.key)
		if line := shorten(s, root); !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	if lines == nil && r.last != "" {
		return []string{shorten(sign{text: r.last}, root)}
	}
	return lines
}

// shorten redacts and clips a line, keeping a rule that stands at its end.
func shorten(s sign, root string) string {
	text := s.text
	if root != "" {
		for _, before := range [...]string{" ", `"`, "'", "(", "`"} {
			text = strings.ReplaceAll(text, before+root+"/", before)
		}
		text = strings.TrimPrefix(text, root+"/")
	}
	clipped := redact.Clip(text, maxErrorSize)
	if s.class == lint && !strings.Contains(clipped, s.key) {
		clipped += " (" + redact.Clip(s.key, 80) + ")"
	}
	return clipped
}
