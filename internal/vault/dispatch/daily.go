package dispatch

import (
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

const clock = "15:04"

// block is a sync heading and the labelled bullets right under it.
type block struct {
	time    string
	offset  string // the heading's comment, if any
	heading writer.Span
	bullets []markdown.Line
}

// findBlock returns the last block with the title.
func findBlock(text, title string) (b block, found bool) {
	open := false
	for line := range markdown.Lines(text) {
		stamp, offset := cutOffset(strings.TrimRight(line.Text, " \t"))
		stamp, ours := strings.CutSuffix(stamp, ": "+title)
		stamp, heading := strings.CutPrefix(stamp, "## ")
		switch {
		case line.Kind == markdown.Prose && ours && heading && isClock(stamp):
			b, found, open = block{time: stamp, offset: offset, heading: writer.Span{Start: line.Start, End: line.End}}, true, true
		case open && label(line.Text) != "":
			b.bullets = append(b.bullets, line)
		case !line.Blank() || len(b.bullets) > 0: // formatters put a blank line after a heading
			open = false
		}
	}
	return b, found
}

func isClock(text string) bool {
	_, err := time.Parse(clock, text)
	return err == nil && len(text) == len(clock)
}

func label(bullet string) string {
	switch name, _, _ := strings.Cut(bullet, ": "); name {
	case "- Active", "- Shipped", "- Decided", "- Noted":
		return name
	}
	return ""
}

// dailyPlan writes a block as two parts, which tells its editors apart: another
// machine moves the heading's time, while a person changes only the bullets.
type dailyPlan struct {
	target writer.Target
	title  string
	stamp  string
	offset string
	lines  []string
	seed   string
}

// planBlock also reports whether this pass brings the day's newest evidence
// from this machine for the first time, or again after a conflict.
func planBlock(in Input, title string) (edits []writer.Edit, newest bool, err error) {
	lines, latest := bullets(in.Digest, in.Now)
	if len(lines) == 0 {
		return nil, false, nil
	}
	note, err := obsidian.Daily(in.Vault, latest)
	if err != nil {
		return nil, false, err
	}
	text, err := vault.Read(in.Vault, note.Path)
	if err != nil {
		return nil, false, err
	}
	p := dailyPlan{target: writer.InVault(in.Vault, note.Path).For(in.Project.ID), title: title, stamp: latest.Format(clock), lines: lines}
	shared := isShared(in.Vault)
	p.offset = offsetOf(latest, shared)
	if text == "" {
		if p.seed, err = note.Initial(); err != nil {
			return nil, false, err
		}
	}
	state, err := in.States(p.heading(nil))
	if err != nil {
		return nil, false, err
	}

	found, exists := findBlock(text, title)
	written := found.instant(latest, shared)
	switch {
	case !exists && state == writer.Absent:
		return []writer.Edit{p.heading(nil), p.body(len(lines), nil)}, true, nil
	case !exists:
	case state == writer.Ours && (!in.AsOf || !written.After(in.Now)):
		edits, err = p.update(found, in.States)
		return edits, shared && lostLine(in, title, note.Path, latest), err
	case written.Before(latest.Truncate(time.Minute)):
		return p.takeOver(found), true, nil
	}
	return nil, false, nil
}

// update keeps our own block current, unless a person has changed its bullets.
// Any bullets after ours are someone else's.
func (p dailyPlan) update(found block, states writer.States) ([]writer.Edit, error) {
	for n := len(found.bullets); n > 0; n-- {
		state, err := states(p.body(n, nil))
		if err != nil {
			return nil, err
		}
		if state == writer.Ours {
			return []writer.Edit{p.heading(nil), p.body(n, nil)}, nil
		}
	}
	return nil, nil
}

// takeOver replaces another machine's older block. What it shipped or decided
// stays, if we have nothing of that kind to say.
func (p dailyPlan) takeOver(found block) []writer.Edit {
	n := slices.IndexFunc(found.bullets, func(theirs markdown.Line) bool {
		kind := label(theirs.Text)
		return kind != "- Active" && !slices.ContainsFunc(p.lines, func(ours string) bool { return label(ours) == kind })
	})
	if n < 0 {
		n = len(found.bullets)
	}
	withdrawal := p
	withdrawal.lines = nil
	return []writer.Edit{p.heading(writer.Any), withdrawal.body(n, writer.Any), p.body(0, nil)}
}

func (p dailyPlan) headingLine() string { return "## " + p.stamp + ": " + p.title + p.offset + "\n" }

func (p dailyPlan) heading(claim func(string) bool) writer.Edit {
	return writer.Edit{Target: p.target, Change: writer.Part{
		Key: p.title, Text: p.headingLine(), Create: true, Seed: p.seed, Passing: true, Claim: claim,
		Find: func(text string) (writer.Span, bool) {
			b, found := findBlock(text, p.title)
			return b.heading, found
		},
	}}
}

// body puts our bullets in the place of the block's first n.
func (p dailyPlan) body(n int, claim func(string) bool) writer.Edit {
	part := writer.Part{Key: p.title + bulletsKey, Text: strings.Join(p.lines, ""), Passing: true, Claim: claim}
	part.Find = func(text string) (writer.Span, bool) {
		b, _ := findBlock(text, p.title)
		ours := b.bullets[:min(n, len(b.bullets))]
		if len(ours) == 0 {
			return writer.Span{}, false
		}
		return writer.Span{Start: ours[0].Start, End: ours[len(ours)-1].End}, true
	}
	part.Insert = func(text string) writer.Spot {
		b, found := findBlock(text, p.title)
		switch {
		case len(b.bullets) > 0:
			return writer.Spot{At: b.bullets[0].Start}
		case found:
			return writer.Spot{At: b.heading.End}
		}
		spot := writer.AtEnd(text)
		spot.Before += p.headingLine()
		return spot
	}
	return writer.Edit{Target: p.target, Change: part}
}
