package writer

import (
	"errors"
	"slices"
)

// byRepo gathers the changed project files by their checkout.
func (r *run) byRepo(drafts []*draft) map[*repo][]*draft {
	repos := map[*repo][]*draft{}
	for _, d := range drafts {
		if d.target.Place == Project && d.dirty() {
			if p := r.repoOf(d.site); p != nil {
				repos[p] = append(repos[p], d)
			}
		}
	}
	return repos
}

// askGit gives up the daemon's changes that git status would show.
func (r *run) askGit(drafts []*draft) {
	if r.By == User || r.WriteTracked {
		return
	}
	for p, drafts := range r.byRepo(drafts) {
		if err := r.keepStatus(p, drafts); err != nil {
			for _, d := range drafts {
				d.abandon(err)
			}
		}
	}
}

func (r *run) keepStatus(p *repo, drafts []*draft) error {
	var paths, comeOrGo []string
	for _, d := range drafts {
		paths = append(paths, p.rel(d.site))
	}
	tracked, err := r.tracked(p, paths)
	if err != nil {
		return err
	}
	for i, d := range drafts {
		if tracked[paths[i]] {
			d.abandon(held(Tracked))
		} else if d.creates() || d.removes() {
			comeOrGo = append(comeOrGo, paths[i])
		}
	}
	rules, err := r.ignoreRules(p, comeOrGo)
	for i, d := range drafts {
		if rule := rules[paths[i]]; err == nil && (d.creates() && rule.beatsExclude() || d.removes() && !rule.ignores()) {
			d.abandon(held(Visible))
		}
	}
	return err
}

// hide lists the files that are about to appear, and the name they are staged under.
func (r *run) hide(drafts []*draft) {
	for p, drafts := range r.byRepo(drafts) {
		err := r.editExclude(p, func(patterns map[string]bool) {
			patterns[tempPattern] = true
			for _, d := range drafts {
				if d.hide {
					patterns[pattern(p.rel(d.site))] = true
				}
			}
		})
		for _, d := range drafts {
			if err != nil && d.hide {
				d.abandon(err)
			}
		}
	}
}

// shown reports whether a file is in a checkout and not hidden by us.
func (r *run) shown(t Target) bool {
	found, err := r.locate(t)
	if err != nil {
		return false
	}
	p := r.repoOf(found)
	return p != nil && !p.hides(found)
}

// listing is a project file whose exclude line may have to come or go.
type listing struct {
	record
	path   string // from the top of the work tree
	reveal bool
}

// tidy takes the exclude line from each of a project's files that is gone,
// edited or tracked, and gives one to those made before there was a repository.
// It looks at the recorded files and at the touched ones.
func (r *run) tidy(tree Target, touched []Target, changed bool) error {
	records := r.records(filePrefix, tree)
	for _, t := range touched {
		if !slices.ContainsFunc(records, func(rec record) bool { return cleanPath(rec.Target.Path) == cleanPath(t.Path) }) {
			records = append(records, record{Target: t})
		}
	}
	repos := map[*repo][]listing{}
	for _, rec := range records {
		found, err := r.locate(rec.Target)
		if err != nil {
			continue
		}
		p := r.repoOf(found)
		if p == nil {
			continue
		}
		listings := repos[p]
		if rec.Unversioned || p.hides(found) {
			now, _, err := found.read()
			theirs := err == nil && (!now.exists || rec.Hash != "" && !rec.matches(now.print()))
			asked := r.Track && slices.ContainsFunc(touched, func(t Target) bool { return cleanPath(t.Path) == cleanPath(rec.Target.Path) })
			listings = append(listings, listing{rec, p.rel(found), theirs || asked})
		}
		repos[p] = listings
	}
	var errs []error
	for p, listings := range repos {
		// The daemon remembers the index; a command would have to run git every time.
		errs = append(errs, r.relist(p, listings, changed || r.By == Daemon))
	}
	return errors.Join(errs...)
}

func (r *run) relist(p *repo, listings []listing, checkIndex bool) error {
	var paths []string
	for _, l := range listings {
		if checkIndex || l.Unversioned {
			paths = append(paths, l.path)
		}
	}
	tracked, err := r.tracked(p, paths)
	if err != nil {
		return err
	}
	theirGroups := map[string]bool{}
	for _, l := range listings {
		// Half a skill must not get committed.
		if l.Group != "" && (l.reveal || tracked[l.path]) {
			theirGroups[l.Group] = true
		}
	}
	if len(listings) == 0 && !p.patterns()[tempPattern] {
		return nil
	}
	err = r.editExclude(p, func(patterns map[string]bool) {
		for _, l := range listings {
			if l.reveal || tracked[l.path] || theirGroups[l.Group] {
				delete(patterns, pattern(l.path))
			} else if l.Unversioned {
				patterns[pattern(l.path)], patterns[tempPattern] = true, true
			}
		}
		if len(patterns) == 1 {
			delete(patterns, tempPattern)
		}
	})
	for _, l := range listings {
		if l.Unversioned && err == nil {
			l.Unversioned = false
			r.ledger.put(r.fileKey(l.Target), l.record)
		}
	}
	return err
}
