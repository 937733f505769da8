package brain

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/brain/canvas"
	"github.com/brainsyncd/brainsyncd/internal/brain/documents"
	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/vault"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// The code map's file, and the one beside it that is used where a person keeps their own.
const (
	mapFile   = "CODEBASE-MAP.json"
	besideMap = "CODEBASE-MAP.generated.json"
)

// changelogLead is how many days before its creation a brain's changelog starts.
const changelogLead = 14

// Input is all that a brain is planned from.
type Input struct {
	Vault   string
	Project string // its id
	Digest  *digest.Digest
	Lists   []tasks.Document
	Work    methodology.Work
	Survey  Survey
	Map     string // the code map as JSON, or "" if the last one written stands
	States  writer.States

	// Rebuild brings back the files that were deleted.
	Rebuild bool
}

type planner struct {
	Input
	*Brain
	present map[string]bool // the files that are in the folder
	alive   map[string]bool // those that will be, and so can be linked
	edits   []writer.Edit
	faults  []error
}

// Plan returns the edits that bring the folder up to date, and adds new numbers
// to the register. An error concerns some files, and the edits are good for the rest.
func (b *Brain) Plan(in Input) ([]writer.Edit, error) {
	p := &planner{Input: in, Brain: b, present: map[string]bool{}, alive: map[string]bool{}}
	files, err := vault.Files(in.Vault, b.Folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range files {
		p.present[strings.TrimPrefix(file, b.Folder+"/")] = true
	}
	named := *in.Digest
	named.Name = b.Name
	project := documents.Project{Folder: documents.Folder(b.Folder), Digest: &named, Work: in.Work, Lists: in.Lists}
	decisions, err := p.read(documents.DecisionsFile)
	bugs, bugsErr := p.read(documents.BugsFile)
	if err := errors.Join(err, bugsErr); err != nil { // numbers must not be given out blindly
		return nil, err
	}
	docs := slices.Concat(in.Survey.Documents, []documents.Document{
		project.State(), project.Context(), project.Progress(), project.Features(), project.Records(&b.Register, decisions), project.Tracker(&b.Register, bugs),
	}, project.Planning(in.Survey.serves))
	p.planCanvases()
	days := p.planChangelog(project.Changelog(&b.Register, b.Created.AddDate(0, 0, -changelogLead)))
	p.planNotes(slices.Insert(docs, 0, project.Readme(in.Survey.Overview, p.planMap(), docs, days)))
	return p.edits, errors.Join(p.faults...)
}

// planChangelog appends the entries that are new, and returns the latest days that have a note.
func (p *planner) planChangelog(entries []documents.Entry) (days []string) {
	lines := map[string][]writer.Part{}
	for _, entry := range entries {
		lines[entry.Day] = append(lines[entry.Day], writer.Part{
			Key: entry.ID, Text: entry.Line, Once: true, Passing: true, Insert: writer.Under("## " + entry.Heading),
			Create: true, Seed: p.seed(entry.Day, "changelog", entry.Day), Main: p.Rebuild,
		})
	}
	for _, day := range slices.Sorted(maps.Keys(lines)) {
		file := documents.ChangelogFile(day)
		if !p.present[file] && slices.ContainsFunc(lines[day], func(line writer.Part) bool { return p.state(file, line) == writer.Deleted }) {
			continue
		}
		p.alive[file], days = true, append(days, day)
		for _, line := range lines[day] {
			p.add(file, line)
		}
	}
	slices.Reverse(days)
	return days[:min(len(days), 5)]
}

func (p *planner) edit(file string, change writer.Change) writer.Edit {
	return writer.Edit{Target: writer.InVault(p.Input.Vault, path.Join(p.Folder, file)).For(p.Project), Change: change}
}

func (p *planner) add(file string, change writer.Change) {
	p.edits = append(p.edits, p.edit(file, change))
}

// state leaves a file's faults to the write, which reports them.
func (p *planner) state(file string, change writer.Change) writer.State {
	state, _ := p.States(p.edit(file, change))
	return state
}

func (p *planner) read(file string) (string, error) {
	return vault.Read(p.Input.Vault, path.Join(p.Folder, file))
}

func (p *planner) seed(title, kind, created string) string {
	status := ""
	if kind == "overview" {
		status = "status: active\n"
	}
	return fmt.Sprintf("---\n%stype: %s\n%screated: %s\n---\n\n# %s\n", vault.Field("project", p.Name), kind, status, cmp.Or(created, vault.Date(p.Created)), markdown.Escape(title))
}

func (p *planner) planCanvases() {
	for _, file := range slices.Sorted(maps.Keys(p.Survey.Canvases)) {
		d := p.Survey.Canvases[file]
		if len(d.Nodes) == 0 && !p.present[file] {
			continue
		}
		merge := writer.Rewrite{Output: !p.Rebuild, Func: func(current string, _ bool) (string, error) {
			merged, err := canvas.Merge(current, d)
			if err == nil && merged == "" && current != "" {
				return "", writer.ErrDelete
			}
			return merged, err
		}}
		p.alive[file] = len(d.Nodes) > 0 && (p.present[file] || p.Rebuild || p.state(file, merge) != writer.Deleted)
		p.add(file, merge)
	}
}

// planMap returns the name of the file that holds our map.
func (p *planner) planMap() string {
	content := writer.File{Content: p.Map, Main: p.Rebuild, Adopt: func(text string) bool { // as from another machine
		return strings.HasPrefix(text, "{\n  \"project\": {\n") && strings.Contains(text, "\n    \"languages\": [\n      {\"name\":")
	}}
	file := mapFile
	if p.Map == "" && p.present[besideMap] || p.Map != "" && p.state(mapFile, content) == writer.Foreign {
		file = besideMap
	}
	if p.Map == "" {
		p.alive[file] = p.present[file]
		return file
	}
	if file == mapFile && p.present[besideMap] {
		p.add(besideMap, writer.Remove{})
	}
	p.alive[file] = p.present[file] || p.state(file, content) != writer.Deleted
	p.add(file, content)
	return file
}
