package gitlog

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// findReplaced lists the commits that were amended, rebased or squashed into
// another, yet stay reachable, say from a backup branch. It goes by the commits
// alone, so a first read and a live one agree. The default branch's history is
// never replaced.
func findReplaced(ctx context.Context, root string, tips []string, refs Refs) ([]string, error) {
	trunk := []string{refs.DefaultTip}
	if refs.DefaultTip == "" || slices.Equal(tips, trunk) {
		return nil, nil
	}
	side, err := readLog(ctx, root, revisions(tips, trunk))
	if err != nil || len(side) == 0 {
		return nil, err
	}
	oldest := slices.MinFunc(side, func(a, b *commit) int { return cmp.Compare(a.authored, b.authored) })
	landed, err := readLog(ctx, root, revisions(trunk, nil), "--max-age="+strconv.FormatInt(oldest.authored, 10))
	if err != nil {
		return nil, err
	}
	return newGraph(side, landed, refs.Head).replaced(), nil
}

// graph holds the commits off the default branch, and those on it that are
// recent enough to have replaced one.
type graph struct {
	side    []*commit // newest first
	all     map[string]*commit
	offMain map[string]*commit
	current map[string]bool // side commits that are checked out

	// The commits that could have replaced one, by what they would share with it.
	byAuthorship map[authorship][]*commit
	byTree       map[string][]*commit
	byMention    map[mention][]*commit
}

// authorship is what amend, rebase and cherry-pick carry over.
type authorship struct {
	email string
	time  int64
}

// mention is a subject as the message of a squash repeats it.
type mention struct{ author, subject string }

func newGraph(side, landed []*commit, head string) *graph {
	commits := slices.Concat(landed, side)
	g := &graph{
		side: side, all: byHash(commits), offMain: byHash(side),
		byAuthorship: map[authorship][]*commit{}, byTree: map[string][]*commit{}, byMention: map[mention][]*commit{},
	}
	g.current = g.sideHistory(head)
	for _, c := range commits {
		key := authorship{c.email, c.authored}
		g.byAuthorship[key] = append(g.byAuthorship[key], c)
		if len(c.parents) != 1 || g.empty(c) {
			continue
		}
		g.byTree[c.tree] = append(g.byTree[c.tree], c)
		title, _, fromPullRequest := strings.Cut(c.subject, " (#")
		lines := strings.Split(c.body, "\n")
		if fromPullRequest {
			lines = append(lines, title)
		}
		for _, line := range lines {
			if key := (mention{c.author, strings.TrimPrefix(strings.TrimSpace(line), "* ")}); key.subject != "" {
				g.byMention[key] = append(g.byMention[key], c)
			}
		}
	}
	return g
}

func (g *graph) replaced() []string {
	gone := map[string]bool{}
	goneSubjects := map[string]bool{}
	for _, c := range slices.Backward(g.side) {
		if squash := g.successor(c, g.byTree[c.tree], nil); squash != nil && !g.empty(c) {
			kept := g.sideHistory(squash.hash)
			for hash := range g.sideHistory(c.hash) {
				gone[hash] = gone[hash] || !kept[hash]
			}
		}
		// A subject alone is weak evidence: it counts only if all before it went too.
		follows := len(c.parents) == 1 && (g.offMain[c.parents[0]] == nil || gone[c.parents[0]])
		_, target, _ := strings.Cut(c.subject, "! ") // "fixup! ...", "squash! ..."
		if g.hasTwin(c) || follows && (goneSubjects[target] || g.successor(c, g.byMention[mention{c.author, c.subject}], nil) != nil) {
			gone[c.hash] = true
			goneSubjects[c.subject] = c.subject != ""
		}
	}
	maps.DeleteFunc(gone, func(_ string, is bool) bool { return !is })
	return slices.Sorted(maps.Keys(gone))
}

// hasTwin allows for scripts, which author unrelated commits within one second.
func (g *graph) hasTwin(c *commit) bool {
	group := g.byAuthorship[authorship{c.email, c.authored}]
	return g.successor(c, group, func(other *commit) bool {
		return other.subject == c.subject || other.committed != c.committed && (len(group) == 2 || slices.Equal(other.parents, c.parents))
	}) != nil
}

// maxCandidates bounds the work on generated histories whose commits all look alike.
const maxCandidates = 64

// successor picks the candidate, on another line of history, that counts in c's place.
func (g *graph) successor(c *commit, candidates []*commit, alike func(*commit) bool) *commit {
	for _, other := range candidates[:min(len(candidates), maxCandidates)] {
		if (alike == nil || alike(other)) && g.outranks(other, c) && !g.descends(other, c) && !g.descends(c, other) {
			return other
		}
	}
	return nil
}

func (g *graph) outranks(a, b *commit) bool {
	if g.offMain[a.hash] == nil {
		return a.committed >= b.authored
	}
	if a.committed == b.committed && g.current[a.hash] != g.current[b.hash] {
		return g.current[a.hash]
	}
	return cmp.Or(cmp.Compare(a.committed, b.committed), cmp.Compare(a.hash, b.hash)) > 0
}

func (g *graph) descends(c, ancestor *commit) bool {
	seen := map[*commit]bool{}
	for stack := []*commit{c}; len(stack) > 0; {
		c, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if c == ancestor {
			return true
		}
		if c != nil && !seen[c] && c.committed >= ancestor.committed {
			seen[c] = true
			for _, parent := range c.parents {
				stack = append(stack, g.all[parent])
			}
		}
	}
	return false
}

// sideHistory is the part of a commit's history that is off the default branch.
func (g *graph) sideHistory(hash string) map[string]bool {
	history := map[string]bool{}
	for stack := []string{hash}; len(stack) > 0; {
		hash, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if c := g.offMain[hash]; c != nil && !history[hash] {
			history[hash] = true
			stack = append(stack, c.parents...)
		}
	}
	return history
}

func (g *graph) empty(c *commit) bool {
	return len(c.parents) > 0 && g.all[c.parents[0]] != nil && g.all[c.parents[0]].tree == c.tree
}
