package checkpoint

import (
	"context"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
)

// Commit is a commit that touches the project.
type Commit struct {
	Hash    string    `json:"hash"`
	Short   string    `json:"short"`
	Time    time.Time `json:"time"` // when it was written, which a rebase keeps
	Subject string    `json:"subject"`

	bot bool
}

// Why says why a commit is no session.
type Why string

// The reasons.
const (
	Bot         Why = "bot"
	Bulk        Why = "bulk"
	ContextOnly Why = "context-only"
)

// Passed counts the commits that were passed over for one reason.
type Passed struct {
	Why   Why `json:"why"`
	Count int `json:"count"`

	days []string
}

const (
	recentCommits = 10
	maxExamined   = 200 // commits by people, each at the cost of one git run
	bulkProjects  = 3
	bulkFiles     = 10
)

// history reads the commits of one folder of a repository.
type history struct {
	top, folder string // folder is "" for the whole repository
	contextFile string
	log         []Entry
	in          Input
}

// Prefetch asks git what Check will as a rule ask about a whole repository, so
// that a context that remembers has the answers ready.
func Prefetch(ctx context.Context, root string) {
	repo, err := git.Open(ctx, root)
	if err != nil || repo.Top != root || !HasContext(root) {
		return
	}
	h := history{top: root}
	if commits, _, _ := h.list(ctx, recentCommits); len(commits) > 0 { // Check meets the same fault
		h.files(ctx, commits[0])
	}
}

// read finds the last session. It reads further back only while it has found none.
func (h history) read(ctx context.Context, r *Report) error {
	seen, examined := map[string]bool{}, 0
	for _, limit := range []int{recentCommits, 500, -1} {
		commits, more, err := h.list(ctx, limit)
		if err != nil {
			return err
		}
		r.Commits = commits[:min(len(commits), recentCommits)]
		for _, c := range commits {
			if seen[c.Hash] {
				continue
			}
			seen[c.Hash] = true
			why := Bot
			if !c.bot {
				if examined++; examined > maxExamined {
					return nil
				}
				why = h.classify(ctx, c)
			}
			if why == "" {
				r.LastCommit, r.Interval = &c, Interval(r.Now.Sub(c.Time))
				return ctx.Err()
			}
			r.passOver(c, why)
		}
		if !more {
			break
		}
	}
	return nil
}

func (r *Report) passOver(c Commit, why Why) {
	i := slices.IndexFunc(r.Passed, func(p Passed) bool { return p.Why == why })
	if i < 0 {
		i, r.Passed = len(r.Passed), append(r.Passed, Passed{Why: why})
	}
	r.Passed[i].Count++
	r.Passed[i].days = append(r.Passed[i].days, day(c.Time))
}

// list returns the folder's last commits, the latest written first.
func (h history) list(ctx context.Context, limit int) (commits []Commit, more bool, err error) {
	args := []string{
		"log", "-z", "--no-merges", "--no-follow", "--encoding=UTF-8", "--format=%H%n%h%n%at%n%aN%n%ae%n%s",
		"--max-count=" + strconv.Itoa(limit), "--ignore-missing", "HEAD", "--",
	}
	if h.folder != "" {
		args = append(args, ":(literal)"+h.folder)
	}
	out, err := git.Ask(ctx, h.top, args...)
	records := git.Fields(out)
	for _, record := range records {
		f := strings.SplitN(record, "\n", 6)
		if len(f) < 6 {
			continue
		}
		seconds, _ := strconv.ParseInt(f[2], 10, 64) // git prints a broken date as nothing
		c := Commit{Hash: f[0], Short: f[1], Time: time.Unix(seconds, 0).In(h.in.Now.Location()), Subject: f[5]}
		c.bot = gitlog.IsBot(f[3], f[4]) && !digest.IsAgent(f[3])
		if !h.in.AsOf || !c.Time.After(h.in.Now) {
			c.Subject = line(c.Subject)
			commits = append(commits, c)
		}
	}
	slices.SortStableFunc(commits, func(a, b Commit) int { return b.Time.Compare(a.Time) })
	return commits, len(records) == limit, err
}

// classify says why a person's commit is no session, or "" if it is one.
func (h history) classify(ctx context.Context, c Commit) Why {
	if h.folder == "" && !isSweep(c.Subject) && h.touchesWork(ctx, c) {
		return ""
	}
	files := h.files(ctx, c, "-r")
	var own []string
	for _, file := range files {
		if rel, inside := h.below(file); inside {
			own = append(own, rel)
		}
	}
	switch {
	case h.isBulk(c, files, len(own)):
		return Bulk
	case len(own) == 0 || slices.ContainsFunc(own, func(file string) bool { return !h.isContext(file) }):
		return ""
	case slices.ContainsFunc(h.log, func(e Entry) bool { return e.Date == day(c.Time) && slices.Contains(own, e.File) }):
		return "" // it logs that day's session, whose work lies elsewhere
	default:
		return ContextOnly
	}
}

// touchesWork looks at a commit's top level alone, which is quick however large it is.
func (h history) touchesWork(ctx context.Context, c Commit) bool {
	notes, _, _ := strings.Cut(h.contextFile, "/")
	return slices.ContainsFunc(h.files(ctx, c), func(name string) bool { return name != notes && name != sessionsDir && !h.isContext(name) })
}

// files lists what a commit changes. Where a partial clone lacks the trees it
// lists nothing, and the commit counts as a session.
func (h history) files(ctx context.Context, c Commit, options ...string) []string {
	out, _ := git.Ask(ctx, h.top, slices.Concat([]string{"diff-tree", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames"}, options, []string{c.Hash})...)
	return git.Fields(out)
}

func (h history) below(file string) (string, bool) {
	if h.folder == "" {
		return file, true
	}
	return strings.CutPrefix(file, h.folder+"/")
}

func (h history) isContext(file string) bool {
	return file == h.contextFile || path.Dir(file) == sessionsDir && digitAt(path.Base(file), 0) && isMarkdown(file) ||
		spelling([]string{contextName, referenceName, "STATUS.md"}, file) != ""
}

// isBulk reports whether a commit swept over the project along with much else.
func (h history) isBulk(c Commit, files []string, own int) bool {
	if len(files) > bulkFiles && isSweep(c.Subject) {
		return true
	}
	if h.folder == "" {
		return false
	}
	parent, _ := path.Split(h.folder)
	siblings, outside := map[string]bool{}, 0
	for _, file := range files {
		if rel, ok := strings.CutPrefix(file, parent); !ok {
			outside++
		} else if sibling, _, inFolder := strings.Cut(rel, "/"); inFolder {
			siblings[sibling] = true
		}
	}
	// In a repository of code, one feature may well reach into several packages.
	incidental := path.Base(parent) == projectsDir || own*4 <= len(files)
	return incidental && (len(siblings) > bulkProjects || outside > bulkFiles)
}

// isSweep reports whether a subject speaks of a mechanical change.
func isSweep(subject string) bool {
	subject = strings.ToLower(subject)
	if kind, rest, typed := strings.Cut(subject, ": "); typed && (strings.HasPrefix(kind, "style") || kind == "bulk") {
		return true
	} else if typed && strings.HasPrefix(kind, "chore") {
		subject = rest
	}
	for _, verb := range []string{"run ", "apply ", "add ", "update ", "normalize ", "normalise "} {
		subject = strings.TrimPrefix(subject, verb)
	}
	return lex.StartsWith(subject,
		"reformat", "format all", "format code", "format everything", "format with", "formatting", "gofmt", "go fmt", "cargo fmt", "rustfmt", "prettier",
		"clang-format", "ruff format", "license header", "licence header", "copyright", "line endings", "bulk reformat", "bulk rename",
	)
}

// uncommitted lists the changed files of the folder that are more than its notes.
func (h history) uncommitted(ctx context.Context) (work []string, err error) {
	status, err := git.ReadStatus(ctx, path.Join(h.top, h.folder))
	for _, change := range status.Changes {
		if rel, inside := h.below(change.Path); inside && rel != "" && rel != sessionsDir+"/" && !h.isContext(rel) {
			work = append(work, rel)
		}
	}
	return work, err
}
