// Package lint audits a vault: its indexes, front matter, links, orphans and
// stale notes. It works on any Obsidian vault.
package lint

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/parallel"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/vault/obsidian"
	"github.com/brainsyncd/brainsyncd/internal/vault/wikilink"
)

// BrokenLink is a wikilink or embed that leads nowhere.
type BrokenLink struct {
	Note        string          `json:"note"`
	Line        int             `json:"line"`
	Target      string          `json:"target"`             // the file that it names; "" is the note itself
	Fragment    string          `json:"fragment,omitempty"` // the heading or ^block
	Reason      wikilink.Reason `json:"reason"`
	Embed       bool            `json:"embed"`
	FrontMatter bool            `json:"in_front_matter"` // often a label on purpose, so no defect
}

// Defect is anything else that is wrong with a file.
type Defect struct {
	Note   string `json:"note"`
	Detail string `json:"detail,omitempty"`
}

// Result is what an audit found. Paths are below the vault.
type Result struct {
	Notes    int `json:"notes"`
	Score    int `json:"score"`
	Critical int `json:"critical"`
	Minor    int `json:"minor"` // the report calls them warnings

	Indexes     []Defect     `json:"indexes"`
	FrontMatter []Defect     `json:"front_matter"`
	BrokenLinks []BrokenLink `json:"broken_links"`
	Orphans     []Defect     `json:"orphans"`
	Stale       []Defect     `json:"stale"`
	Unreadable  []Defect     `json:"unreadable"`
}

// audit is one run. Its files are those of the whole Obsidian vault, which
// links may name even if only a folder of it is audited.
type audit struct {
	vault    vault.Vault
	registry bool
	now      time.Time
	top      string // the folder that files are below
	prefix   string // from there to the audited folder
	files    []string
	resolver *wikilink.Resolver
	linked   []atomic.Bool // by file: another note links to it
	findings []findings    // by file
}

// findings are what one note yields. They hold none of its text, which can be let go.
type findings struct {
	broken             []BrokenLink
	anchored           []anchored
	frontMatter, stale string
	unreadable         error
	mayBeOrphan        bool
}

// anchored is a link whose file exists, and whose fragment is yet to be checked.
type anchored struct {
	BrokenLink
	file int
}

// Run audits a vault as of now. With the error of a folder that cannot be
// listed, it still returns what the rest holds.
func Run(v vault.Vault, now time.Time) (Result, error) {
	a := &audit{vault: v, registry: v.HasRegistry(), now: now, top: v.Root}
	if outer, found := obsidian.Enclosing(v.Root); found && outer.Root != v.Root {
		rel, _ := project.Below(outer.Root, v.Root)
		a.top, a.prefix = outer.Root, rel+"/"
	}
	var listErr error
	a.files, listErr = vault.Files(a.top, "")
	a.resolver, a.linked, a.findings = wikilink.NewResolver(a.files), make([]atomic.Bool, len(a.files)), make([]findings, len(a.files))
	a.each(func(i int) {
		if vault.IsNote(a.files[i]) {
			a.read(i)
		}
	})
	a.checkFragments()
	result := a.collect()
	result.Stale = a.withoutKeptProjects(result.Stale)
	indexErr := a.checkIndexes(&result)
	result.Critical = len(result.Indexes) + len(result.FrontMatter)
	result.Minor = len(result.links(false)) + len(result.Orphans) + len(result.Stale) + len(result.Unreadable)
	result.Score = max(0, 10-result.Critical)
	return result, errors.Join(listErr, indexErr)
}

// each visits the files on all cores.
func (a *audit) each(visit func(file int)) {
	if err := parallel.Each(context.Background(), len(a.files), 8, visit); err != nil {
		panic(err) // an error of Run's is only a warning, and half an audit must not be written as a report
	}
}

func (a *audit) scan(file int) (wikilink.Note, error) {
	text, err := markdown.ReadFile(filepath.Join(a.top, a.files[file]))
	return wikilink.Scan(text), err
}

func (a *audit) read(i int) {
	path, audited := strings.CutPrefix(a.files[i], a.prefix)
	if audited && (path == vault.LintReport || vault.IsTemplate(path)) {
		return
	}
	note, err := a.scan(i)
	found := &a.findings[i]
	status := vault.Property(note.FrontMatter, "status")
	if found.unreadable = err; err != nil || status == "template" {
		return
	}
	for _, link := range note.Links {
		file, exists := a.resolver.Resolve(a.files[i], link.Target)
		if exists && file != i {
			a.linked[file].Store(true)
		}
		if link.Markdown || !audited || exists && (link.Fragment == "" || !vault.IsNote(a.files[file])) {
			continue
		}
		broken := BrokenLink{path, link.Line, strings.Clone(link.Target), strings.Clone(link.Fragment), wikilink.NoFile, link.Embed, link.FrontMatter}
		if exists {
			found.anchored = append(found.anchored, anchored{broken, file})
		} else {
			found.broken = append(found.broken, broken)
		}
	}
	if !audited || vault.InTemplatesFolder(path) {
		return
	}
	found.frontMatter = checkFrontMatter(path, note.FrontMatter)
	if a.isKnowledge(path) && !vault.Retired(status) {
		found.mayBeOrphan, found.stale = !isProjectFile(path), a.staleSince(i, note.FrontMatter)
	}
}

// checkFragments reads again the few notes that links point into.
func (a *audit) checkFragments() {
	inbound := make([][]*anchored, len(a.files))
	for i := range a.findings {
		for j := range a.findings[i].anchored {
			link := &a.findings[i].anchored[j]
			inbound[link.file] = append(inbound[link.file], link)
		}
	}
	a.each(func(i int) {
		if len(inbound[i]) == 0 {
			return
		}
		note, err := a.scan(i)
		anchors := wikilink.NewAnchors(note.Headings, note.Blocks)
		for _, link := range inbound[i] {
			if link.Reason = ""; err == nil { // an unreadable note is reported once, as that
				link.Reason = anchors.Missing(link.Fragment)
			}
		}
	})
}

func (a *audit) collect() Result {
	r := Result{Indexes: []Defect{}, FrontMatter: []Defect{}, BrokenLinks: []BrokenLink{}, Orphans: []Defect{}, Stale: []Defect{}, Unreadable: []Defect{}}
	for i, found := range a.findings {
		path, audited := strings.CutPrefix(a.files[i], a.prefix)
		if !audited || !vault.IsNote(path) {
			continue
		}
		if !vault.In(path, "_memory") { // the reports must not change what they report
			r.Notes++
		}
		for _, link := range found.anchored {
			if link.Reason != "" {
				found.broken = append(found.broken, link.BrokenLink)
			}
		}
		slices.SortStableFunc(found.broken, func(a, b BrokenLink) int { return cmp.Compare(a.Line, b.Line) })
		r.BrokenLinks = append(r.BrokenLinks, found.broken...)
		if found.frontMatter != "" {
			r.FrontMatter = append(r.FrontMatter, Defect{path, found.frontMatter})
		}
		if found.stale != "" {
			r.Stale = append(r.Stale, Defect{path, "updated " + found.stale})
		}
		if found.mayBeOrphan && !a.linked[i].Load() {
			r.Orphans = append(r.Orphans, Defect{Note: path})
		}
		if err := found.unreadable; err != nil {
			r.Unreadable = append(r.Unreadable, Defect{path, cmp.Or(errors.Unwrap(err), err).Error()})
		}
	}
	return r
}

const staleDays = 90

// staleSince is the day of a note's last update if that is too long ago. A
// note that does not say is as old as its file.
func (a *audit) staleSince(file int, front string) string {
	day, ok := markdown.ParseDay(cmp.Or(vault.Property(front, "updated"), vault.Property(front, "lastUpdated"), vault.Property(front, "modified")))
	if !ok {
		info, err := os.Stat(filepath.Join(a.top, a.files[file]))
		if err != nil {
			return ""
		}
		day = info.ModTime().In(a.now.Location())
	}
	if date := vault.Date(day); date < vault.Date(a.now.AddDate(0, 0, -staleDays)) {
		return date
	}
	return ""
}

// links returns the broken links that stand in front matter, or those that do not.
func (r Result) links(inFrontMatter bool) []BrokenLink {
	return slices.DeleteFunc(slices.Clone(r.BrokenLinks), func(l BrokenLink) bool { return l.FrontMatter != inFrontMatter })
}
