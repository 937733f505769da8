package documents

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// The documents with numbered entries.
const (
	DecisionsFile = "DECISIONS.md"
	BugsFile      = "BUGS.md"
)

// Numbers gives entries their numbers, by id. A number is never given twice.
type Numbers map[string]int

// Register is what must outlast the digest, which forgets.
type Register struct {
	Decisions Numbers        `json:"decisions,omitempty"`
	Bugs      Numbers        `json:"bugs,omitempty"`
	Fixes     map[string]Fix `json:"fixes,omitempty"`
}

// Fix is what resolved a bug.
type Fix struct {
	Time   time.Time `json:"time"`
	Commit string    `json:"commit,omitempty"`
}

// BugLabels names the numbered bugs, as a commit would.
func (r *Register) BugLabels() map[string]string {
	labels := map[string]string{}
	for id, n := range r.Bugs {
		labels[id] = label("BUG", n)
	}
	return labels
}

func label(prefix string, n int) string { return fmt.Sprintf("%s-%03d", prefix, n) }

func keyOf(id string) string { return fmt.Sprintf("%s%.5x", EntryPrefix, sha256.Sum256([]byte(id))) }

// assign numbers the new ids, in their order. Numbers in the note as it stands
// are taken: a person's own entries, and those that another machine wrote.
func (numbers Numbers) assign(ids []string, prefix, note string) {
	taken, written, highest := map[int]bool{}, map[string]int{}, 0
	take := func(n int) { taken[n], highest = true, max(highest, n) }
	for n := range maps.Values(numbers) {
		take(n)
	}
	for _, match := range regexp.MustCompile(`(?m)(?:(`+EntryPrefix+`[0-9a-f]+)\S* -->\s+)?^[#*\-| ]*`+prefix+`-(\d{1,6})\b`).FindAllStringSubmatch(note, -1) {
		written[match[1]], _ = strconv.Atoi(match[2])
		take(written[match[1]])
	}
	for _, id := range ids { // a record in the repository keeps its own number where it can
		name := strings.TrimLeft(strings.ToLower(path.Base(id)), "adr-_")
		own, _ := strconv.Atoi(name[:len(name)-len(strings.TrimLeft(name, "0123456789"))])
		if !strings.HasSuffix(id, ".md") || taken[own] || own > 1900 {
			own = 0
		}
		if n := cmp.Or(numbers[id], written[keyOf(id)], own); n > 0 {
			numbers[id] = n
			take(n)
		}
	}
	for _, id := range ids {
		if numbers[id] == 0 {
			take(highest + 1)
			numbers[id] = highest
		}
	}
}

// withdrawals removes the entries that were numbered here and are no more.
func (numbers Numbers) withdrawals(d *Document, suffixes ...string) {
	present := map[string]bool{}
	for _, b := range d.Blocks {
		present[b.Key] = true
	}
	for _, id := range slices.Sorted(maps.Keys(numbers)) {
		for _, suffix := range suffixes {
			if !present[keyOf(id)+suffix] {
				d.Blocks = append(d.Blocks, Block{Key: keyOf(id) + suffix})
			}
		}
	}
}

const headingWidth = 90

// Records words DECISIONS.md, given its present text, and numbers what is new.
func (p Project) Records(r *Register, note string) Document {
	d := Document{Path: DecisionsFile, Title: "Architecture Decision Records", Type: "decisions", About: "architecture decisions"}
	decisions := slices.Clone(p.Decisions)
	slices.Reverse(decisions)
	if r.Decisions == nil {
		r.Decisions = Numbers{}
	}
	r.Decisions.assign(each(decisions, func(c digest.Decision) string { return c.ID }), "ADR", note)
	slices.SortFunc(decisions, func(a, b digest.Decision) int { return cmp.Compare(r.Decisions[a.ID], r.Decisions[b.ID]) })
	for _, c := range decisions {
		title := markdown.Clip(c.Text, headingWidth)
		d.block(keyOf(c.ID), "## "+label("ADR", r.Decisions[c.ID])+": "+markdown.Escape(title),
			markdown.Join("\n", labelled("Date", dated(c.Time)), labelled("Status", markdown.Escape(cmp.Or(c.Status, when(c.File == "", "accepted")))), labelled("Record", markdown.Code(c.File))),
			around("### Context\n\n", markdown.Escape(c.Why), ""), when(title != c.Text, "### Decision\n\n"+markdown.Escape(c.Text)))
	}
	r.Decisions.withdrawals(&d, "")
	return d
}

// Tracker words BUGS.md, given its present text, and numbers what is new.
func (p Project) Tracker(r *Register, note string) Document {
	d := Document{Path: BugsFile, Title: "Bug Tracker", Type: "bugs", About: "open and resolved bugs"}
	bugs := slices.Clone(p.Bugs)
	slices.Reverse(bugs)
	if r.Bugs == nil {
		r.Bugs = Numbers{}
	}
	r.Bugs.assign(each(bugs, func(b digest.Bug) string { return b.ID }), "BUG", note)
	slices.SortFunc(bugs, func(a, b digest.Bug) int { return cmp.Compare(r.Bugs[a.ID], r.Bugs[b.ID]) })
	var open, resolved []Block
	fixes := map[string]Fix{}
	for _, b := range bugs {
		fix := Fix{b.Fixed, b.FixedBy}
		if old := r.Fixes[b.ID]; fix.Time.IsZero() && len(p.Shipped) > 0 && old.Time.Before(p.Shipped[len(p.Shipped)-1].Time) {
			fix = old // it lies further back than the digest looks
		}
		title := markdown.Clip(b.Text, headingWidth)
		status := "open"
		if !fix.Time.IsZero() {
			status, fixes[b.ID] = "resolved", fix
		}
		body := markdown.Join("\n\n", "### "+label("BUG", r.Bugs[b.ID])+": "+markdown.Escape(title), markdown.Join("\n",
			labelled("Found", vault.Date(b.Time)), labelled("Component", codes(3, b.Cites)), labelled("Status", status),
			labelled("Description", when(title != b.Text, markdown.Escape(b.Text))), labelled("Root Cause", markdown.Escape(b.Why)), labelled("Workaround", markdown.Escape(b.How)),
			labelled("Fix", markdown.Join(", ", dated(fix.Time), around("commit ", markdown.Code(fix.Commit[:min(len(fix.Commit), 7)]), "")))))
		if status == "open" {
			open = append(open, Block{keyOf(b.ID), body})
		} else {
			resolved = append(resolved, Block{keyOf(b.ID) + "-resolved", body})
		}
	}
	r.Fixes = fixes
	d.block("open", when(len(open) > 0, "## Open Bugs"))
	d.Blocks = append(d.Blocks, open...)
	d.block("resolved", when(len(resolved) > 0, "## Resolved Bugs"))
	d.Blocks = append(d.Blocks, resolved...)
	r.Bugs.withdrawals(&d, "", "-resolved")
	return d
}
