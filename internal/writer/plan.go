package writer

import (
	"cmp"
	"errors"
	"fmt"
)

func (f File) look(d *draft) sighting {
	s := sighting{record: d.ledger.record(d.run.fileKey(d.target)), have: d.after.print(), rebuild: f.Main}
	s.want = fingerprint(d.scrub(f.Content))
	if s.Origin != whole && (f.Content != "" || s.Origin == seeded) {
		// A file made for parts, or by a merge, holds more than this planner knows of.
		s.Hash, s.Earlier = "", nil
	}
	s.accepted = s.Hash == "" && d.after.exists && f.Adopt != nil && isText(d.after.data) && f.Adopt(d.text())
	return s
}

func (f File) plan(d *draft, owner Target) (Result, error) {
	if !within(f.Group, d.target.Path) {
		return Result{}, fmt.Errorf("the file is not in its group %q", f.Group)
	}
	key, s := d.run.fileKey(d.target), f.look(d)
	if d.group = cleanPath(f.Group); f.Content == "" {
		d.group = s.Group
	}
	outcome, err := s.decide(d.run.By)
	if err == nil && outcome == Updated && !isText(d.after.data) {
		err = held(NotText)
	}
	if err != nil {
		return Result{}, err
	}
	switch outcome {
	case Created:
		d.create(&s.record, f.Mode)
		d.after = content{d.scrub(f.Content), true}
	case Updated:
		d.after.data = splice(d.after.data, Span{0, len(d.text())}, plain(d.scrub(f.Content)))
	case Removed:
		d.remove()
	}
	if outcome != Unchanged {
		d.written[key] = s.want
	}
	if s.want != nothing {
		s.wrote(owner, s.want)
		s.Origin, s.Main, s.Group = whole, f.Main, d.group
		d.ledger.put(key, s.record)
	}
	return Result{Outcome: outcome}, nil
}

func (Remove) plan(d *draft, owner Target) (Result, error) { return File{}.plan(d, owner) }

func (w Rewrite) plan(d *draft, owner Target) (Result, error) {
	if !isText(d.after.data) {
		return Result{}, held(NotText)
	}
	data, err := w.Func(d.after.data, d.after.exists)
	next := content{d.scrubAdded(d.after.data, data), d.after.exists || data != ""}
	if errors.Is(err, ErrDelete) {
		next = content{}
	} else if err != nil {
		return Result{}, err
	}
	if next == d.after {
		return Result{Outcome: Unchanged}, nil
	}

	key := d.run.fileKey(d.target)
	s := sighting{record: d.ledger.record(key), have: d.after.print(), want: next.print(), rebuild: !w.Output}
	switch {
	case s.state() == Deleted:
		return Result{}, held(WasDeleted)
	case d.run.By == Daemon && s.undone():
		return Result{}, held(WasUndone)
	}
	d.shared, d.written[key] = true, s.want
	if !next.exists {
		d.remove()
		return Result{Outcome: Removed}, nil
	}
	outcome := Updated
	if !d.after.exists {
		outcome = Created
		d.create(&s.record, w.Mode)
		if s.Origin = rewritten; w.Output {
			s.Seed = undatedPrint(next.data, nil)
		}
	}
	if outcome == Created || s.Origin == rewritten && s.matches(s.have) {
		owner.Project = cmp.Or(owner.Project, s.Target.Project) // a merge need not know whose the file is
		s.wrote(owner, s.want)
	}
	if s.Target.Path != "" {
		s.Undone, s.Resumed = "", false
		d.ledger.put(key, s.record)
	}
	d.after = next
	return Result{Outcome: outcome}, nil
}
