package gitlog

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
)

const (
	maxCommits = 10_000 // per read, newest first
	maxPaths   = 40
	maxSubject = 300
	maxBody    = 1000
)

// OnlyNewest reports whether a project's stored commits, so many, lack older ones.
func OnlyNewest(ctx context.Context, p project.Project, stored int) bool {
	if stored == 0 || stored < maxCommits && p.Origin.Subfolder == "" {
		return false
	}
	// Where git fails, the read of the commits reports it.
	older, _ := git.Run(ctx, p.Root, "rev-list", "--max-count=1", "--skip="+strconv.Itoa(max(maxCommits, stored)), "HEAD")
	return len(older) > 0
}

// commit is one commit as git log prints it.
type commit struct {
	hash, tree          string
	parents             []string
	author, email       string
	authored, committed int64
	subject, body       string
	paths               []string // the first maxPaths
	changed             int
}

// A record starts with an empty field, which no path can be. Paths follow it.
const (
	commitFormat = "--format=%x00%H%x00%T%x00%P%x00%aN%x00%ae%x00%at%x00%ct%x00%s%x00%b"
	commitFields = 9
)

// revisions is git's --stdin form of "reachable from these but not from those".
func revisions(from, not []string) []byte {
	var text []byte
	for _, hash := range from {
		text = append(text, hash+"\n"...)
	}
	for _, hash := range not {
		text = append(text, "^"+hash+"\n"...)
	}
	return text
}

// readLog lists commits, newest first. If git fails midway, it returns those
// that were printed along with the error.
func readLog(ctx context.Context, root string, revs []byte, options ...string) ([]*commit, error) {
	out, err := git.RunWithInput(ctx, root, revs, slices.Concat([]string{
		"log", "-z", commitFormat, "--encoding=UTF-8", "--max-count=" + strconv.Itoa(maxCommits), "--ignore-missing", "--stdin",
	}, options)...)
	return parseLog(string(out)), err
}

// readChanges is readLog with each commit's paths below root. It reads names
// only, as finding renames or counting lines would need blobs that a partial
// clone lacks.
func readChanges(ctx context.Context, root string, subfolder bool, revs []byte, options ...string) ([]*commit, error) {
	diff := slices.Concat(options, []string{"--name-only", "--no-renames", "--root", "--diff-merges=first-parent", "--no-ext-diff", "--no-textconv"})
	if subfolder {
		// Every commit is listed, so that parents can be followed past those that touch nothing here.
		diff = append(diff, "--relative", "--no-follow", "--full-history", "--sparse", "--", ".")
	}
	detailed, err := readLog(ctx, root, revs, diff...)
	if !lacksObjects(err) {
		return detailed, err
	}
	// A treeless clone has commits whose paths cannot be known without a fetch.
	commits, err := readLog(ctx, root, revs, options...)
	known := byHash(detailed)
	for i, c := range commits {
		if known[c.hash] != nil {
			commits[i] = known[c.hash]
		}
	}
	return commits, err
}

func lacksObjects(err error) bool {
	failure, ok := errors.AsType[*git.Error](err)
	return ok && lex.Contains(failure.Stderr, "promisor", "unable to read tree")
}

func parseLog(out string) []*commit {
	var commits []*commit
	next := func() (field string) {
		field, out, _ = strings.Cut(out, "\x00")
		return field
	}
	for out != "" {
		field := next()
		if field == "" {
			var f [commitFields]string
			for i := range f {
				f[i] = next()
			}
			c := &commit{hash: f[0], tree: f[1], parents: strings.Fields(f[2]), author: f[3], email: f[4], subject: f[7], body: f[8]}
			c.authored, _ = strconv.ParseInt(f[5], 10, 64) // git prints a broken date as nothing
			c.committed, _ = strconv.ParseInt(f[6], 10, 64)
			if c.hash != "" {
				commits = append(commits, c)
			}
			out = strings.TrimPrefix(out, "\n") // parts the message from the paths
		} else if len(commits) > 0 {
			c := commits[len(commits)-1]
			if c.changed++; c.changed <= maxPaths {
				c.paths = append(c.paths, redact.String(field))
			}
		}
	}
	return commits
}

func byHash(commits []*commit) map[string]*commit {
	index := make(map[string]*commit, len(commits))
	for _, c := range commits {
		index[c.hash] = c
	}
	return index
}

func (c *commit) event() event.Event {
	kind := ""
	if c.committed > c.authored {
		kind = event.Replayed
	}
	return event.Event{
		Type: kind,
		ID:   c.hash, Time: time.Unix(c.committed, 0), Source: event.Git, Kind: event.Commit,
		Summary: clean(c.subject, maxSubject), Detail: clean(c.body, maxBody), Author: clean(c.author, maxSubject),
		Items: c.parents, Paths: c.paths, Count: c.changed, Machine: IsBot(c.author, c.email),
	}
}

// clean redacts before it clips, since half a secret is no longer recognised.
func clean(text string, limit int) string {
	text = strings.TrimSpace(redact.String(text))
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// IsBot reports whether a commit's author is a program.
func IsBot(author, email string) bool {
	name := strings.ToLower(author)
	return strings.Contains(email, "[bot]@") || strings.HasPrefix(email, "bot@") || email == "actions@github.com" || email == "action@github.com" ||
		lex.EndsWith(name, "[bot]", "(bot)", "-bot", "_bot", " bot", " robot") ||
		slices.Contains([]string{"dependabot", "renovate", "github-actions", "github actions", "github action"}, name)
}
