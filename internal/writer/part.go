package writer

import (
	"errors"
	"fmt"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

func (p Part) wanted(d *draft) string { return terminated(plain(d.scrub(p.Text))) }

// look finds the part, and compares it with its record.
func (p Part) look(d *draft) (s sighting, span Span, err error) {
	text, wanted := d.text(), p.wanted(d)
	s = sighting{
		record: d.ledger.record(d.run.partKey(d.target, p.Key)),
		have:   nothing, want: fingerprint(wanted), rebuild: p.Main && !d.before.exists,
	}
	var found bool
	if p.Find != nil {
		span, found = p.Find(text)
	} else if span, found = findByHash(text, s.Hash, s.Size); !found {
		span, found = findByHash(text, s.want, len(wanted))
	}
	if !found || span.Start == span.End && wanted == "" {
		return s, span, nil
	}
	if !startsLine(text, span.Start) || span.End < span.Start || span.End > len(text) {
		return s, span, fmt.Errorf("part %q was found at bytes %d to %d, which are not whole lines", p.Key, span.Start, span.End)
	}
	if strings.HasPrefix(text[span.End:], "\n") && !startsLine(text, span.End) {
		span.End++
	}
	actual := terminated(text[span.Start:span.End])
	s.have = sum(actual)
	s.accepted = p.Claim != nil && p.Claim(actual) || s.Hash == "" && p.Adopt != nil && p.Adopt(actual) ||
		d.target.Place == Project && p.untouched != nil && p.untouched(actual)
	return s, span, nil
}

func startsLine(text string, at int) bool {
	return at == 0 || at > 0 && at <= len(text) && text[at-1] == '\n'
}

// findNear is findByHash, but first tries a place: two projects can have equal bullets in one note.
func findNear(text string, at int, hash string, size int) (Span, bool) {
	if lines := terminated(text); size > 0 && startsLine(lines, at) && at+size <= len(lines) && sum(lines[at:at+size]) == hash {
		return Span{at, min(at+size, len(text))}, true
	}
	return findByHash(text, hash, size)
}

// findByHash finds the last run of whole lines that has a size and a hash.
func findByHash(text, hash string, size int) (Span, bool) {
	lines := terminated(text)
	for end := len(lines); size > 0 && end >= size; end = strings.LastIndexByte(lines[:end-1], '\n') + 1 {
		if start := end - size; startsLine(lines, start) && sum(lines[start:end]) == hash {
			return Span{start, min(end, len(text))}, true
		}
	}
	return Span{}, false
}

func (p Part) plan(d *draft, owner Target) (Result, error) {
	key := d.run.partKey(d.target, p.Key)
	rebuild := p.Main && !d.before.exists
	switch {
	case p.Key == "":
		return Result{}, errors.New("a part needs a key")
	case p.Once && p.Text != "" && !rebuild && d.ledger.record(key).Hash != "", !d.after.exists && !p.Create && p.Text != "":
		return Result{Outcome: Unchanged}, nil
	case !isText(d.after.data):
		return Result{}, held(NotText)
	}
	s, span, err := p.look(d)
	if err != nil {
		return Result{}, err
	}
	if p.Once && p.Text != "" && s.have != nothing && s.have != s.want {
		return Result{Outcome: Unchanged}, nil
	}
	outcome, err := s.decide(d.run.By)
	if err != nil {
		return Result{}, err
	}
	if outcome != Unchanged {
		if err := p.change(d, owner, outcome, &s.record, span); err != nil {
			return Result{}, err
		}
		d.written[key] = s.want
	}
	if s.want != nothing {
		s.wrote(owner, s.want)
		s.Key, s.Size, s.Once = p.Key, len(p.wanted(d)), p.Once
		d.ledger.put(key, s.record)
	} else if outcome == Removed || p.Claim != nil && s.have == nothing {
		// A claimed line that is gone when its time is up was dropped by another machine.
		d.ledger.delete(key)
	}
	return Result{Outcome: outcome}, nil
}

// change edits the text, and keeps the record of a file that was made for parts.
func (p Part) change(d *draft, owner Target, outcome Outcome, rec *record, span Span) error {
	fileKey, previous := d.run.fileKey(d.target), d.after
	file := d.ledger.record(fileKey)
	untouched := file.Origin == seeded && file.Hash == previous.print()
	if !previous.exists {
		d.after = content{d.scrub(p.Seed), true}
		file, untouched = record{Target: owner, Origin: seeded, Seed: seedPrint(d.after.data), Main: p.Main}, true
	}

	text := p.wanted(d)
	switch outcome {
	case Created:
		spot, err := p.spot(d.text())
		if err != nil {
			d.after = previous
			return err
		}
		d.notePart(p.Key, Span{spot.At, spot.At}, text)
		rec.Closer, rec.Before, rec.After = closer(d.text(), spot.At), spot.Before, spot.After
		span, text = Span{spot.At, spot.At}, rec.Closer+rec.Before+text+rec.After
	case Removed:
		span = rec.withSurroundings(d.text(), span)
		d.notePart(p.Key, span, "")
	default:
		d.notePart(p.Key, span, text)
	}
	d.after.data = splice(d.after.data, span, text)

	if !previous.exists {
		d.create(&file, 0)
	}
	d.shared = true
	switch {
	case outcome == Removed && file.Origin == seeded && file.Seed == seedPrint(d.after.data):
		d.remove()
	case untouched:
		file.Hash, file.Gone = d.after.print(), false
		d.ledger.put(fileKey, file)
	}
	return nil
}

func seedPrint(data string) string { return sum(strings.TrimSpace(plain(data))) }

func (p Part) spot(text string) (Spot, error) {
	insert := p.Insert
	if insert == nil {
		insert = AtEnd
	}
	spot := insert(text)
	if spot.At != len(text) && !startsLine(text, spot.At) {
		return spot, fmt.Errorf("part %q would go at byte %d, which does not start a line", p.Key, spot.At)
	}
	return spot, nil
}

// closer is what must be written for a new line of prose to start at an offset.
func closer(text string, at int) string {
	return terminated(text[:at])[at:] + terminated(markdown.Unclosed(text[:at]))
}

// withSurroundings widens a part's span over what was written around it, as
// far as the text that follows can do without.
func (r record) withSurroundings(text string, span Span) Span {
	above, hasBefore := strings.CutSuffix(text[:span.Start], r.Before)
	below, hasAfter := strings.CutPrefix(text[span.End:], r.After)
	if !hasBefore || !hasAfter {
		return span
	}
	rest := strings.TrimLeft(below, " \t\r\n")
	next, _, _ := strings.Cut(rest, "\n")
	level, _ := markdown.Heading(next)
	switch {
	case rest == "":
		above = strings.TrimSuffix(above, r.Closer)
	case r.After == "" && !strings.Contains(below[:len(below)-len(rest)], "\n"):
		return span // the next line leans on it
	case level == 0 && strings.TrimSpace(r.Before) != "":
		return span // a heading, with someone's text under it
	}
	return Span{len(above), len(text) - len(below)}
}
