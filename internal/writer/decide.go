package writer

// sighting is the three things to compare: wanted, actual and last written.
type sighting struct {
	record
	have, want string // fingerprints, or nothing
	accepted   bool   // the planner takes the actual text for ours
	rebuild    bool   // a main output whose file is missing
}

func (s sighting) state() State {
	switch {
	case s.have == nothing && (s.Hash == "" || s.Resumed || s.rebuild):
		return Absent
	case s.have == nothing:
		return Deleted
	case s.matches(s.have) || s.have == s.want || s.accepted || s.Resumed:
		return Ours
	case s.Hash == "":
		return Foreign
	}
	return Edited
}

// reason is why nothing in this state is written; "" if it may be.
func (s State) reason() Reason {
	return map[State]Reason{Edited: WasEdited, Deleted: WasDeleted, Foreign: NotOurs}[s]
}

// decide says what to do. A hold comes as an error.
func (s sighting) decide(by Actor) (Outcome, error) {
	state := s.state()
	switch {
	case s.have == s.want, s.want == nothing && state == Foreign:
		return Unchanged, nil
	case state.reason() != "":
		return Held, held(state.reason())
	case by == Daemon && s.undone():
		return Held, held(WasUndone)
	case s.want == nothing:
		return Removed, nil
	case s.have == nothing:
		return Created, nil
	}
	return Updated, nil
}

// undone reports whether writing would repeat what the user undid. An undone
// update gives way to newer text; an undone creation is like a deletion.
func (s sighting) undone() bool {
	return s.Undone != "" && (s.Undone == s.want || s.have == nothing && !s.rebuild)
}
