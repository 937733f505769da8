package writer

import (
	"slices"
	"strings"
)

// partChange is what it takes to undo the change to one part after others have
// written elsewhere in its file.
type partChange struct {
	Key    string `json:"key"`
	Former []byte `json:"former,omitempty"` // the text before; none if the part was new

	// Hash and Size find the part or, if it was removed, the lines above its place.
	Hash    string `json:"hash,omitempty"`
	Size    int    `json:"size,omitempty"`
	Removed bool   `json:"removed,omitempty"`

	// Placed is the hash of the part with the Lead bytes above it, which tell it from an equal one.
	Placed string `json:"placed,omitempty"`
	Lead   int    `json:"lead,omitempty"`
}

func (c partChange) find(text string) (Span, bool) {
	if span, found := findByHash(text, c.Placed, c.Lead+c.Size); found {
		return Span{span.Start + c.Lead, span.End}, true
	}
	return findByHash(text, c.Hash, c.Size)
}

// notePart is called before a part's span gives way to text.
func (d *draft) notePart(key string, span Span, text string) {
	change := partChange{Key: key, Former: []byte(d.text()[span.Start:span.End]), Removed: text == ""}
	above := d.text()[:span.Start] // a blank line alone would be found anywhere
	above = above[strings.LastIndexByte(strings.TrimRight(above, " \t\n"), '\n')+1:]
	if change.Removed {
		text = above
	} else {
		change.Placed, change.Lead = sum(above+text), len(above)
	}
	change.Hash, change.Size = sum(text), len(text)
	d.parts = append(d.parts, change)
}

// reverseParts takes back a change that was made of parts alone, if each of
// them still is as the change left it.
func (d *draft) reverseParts(entry row) error {
	if len(entry.Parts) == 0 || !d.before.exists || !isText(d.before.data) {
		return errChangedSince
	}
	for key, print := range entry.Written {
		if !strings.HasPrefix(key, partPrefix) || d.ledger.record(key).Hash != strings.TrimPrefix(print, nothing) {
			return errChangedSince
		}
	}
	for _, change := range slices.Backward(entry.Parts) {
		span, found := change.find(d.text())
		if !found && change.Size > 0 {
			return errChangedSince
		}
		outcome := Updated
		if change.Removed {
			span.Start = span.End
			if !startsLine(d.text(), span.Start) {
				return errChangedSince
			}
		} else if len(change.Former) == 0 {
			outcome = Removed
		}
		rec := d.ledger.record(d.run.partKey(d.target, change.Key))
		if err := (Part{Key: change.Key, Text: string(change.Former)}).change(d, d.target, outcome, &rec, span); err != nil {
			return err
		}
	}
	// The file's own record is newer than the change.
	delete(entry.Ledger, d.run.fileKey(d.target))
	return d.check()
}
