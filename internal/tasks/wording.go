package tasks

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// stance is what the headings above an item say of it.
type stance int

const (
	silent   stance = iota
	work            // it is to be done
	prose           // it describes or explains
	finished        // it has been done
)

var versionHeading = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\bv\d+(\.\w+)*\b|^\W*(version |release )?\d+\.(\d+|x)(\.\w+)?\W*($|[(—–-])`)
})

// stanceOf lets the innermost heading that says anything decide, but nothing
// under a finished or dropped heading is open.
func stanceOf(s *section, g genre) stance {
	if s == nil {
		return silent
	}
	outer, own := stanceOf(s.parent, g), s.stance(g)
	if own == silent || outer == finished && !words().unfinished.in(s.phrase) || s.parent.isDropped() {
		return outer
	}
	return own
}

func (s *section) isDropped() bool {
	return s != nil && (!s.isTitle && words().dropped.in(s.phrase) || s.parent.isDropped())
}

func (s *section) stance(g genre) stance {
	w, p := words(), s.phrase
	switch {
	case s.isTitle:
		return silent
	case w.dropped.in(p):
		return prose
	case w.unfinished.in(p):
		return work
	case s.saysFinished(), isFinished(s.status):
		return finished
	case w.planned.in(p), w.underway.in(p):
		return work
	case g == requirements && p == " acceptance criteria ":
		return silent // they are the requirement above them, spelled out
	case w.aside.in(p), g != todoList && w.background.in(p):
		return prose
	case g == roadmap && (w.period.in(p) || w.demands.in(p) || versionHeading().MatchString(s.text)),
		g == requirements && w.demands.in(p):
		return work
	default:
		return silent
	}
}

// saysFinished tells "Done in March" from a feature such as "Reopen a closed ticket from the list".
func (s *section) saysFinished() bool {
	all, finished := s.phrase.words(), words().finished
	brief := len(all) <= 4 || strings.ContainsFunc(s.text, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hangul) })
	return brief && finished.in(s.phrase) || len(all) > 0 && finished.is(phraseOf(all[len(all)-1])) ||
		marked(s.text, finished) || marked(s.text, complete()) || strings.HasPrefix(s.text, "~~") || strings.Contains(strings.ToLower(s.text), "[x]") ||
		finished.opens(s.phrase) && strings.ContainsAny(s.text, "0123456789")
}

// complete holds the words that mean done as a label, and something else in a sentence.
var complete = sync.OnceValue(func() vocabulary { return vocabularyOf("complete, 100%, 完成") })

func isFinished(status string) bool {
	p := phraseOf(status)
	return !words().unfinished.in(p) && (words().finished.opens(p) || complete().opens(p))
}

// readWording finds the work in a document that has no boxes.
func (d *Document) readWording(o *outline, g genre) {
	stances := map[*section]stance{}
	covered := map[*section]bool{} // headings that are tasks themselves; what they hold is detail
	for _, e := range o.entries {
		if _, known := stances[e.section]; !known {
			stances[e.section] = stanceOf(e.section, g)
		}
		st := stances[e.section]
		switch {
		case e.section.within(covered):
		case e.heading != nil:
			if (g == todoList || g == roadmap || st == work) && st != prose && (e.heading.statesWork() || e.heading.isCard(g, st)) {
				covered[e.heading] = true
				d.add(e, stanceOf(e.heading, g) == finished)
			}
		case e.isGroupLabel(), e.parent != nil && (e.depth > 1 || !e.parent.isGroupLabel()):
		case st == finished:
			d.Ticked += count(g != other && (!e.isRow || e.hasSubject))
		case e.statesWork(g, st):
			d.add(e, e.parent != nil && e.parent.isDone())
		}
	}
}

func (d *Document) add(e *entry, done bool) {
	if done || e.isDone() {
		d.Ticked++
	} else {
		d.Open = append(d.Open, d.task(e))
	}
}

func (e *entry) isDone() bool {
	return strings.HasPrefix(strings.TrimLeft(e.text, "*_"), "~~") || marked(e.text, words().finished) || isFinished(e.status)
}

// isGroupLabel reports whether an item only names the group of items inside it.
func (e *entry) isGroupLabel() bool {
	p := phraseOf(e.text)
	return e.hasChildren && e.depth == 0 && !isOrder(p) && !words().modals.in(p) &&
		(len(p.words()) == 1 || len(p.words()) <= 4 && isLeadIn(e.text))
}

func (e *entry) statesWork(g genre, st stance) bool {
	w, p := words(), phraseOf(e.text)
	if p == " " || isLabelOnly().MatchString(e.text) || e.section.isDropped() || w.dropped.in(phraseOf(e.status)) {
		return false
	}
	if e.isRow {
		status := phraseOf(e.status)
		return st == work || st == silent && g == todoList && e.hasSubject ||
			g != other && (w.planned.in(status) || w.underway.in(status) || w.unfinished.in(status) || isFinished(e.status))
	}
	switch {
	case g == requirements && w.modals.in(p):
		return st != prose || e.section.parent != nil && stanceOf(e.section.parent, g) == work
	case st != silent:
		return st == work
	case g == roadmap:
		return isOrder(p) || e.section == nil || e.section.isTitle
	case g == requirements:
		return w.taskVerbs.opens(p)
	default:
		return g == todoList
	}
}

// isLabelOnly matches what names no work: a link within the page, a version,
// a placeholder or a field of the item above.
var isLabelOnly = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(\[[^]]*\]\(#[^)]*\)|\W*v?\d[\w.]*\W*|\[[^]]*\]|\W*(none|nothing|n/a|tbd)( yet| currently)?\W*)$` +
		`|^\W*(` + attributes + `)\W{0,2}:`)
})

// isOrder reports whether a phrase is an instruction to do something.
func isOrder(p phrase) bool {
	if words().verbs.opens(p) {
		return true
	}
	all := p.words()
	return slices.ContainsFunc([]int{1, 2}, func(n int) bool {
		return len(all) > n && words().closingVerbs.is(phrase(" "+strings.Join(all[len(all)-n:], " ")+" "))
	})
}

// statesWork reports whether a heading is itself a task, as "Add CSV export" is.
func (s *section) statesWork() bool {
	p := phraseOf(strings.TrimLeft(s.text, "0123456789.) "))
	return !s.isTitle && (len(p.words()) >= 3 && words().taskVerbs.opens(p) || strings.Contains(s.text, "[ ] ") || strings.Contains(s.text, "[x] "))
}

// isCard reports whether a heading names a task by what it holds: its fields, such as "Effort: 2 days".
func (s *section) isCard(g genre, outer stance) bool {
	return !s.isTitle && s.fields >= 2 && s.fields > s.others && !s.isDropped() && (outer == work || s.stance(g) != prose)
}

func (s *section) within(set map[*section]bool) bool {
	return s != nil && (set[s] || s.parent.within(set))
}
