package writer

import (
	"cmp"
	"errors"
	"os"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// unifyGroups gives up every change to a group of which one file may not be changed.
func (r *run) unifyGroups(drafts []*draft) {
	groups := map[Target][]*draft{}
	for _, d := range drafts {
		if d.group != "" {
			folder := d.target
			folder.Path = d.group
			groups[folder] = append(groups[folder], d)
		}
	}
	for folder, members := range groups {
		if why := r.obstacle(folder, members); why != nil {
			for _, d := range members {
				d.abandon(why)
			}
		}
	}
}

func (r *run) obstacle(folder Target, members []*draft) error {
	judged := map[string]bool{}
	for _, d := range members {
		for _, result := range d.results {
			switch result.Outcome {
			case Held:
				return held(result.Reason)
			case Failed:
				return errors.New(d.target.Path + ": " + result.Error)
			}
		}
		judged[cleanPath(d.target.Path)] = d.after.exists || d.dirty()
	}
	state, err := r.groupState(folder, judged)
	if err == nil && state.reason() != "" {
		return held(state.reason())
	}
	return err
}

// groupState is the state of the recorded files in a folder, but for those to skip.
func (r *run) groupState(folder Target, skip map[string]bool) (State, error) {
	state := Absent
	for _, rec := range r.records(filePrefix, folder) {
		if skip[cleanPath(rec.Target.Path)] || rec.Hash == "" {
			continue
		}
		now, err := r.read(rec.Target)
		if err != nil {
			return "", err
		}
		state = worse(state, sighting{record: rec, have: now.print()}.state())
	}
	return state, nil
}

// worse picks the state that says most about a group.
func worse(a, b State) State {
	rank := map[State]int{Ours: 1, Deleted: 2, Foreign: 3, Edited: 4}
	if cmp.Less(rank[a], rank[b]) {
		return b
	}
	return a
}

// longestDeletion is how long it may take to delete a checkout.
const longestDeletion = time.Minute

// noteMissing tells a deletion from a clean-out. Files that vanish together
// with the main outputs, as after git clean or in a new clone, are forgotten
// and so may be written again. Any other stays deleted, also through a later
// clean-out.
func (r *run) noteMissing(tree Target) {
	missing, mains := r.findMissing(tree)
	if slices.ContainsFunc(missing, func(rec record) bool { return !rec.Gone && !rec.Main }) {
		// Half of a clean-out looks like a deletion, which would be kept for good.
		r.await(func() bool {
			root, err := os.Stat(tree.Root)
			return err != nil || time.Since(root.ModTime()).Abs() >= r.Rest
		})
		if missing, mains = r.findMissing(tree); r.checkRoot(tree) != nil {
			return
		}
	}
	mainMissing := slices.ContainsFunc(missing, func(rec record) bool { return rec.Main })
	// One that git sees may be tracked, and proves nothing.
	mainSurvived := mainMissing && slices.ContainsFunc(mains, func(rec record) bool { return !r.shown(rec.Target) })
	cleanOut := mainMissing && !mainSurvived
	// Only a new clone lacks their exclude lines. The old one's deletion may have taken long enough to mislead us.
	newClone := cleanOut && !slices.ContainsFunc(missing, func(rec record) bool { return rec.Main && !r.shown(rec.Target) })
	for _, rec := range missing {
		switch key := r.fileKey(rec.Target); {
		case rec.Gone && (rec.Noticed.IsZero() || !newClone):
			if !rec.Noticed.IsZero() && r.Now().Sub(rec.Noticed).Abs() > longestDeletion {
				rec.Noticed = time.Time{}
				r.ledger.put(key, rec)
			}
		case cleanOut:
			r.ledger.delete(key)
			r.cleaned = append(r.cleaned, rec.Target)
			for _, part := range r.records(partPrefix, rec.Target) {
				r.ledger.delete(r.partKey(part.Target, part.Key))
			}
		case !rec.Main:
			rec.Gone, rec.Noticed = true, r.Now()
			r.ledger.put(key, rec)
		}
	}
}

// findMissing returns the records of the files that are gone, and of the main outputs that are not.
func (r *run) findMissing(tree Target) (missing, mains []record) {
	for _, rec := range r.records(filePrefix, tree) {
		if rec.Hash == "" || rec.Undone != "" && rec.Main {
			continue
		}
		if project.IsMissing(rec.Target.Abs()) && !markdown.HasStub(rec.Target.Abs()) {
			missing = append(missing, rec)
		} else if rec.Main {
			mains = append(mains, rec)
		}
	}
	return missing, mains
}
