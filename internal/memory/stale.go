package memory

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/notes"
)

// maxTouches bounds the search for when a path was last seen.
const maxTouches = 2000

// Checker finds the paths and commands that a text cites and a project no longer has.
type Checker struct {
	root string
	// touched gives, for a path, all paths of the latest commit that had it. The
	// commits of one rebase share a time, and count as one.
	touched func() map[string][]string
}

// NewChecker reads the trace only once a cited path proves missing.
func NewChecker(root string, trace event.Trace) *Checker {
	return &Checker{root: root, touched: sync.OnceValue(func() map[string][]string {
		touched, at, left := map[string][]string{}, map[string]time.Time{}, maxTouches
		// Without the trace nothing is known to be gone, and the digest has reported its fault.
		_ = trace.Scan(event.Query{Kinds: []event.Kind{event.Commit}, NewestFirst: true}, func(e *event.Event) bool {
			for _, file := range e.Paths {
				if touched[file] == nil {
					touched[file], at[file] = e.Paths, e.Time
				} else if at[file].Equal(e.Time) {
					touched[file] = slices.Concat(touched[file], e.Paths)
				}
			}
			left--
			return left > 0
		})
		return touched
	})}
}

var citations = sync.OnceValues(func() (paths, commands *regexp.Regexp) {
	return regexp.MustCompile(`^(\./)?([\pL\d_.@-]+/)*[\pL\d_.@-]*[\pL\d_]/?$`),
		regexp.MustCompile("\\b((?:npm|pnpm|yarn|bun|mise) run) ([A-Za-z][\\w:-]*\\w)|`(make|just|task) ([A-Za-z][\\w:-]*\\w)[` ]")
})

// cited lists what may be relative paths in a text, and its calls of task runners.
func cited(text string) (paths, commands []string) {
	pathForm, commandForm := citations()
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(" \t\n`\"'(),;*", r) }) {
		word, _, _ = strings.Cut(strings.TrimRight(word, ".:!?"), ":")
		if strings.ContainsAny(word, "./") && !strings.Contains(word, "..") && pathForm.MatchString(word) {
			paths = append(paths, path.Clean(word))
		}
	}
	if lex.Contains(text, " run ", "`make ", "`just ", "`task ") { // far quicker than the pattern
		for _, match := range commandForm.FindAllStringSubmatch(text, -1) {
			commands = append(commands, match[1]+match[3]+" "+match[2]+match[4])
		}
	}
	slices.Sort(paths)
	slices.Sort(commands)
	return slices.Compact(paths), slices.Compact(commands)
}

func (c *Checker) missing(file string) bool {
	_, err := os.Lstat(filepath.Join(c.root, file))
	return errors.Is(err, fs.ErrNotExist)
}

// defines reports whether a task runner's file names a task, and whether that
// file is the only one that could.
func (c *Checker) defines(command string) (defined, certain bool) {
	words := strings.Fields(command)
	name := regexp.QuoteMeta(words[len(words)-1])
	files, form, elsewhere := []string{"package.json"}, `"`+name+`"\s*:`, `"workspaces"`
	switch words[0] {
	case "make":
		files, form, elsewhere = []string{"Makefile", "GNUmakefile"}, `(?m)^([\w./-]+ +)*`+name+`( [^:=\n]*)?:`, `(?m)^-?include |^[^\t#\n]*[%$][^=\n]*:`
	case "just":
		files, form, elsewhere = []string{"justfile", "Justfile"}, `(?m)^(@|alias )?`+name+`[ :]`, `(?m)^(import|mod)\b`
	case "task":
		files, form, elsewhere = []string{"Taskfile.yml", "Taskfile.yaml"}, `(?m)^ +"?`+name+`"?:`, `(?m)^includes:`
	case "mise":
		files, form, elsewhere = []string{"mise.toml", ".mise.toml"}, `(?m)^(\[tasks\.)?"?`+name+`"?(\]| *=)`, `task_config`
		script := strings.ReplaceAll(words[2], ":", "/")
		if !c.missing("mise-tasks/"+script) || !c.missing(".mise/tasks/"+script) {
			return true, true
		}
	}
	for _, file := range files {
		if text, err := markdown.ReadFile(filepath.Join(c.root, file)); err == nil {
			return regexp.MustCompile(form).MatchString(text), !regexp.MustCompile(elsewhere).MatchString(text) && c.missing("pnpm-workspace.yaml")
		}
	}
	return false, false
}

// Present lists the paths and commands in a text that the project has now.
func (c *Checker) Present(text string) []string {
	paths, commands := cited(text)
	return append(slices.DeleteFunc(paths, c.missing), slices.DeleteFunc(commands, func(command string) bool {
		defined, _ := c.defines(command)
		return !defined
	})...)
}

// Review corrects the paths in a note that have moved, and lists what it cites
// that was there when it was written and is gone.
func (c *Checker) Review(n notes.Note) (corrected notes.Note, gone []string) {
	for _, cite := range n.Cites {
		if strings.Contains(cite, " ") {
			if defined, _ := c.defines(cite); !defined {
				gone = append(gone, cite)
			}
		} else if moved := c.movedTo(cite); moved == "" {
			gone = append(gone, cite)
		} else if moved != cite {
			whole := regexp.MustCompile(`(^|[^\pL\d_./-]|\./)` + regexp.QuoteMeta(cite) + `($|[^\pL\d_-])`)
			for _, field := range []*string{&n.Text, &n.Why, &n.How} {
				*field = whole.ReplaceAllString(*field, "${1}"+strings.ReplaceAll(moved, "$", "$$")+"${2}")
			}
		}
	}
	return n, gone
}

// movedTo follows a file through the commits that removed it and touched exactly
// one other of its name. It is "" if the trail ends nowhere.
func (c *Checker) movedTo(file string) string {
	for range 5 {
		if !c.missing(file) {
			return file
		}
		twins := slices.DeleteFunc(slices.Clone(c.touched()[file]), func(other string) bool {
			return other == file || path.Base(other) != path.Base(file)
		})
		if len(slices.Compact(twins)) != 1 {
			break
		}
		file = twins[0]
	}
	return ""
}

// Gone lists what a text cites that is known to be gone: paths that commits
// once had, and tasks that their runner lacks.
func (c *Checker) Gone(text string) []string {
	return c.gone(text, func(file string) bool { return c.touched()[file] != nil })
}

// suspect is Gone, along with missing files in folders that the project has.
func (c *Checker) suspect(text string) []string {
	return c.gone(text, func(file string) bool {
		top, _, nested := strings.Cut(file, "/")
		return nested && path.Ext(file) != "" && !c.missing(top) || c.touched()[file] != nil
	})
}

func (c *Checker) gone(text string, belongs func(file string) bool) (gone []string) {
	paths, commands := cited(text)
	for _, file := range paths {
		// A bare name may mean a file in any folder.
		if strings.Contains(file, "/") && c.missing(file) && belongs(file) {
			gone = append(gone, file)
		}
	}
	for _, command := range commands {
		if defined, certain := c.defines(command); certain && !defined {
			gone = append(gone, command)
		}
	}
	return gone
}
