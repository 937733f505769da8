// Package audit lists what Claude Code loads in a project, estimates what that
// costs in tokens, and says what goes unused there. It reads names only: no
// server is started or contacted, and nothing of its settings is kept.
package audit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/memory"
)

// Report is an audit, in the JSON shape of context-audit.py.
type Report struct {
	ProjectType ProjectType `json:"project_type"`
	Slug        string      `json:"slug"`
	Items       []Item      `json:"items"` // the costliest first
	Totals      Totals      `json:"totals"`
	Uncertain   []string    `json:"uncertain"`
	SecondBrain SecondBrain `json:"second_brain"`
}

// Item is one thing that is loaded.
type Item struct {
	Category   Category `json:"category"`
	Name       string   `json:"name"`
	Scope      Scope    `json:"scope,omitempty"`
	Tokens     int      `json:"est_tokens"`
	ToolCount  int      `json:"tool_count,omitempty"`
	Verdict    Verdict  `json:"verdict"`
	Tier       Tier     `json:"tier"`
	Reason     string   `json:"reason"`
	Action     string   `json:"action,omitempty"`
	FixCommand string   `json:"fix_command,omitempty"`
	Applied    bool     `json:"applied,omitempty"`
}

// Totals are estimates in tokens.
type Totals struct {
	Loaded    int `json:"est_loaded"`
	Auto      int `json:"est_reclaimable_auto"`
	Recommend int `json:"est_reclaimable_recommend"`
}

// SecondBrain says whether a sync dispatches to a vault.
type SecondBrain struct {
	Configured string  `json:"configured"`
	Path       *string `json:"path"`
	Exists     bool    `json:"exists"`
	Dispatch   bool    `json:"dispatch_enabled"`
}

// Category is the kind of an item.
type Category string

// The categories.
const (
	MCP    Category = "mcp"
	Memory Category = "memory"
	Plugin Category = "plugin"
	Hook   Category = "hook"
	Skill  Category = "skill"
)

// Verdict is what the audit makes of an item.
type Verdict string

// The verdicts.
const (
	Used      Verdict = "used"
	Unused    Verdict = "unused"
	Uncertain Verdict = "uncertain"
	OK        Verdict = "ok"
	Oversized Verdict = "oversized"
	Info      Verdict = "info"
)

// Tier says how far the remedy for an item reaches.
type Tier string

// The tiers.
const (
	NoAction  Tier = "none"
	AutoSafe  Tier = "auto-safe" // this project alone
	Recommend Tier = "recommend" // the user's own settings, which are never edited
)

// Input is all that an audit is made from.
type Input struct {
	Root   string // the folder that the agent starts in
	Paths  config.Paths
	Config Config
	User   UserServers
	Memory memory.Folder
	Trace  event.Trace
	Now    time.Time

	// Others are the traces of the user's other projects.
	Others []event.Trace
	// Generated says which files below Root brainsyncd wrote. It may be nil.
	Generated func(rel string) bool
	// OnlyIfActionable spares the rest of the work when no item has a remedy.
	OnlyIfActionable bool
}

type auditor struct {
	Input
	ctx      context.Context
	report   Report
	settings []settings // the user's, the project's, the local ones
	faults   []error

	usage     func() usage
	elsewhere func() []usage
}

// Run makes the report. Warnings name the files that could not be read.
func Run(ctx context.Context, in Input) (report Report, warnings []error) {
	a := &auditor{Input: in, ctx: ctx}
	a.usage = sync.OnceValue(func() usage { return a.readUsage(in.Trace) })
	a.elsewhere = sync.OnceValue(a.readOthers)
	a.report = Report{ProjectType: typeOf(in.Root), Slug: memory.Slug(in.Root), Items: []Item{}, Uncertain: []string{}}
	a.readSettings()
	a.addServers()
	a.addMemory()
	if in.OnlyIfActionable && len(a.report.actionable()) == 0 {
		return Report{}, a.faults
	}
	a.addSkills()
	a.addPlugins()
	a.addHooks()

	r := a.report
	slices.SortStableFunc(r.Items, func(a, b Item) int { return b.Tokens - a.Tokens })
	for _, item := range r.Items {
		r.Totals.Loaded += item.Tokens
		switch {
		case item.Tier == AutoSafe:
			r.Totals.Auto += item.Tokens
		case item.Tier == Recommend:
			r.Totals.Recommend += item.Tokens
		case item.Verdict == Uncertain:
			r.Uncertain = append(r.Uncertain, item.Name)
		}
	}
	return r, a.faults
}

// actionable lists the items that have a remedy.
func (r Report) actionable() []Item {
	return slices.DeleteFunc(slices.Clone(r.Items), func(item Item) bool { return item.Tier == NoAction })
}

func (a *auditor) add(item Item) {
	item.Tier = cmp.Or(item.Tier, NoAction)
	a.report.Items = append(a.report.Items, item)
}

// fault keeps any error but that a file is missing.
func (a *auditor) fault(err error) {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		a.faults = append(a.faults, err)
	}
}

func (a *auditor) addMemory() {
	if a.Memory.Off {
		return
	}
	entries, err := os.ReadDir(a.Memory.Path)
	a.fault(err)
	for _, entry := range entries {
		if entry.IsDir() || filepath.Ext(entry.Name()) != ".md" {
			continue
		}
		text, err := markdown.ReadFile(filepath.Join(a.Memory.Path, entry.Name()))
		if a.fault(err); err != nil {
			continue
		}
		item := Item{Category: Memory, Name: entry.Name(), Tokens: a.Config.tokens(text), Verdict: OK, Reason: "within its cap"}
		limit, capped := a.Config.MemoryCaps[entry.Name()]
		if !capped {
			limit = a.Config.MemoryCaps["typed"]
		}
		switch lines := strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1; {
		case limit > 0 && lines > limit:
			item.Reason, item.Action = fmt.Sprintf("%d lines vs cap %d", lines, limit), fmt.Sprintf("shorten it to %d lines", limit)
		case entry.Name() == memory.IndexFile && len(text) > memory.IndexBytes:
			item.Reason, item.Action = "the agent loads only its first 25 KB", "shorten it to 25 KB"
		}
		if item.Action != "" {
			item.Verdict, item.Tier = Oversized, AutoSafe
		}
		a.add(item)
	}
}

// FindSecondBrain describes the vault at path, which is "" if dispatch is off.
func FindSecondBrain(configured, path string) SecondBrain {
	if path == "" {
		return SecondBrain{}
	}
	info, err := os.Stat(path)
	exists := err == nil && info.IsDir()
	return SecondBrain{Configured: configured, Path: &path, Exists: exists, Dispatch: exists}
}
