package registry

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

const (
	maxDescription      = 160
	activeKey, notesKey = "active ", "notes "
)

// Work is one row of the work log.
type Work struct {
	Date        string `json:"date"`
	Type        string `json:"type"`
	Description string `json:"description"`
	Epic        string `json:"epic,omitempty"`
	Done        bool   `json:"done"`

	key  string
	time time.Time
}

// units lists the project's work, oldest first: what shipped, and the sessions
// whose work has not.
func (p *planner) units() []Work {
	var all []Work
	unit := func(key string, at time.Time, description, branch string, c digest.Change, done bool) {
		w := Work{Date: p.date(at), Description: markdown.Clip(description, maxDescription), Done: done, key: key, time: at}
		w.Type, w.Epic = p.classify(description, branch, c)
		if w.Type == "fix" { // the row's type says so
			w.Description = strings.TrimPrefix(w.Description, "Fix: ")
		}
		all = append(all, w)
	}
	d := p.Digest
	for _, c := range slices.Backward(d.Shipped) {
		if !c.Routine {
			unit(c.ID, c.Time, c.Summary(), "", c, true)
		}
	}
	for _, s := range d.Sessions {
		active := d.Active != nil && d.Active.Session == s.ID
		shipped := slices.ContainsFunc(d.Shipped, func(c digest.Change) bool { return !c.Routine && !c.Time.Before(s.Start) })
		if len(s.Files) > 0 && s.Request != "" && (active || !shipped) {
			unit(s.ID+" "+p.date(s.End), s.End, p.describe(s), s.Branch, digest.Change{}, !active && len(s.Commits) > 0)
		}
	}
	if w := d.Active; w != nil && w.Basis != digest.Asked {
		unit(activeKey+p.date(w.Touched)+" "+w.Text, w.Touched, w.Text, w.Branch, digest.Change{}, false)
	}
	slices.SortStableFunc(all, func(a, b Work) int { return a.time.Compare(b.time) })
	return all
}

// describe names a session's work. Its last request is often only a remark
// on the way; then its last commit or its branch says more.
func (p *planner) describe(s digest.Session) string {
	request := politeness().ReplaceAllString(s.Request, "")
	trunk := s.Branch == "" || s.Branch == "main" || s.Branch == "master" || p.Digest.Tree != nil && s.Branch == p.Digest.Tree.Default
	switch {
	case workWords().MatchString(request) || otherOrders().MatchString(request):
		return strings.TrimSuffix(request, "?")
	case len(s.Commits) > 0:
		return s.Commits[len(s.Commits)-1]
	case !trunk:
		return p.Say("Work on ", "Trabalho em ") + markdown.Code(s.Branch)
	}
	return s.Request
}

var (
	politeness = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^((please|now|also|just|let'?s|(can|could|would) (you|we)),? )+`)
	})
	otherOrders = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(update|make|write|move|change|replace|extract|migrate|document|test|handle|improve|rewrite|split|convert|set up|port)\b`)
	})
	workWords = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^\W*(?:(?P<spike>spike|poc\b|investigat|explor|prototyp|experiment|research)|(?P<fix>fix|bug|hotfix|repair|resolv|corrig|correct)|` +
			`(?P<feature>feat|add(?:s|ed|ing)?\b|implement|support|introduc|creat|build|adicion|cria)|(?P<chore>chore|refactor|clean|bump|renam|remov|upgrad|tidy))`)
	})
	storyID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bstory[ /#-]?\d`) })
)

// classify goes by the epic or story that the work names, then by its commits'
// own labels, then by the first word of its text or branch.
func (p *planner) classify(text, branch string, c digest.Change) (kind, epic string) {
	for _, id := range p.Epics {
		if tasks.NewKeywords([]string{id}).In(text + " " + branch) {
			epic = id
		}
	}
	story := storyID().MatchString(text + " " + branch)
	switch {
	case (story || epic != "") && p.Dialect == vault.English:
		return "feature", epic
	case story:
		return "story", epic
	case epic != "":
		return "epic", epic
	case c.Features > 0:
		return "feature", ""
	case c.Fixes > 0:
		return "fix", ""
	case c.Minor:
		return "chore", ""
	}
	for _, words := range []string{text, branch} {
		for i, matched := range workWords().FindStringSubmatch(words) {
			if i > 0 && matched != "" {
				return workWords().SubexpNames()[i], ""
			}
		}
	}
	return "task", ""
}
