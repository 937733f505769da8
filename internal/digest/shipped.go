package digest

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// landing is one step of the default branch: a commit, a merge or a rebased run.
type landing struct {
	Change
	sort    sort
	branch  string         // the branch merged, if the message names it
	raw     string         // the title before tidying, as a revert would quote it
	commit  *event.Event   // the last one on the default branch
	members []*event.Event // the commits that hold the work, oldest first
}

// shipper reads the default branch's history as landings.
type shipper struct {
	history
	trunk string // the default branch's name
	ours  func(path string) bool
	seen  map[string]bool
}

// landings returns what landed up to tip, oldest first.
func (s *shipper) landings(tip string) []landing {
	var all []landing
	for _, c := range slices.Backward(s.firstParents(tip, s.seen)) {
		s.seen[c.ID] = true
		m := readMessage(c)
		switch {
		case len(c.Items) < 2:
			all = s.land(all, c, m, []*event.Event{c}, true)
		case m.ref == "" && m.branch == s.trunk:
			// After a `git pull`, the default branch's own history is the second parent.
			all = append(all, s.landings(c.Items[1])...)
		default:
			members, whole := s.claim(c.Items[1:], s.seen)
			all = s.land(all, c, m, members, whole)
		}
	}
	return all
}

// DateCorrection starts the subject of the commits that checkpoint makes.
const DateCorrection = "Correct the last session date in "

// isOurs reports whether a commit holds nothing but brainsyncd's own writing.
func (s *shipper) isOurs(c *event.Event) bool {
	return onlyTouches(c, s.ours) || strings.HasPrefix(c.Summary, DateCorrection)
}

// land appends the landing of c, unless it holds no work.
func (s *shipper) land(all []landing, c *event.Event, m message, members []*event.Event, whole bool) []landing {
	if s.isOurs(c) {
		return all
	}
	members = s.work(members)
	if m.title == "" && len(members) > 0 {
		m.title = readMessage(lead(members)).title
	}
	l := landing{Change: Change{ID: c.ID, Time: c.Time, Ref: m.ref}, branch: m.branch, raw: m.title, commit: c, members: members}
	if l.Title, l.sort = readTitle(m.title); l.Title == "" {
		return all
	}
	bot := len(members) > 0 && !slices.ContainsFunc(members, func(c *event.Event) bool { return !byBot(c) })
	bot = bot || patterns().translations.MatchString(m.title) // these services commit under a person's name
	switch {
	case strings.HasPrefix(m.branch, "dependabot/") || strings.HasPrefix(m.branch, "renovate/") || onlyTouches(c, IsLockFile),
		bot && (strings.Contains(c.Author, "dependabot") || strings.Contains(strings.ToLower(c.Author), "renovate")):
		l.sort = dependency
	case bot && l.sort != dependency && l.sort != release:
		l.sort = automated
	}
	l.Routine = bot || l.sort == dependency
	if whole {
		l.count()
	}
	return append(all, l)
}

// work drops the commits that hold none: merges, our own files, and reverts with what they undo.
func (s *shipper) work(commits []*event.Event) []*event.Event {
	var kept []*event.Event
	for _, c := range commits {
		hash, _ := revertTarget(c)
		if i := slices.IndexFunc(kept, func(k *event.Event) bool { return hash != "" && strings.HasPrefix(k.ID, hash) }); i >= 0 {
			kept = slices.Delete(kept, i, i+1)
		} else if len(c.Items) < 2 && !s.isOurs(c) {
			kept = append(kept, c)
		}
	}
	return kept
}

func onlyTouches(c *event.Event, match func(string) bool) bool {
	return len(c.Paths) > 0 && c.Count <= len(c.Paths) && !slices.ContainsFunc(c.Paths, func(file string) bool { return !match(file) })
}

// lead picks the commit that best names a group: of the weightiest sort, the
// one that changes most files.
func lead(commits []*event.Event) *event.Event {
	return slices.MaxFunc(commits, func(a, b *event.Event) int {
		_, sortA := readTitle(a.Summary)
		_, sortB := readTitle(b.Summary)
		return cmp.Or(cmp.Compare(sortA, sortB), cmp.Compare(a.Count, b.Count))
	})
}

// count fills in what the members say of a landing.
func (l *landing) count() {
	l.Commits, l.Features, l.Fixes = len(l.members), 0, 0
	var files []string
	labelled := 0
	for _, c := range l.members {
		l.Files = max(l.Files, l.commit.Count, c.Count)
		files = append(files, c.Paths...)
		if match := patterns().prefix.FindStringSubmatch(c.Summary); match != nil {
			labelled++
			switch sortOf(c.Summary, c.Summary, strings.ToLower(match[1])) {
			case feature:
				l.Features++
			case fix:
				l.Fixes++
			default:
			}
		}
	}
	if 2*labelled <= len(l.members) {
		l.Features, l.Fixes = 0, 0 // a tally of a minority would misstate the whole
	}
	if !slices.ContainsFunc(l.members, func(c *event.Event) bool { return c.Count > len(c.Paths) }) {
		l.Area = area(files)
	}
}

func revertTarget(c *event.Event) (hash, ref string) {
	if match := patterns().reverts.FindStringSubmatch(c.Detail); match != nil {
		return match[1], match[2]
	}
	return "", ""
}

// revertWindow is how soon a revert must follow to cancel a change. Later,
// people have lived with the change, and taking it back is news.
const revertWindow = 14 * 24 * time.Hour

// cancelReverts removes each revert with what it undid. Reverting the revert brings the change back.
func cancelReverts(all []landing) []landing {
	var kept []landing
	undone := map[string]landing{} // by the revert's id
	var reverts []landing
	for _, l := range all {
		if !strings.HasPrefix(strings.ToLower(l.raw), "revert") && !strings.HasPrefix(l.raw, "Reapply ") {
			kept = append(kept, l)
		} else if i := l.undoes(reverts); i >= 0 {
			original := undone[reverts[i].ID]
			l.Title, l.sort, l.Routine = original.Title, original.sort, original.Routine
			kept, reverts = append(kept, l), slices.Delete(reverts, i, i+1)
		} else if i := l.undoes(kept); i >= 0 {
			undone[l.ID], reverts = kept[i], append(reverts, l)
			kept = slices.Delete(kept, i, i+1)
		} else {
			kept = append(kept, l)
		}
	}
	return kept
}

// undoes returns the index of the recent landing that l reverts whole, or -1.
func (l *landing) undoes(earlier []landing) int {
	var hashes, refs []string
	for _, c := range append([]*event.Event{l.commit}, l.members...) {
		hash, ref := revertTarget(c)
		hashes, refs = append(hashes, hash), append(refs, ref)
	}
	names := func(id string) bool {
		return slices.ContainsFunc(hashes, func(hash string) bool { return hash != "" && strings.HasPrefix(id, hash) })
	}
	quoted := ""
	if match := patterns().revert.FindStringSubmatch(l.raw); match != nil {
		quoted = patterns().squash.ReplaceAllString(match[1]+match[2], "")
	}
	for i, e := range slices.Backward(earlier) {
		if l.Time.Sub(e.Time) > revertWindow {
			break
		}
		if names(e.ID) || len(e.members) == 1 && names(e.members[0].ID) || e.Ref != "" && slices.Contains(refs, e.Ref) || quoted == e.raw {
			return i
		}
	}
	return -1
}

// foldRuns joins the commits that one rebase-merge put on the branch together.
func foldRuns(all []landing) []landing {
	replayed := func(l landing) bool {
		return l.commit.Type == event.Replayed && len(l.commit.Items) == 1 && l.Ref == "" && !l.Routine && len(l.members) == 1
	}
	var folded []landing
	for start := 0; start < len(all); {
		l, end := all[start], start+1
		for ; end < len(all) && replayed(all[start]) && replayed(all[end]) &&
			all[end].commit.Author == l.commit.Author && all[end].Time.Sub(l.Time) <= 2*time.Second; end++ {
			l.ID, l.Time, l.commit = all[end].ID, all[end].Time, all[end].commit
			l.members = append(slices.Clip(l.members), l.commit)
		}
		if end > start+1 {
			l.Title, l.sort = readTitle(lead(l.members).Summary)
			l.count()
		}
		folded, start = append(folded, l), end
	}
	return folded
}

// changes turns landings into the digest's list, newest first, with each day's
// routine work as one entry.
func changes(all []landing) []Change {
	type day struct{ index, updates, others int }
	var list []Change
	days := map[string]*day{}
	usual := usualArea(all)
	// Where most changes are to a README or to tests, those are the product.
	hasProduct := 2*countFunc(all, landing.keepsHouse) <= countFunc(all, func(l landing) bool { return !l.Routine })
	for _, l := range slices.Backward(all) {
		if l.Area == usual {
			l.Area = ""
		}
		if l.Minor = l.sort <= release || hasProduct && l.keepsHouse(); !l.Routine {
			list = append(list, l.Change)
			continue
		}
		date := l.Time.Format(time.DateOnly)
		if days[date] == nil {
			days[date] = &day{index: len(list)}
			list = append(list, Change{ID: l.ID, Time: l.Time, Routine: true})
		}
		d := days[date]
		if l.sort == dependency {
			d.updates++
		} else {
			d.others++
		}
		c := &list[d.index]
		c.Commits, c.Updates = d.updates+d.others, d.updates
		c.Title = cmp.Or(some(d.updates, "dependency update"), some(d.others, "automated commit"))
	}
	return list
}

// keepsHouse reports whether a person's change is upkeep by its files, whatever its title.
func (l landing) keepsHouse() bool {
	return !l.Routine && l.sort != feature && len(l.members) > 0 &&
		!slices.ContainsFunc(l.members, func(c *event.Event) bool { return !onlyTouches(c, isHousekeeping) })
}

// usualArea is the folder that most changes are in, where naming it would say nothing.
func usualArea(all []landing) string {
	var areas []string
	for _, l := range all[max(0, len(all)-maxShipped):] {
		if l.Area != "" {
			areas = append(areas, l.Area)
		}
	}
	for _, candidate := range areas {
		if n := countFunc(areas, func(area string) bool { return area == candidate }); n >= 5 && 2*n > len(areas) {
			return candidate
		}
	}
	return ""
}
