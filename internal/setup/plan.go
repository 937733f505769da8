package setup

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/jsonedit"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Request says what to set up.
type Request struct {
	Agents []Agent        `json:"agents"` // all of them, since two may share their skills
	Chosen []event.Source `json:"chosen"`
	Binary string         `json:"binary"`
	Remove bool           `json:"remove,omitempty"`
}

// Origin is what a settings file was like before setup first changed it, as
// far as that cannot be told afterwards. It holds none of the file's values.
type Origin struct {
	Missing bool     `json:"missing,omitempty"`
	Blank   *string  `json:"blank,omitempty"` // the text, if it was only white space
	Had     []string `json:"had,omitempty"`   // the objects and lists that were there for us to add to
}

// Plan is what a request comes to.
type Plan struct {
	Settings []writer.Edit // to be made all or not at all
	Skills   []writer.Edit
	Origins  map[string]Origin // by file; to be kept for the next plan
	Rivals   []string          // the user's own skills and commands, in favour of which ours are left out
}

// Plan works out the edits. origins is what the last plan returned.
func (r Request) Plan(origins map[string]Origin) (Plan, error) {
	plan := Plan{Origins: origins}
	if origins == nil {
		plan.Origins = map[string]Origin{}
	}
	var wanting []Agent // those that are to have the skills afterwards
	fresh := false
	for _, a := range r.Agents {
		status, err := a.Inspect(r.Binary)
		wants := len(status.Binaries) > 0
		if slices.Contains(r.Chosen, a.Name) {
			if err != nil {
				return Plan{}, err
			}
			wants = !r.Remove && !status.Plugin // the plugin brings all of it, and hooks would run twice
			fresh = fresh || len(status.Binaries) == 0
			if err := plan.settings(a, r.Binary, wants); err != nil {
				return Plan{}, err
			}
		}
		if wants {
			wanting = append(wanting, a)
		}
	}
	var folders []string
	for _, a := range r.Agents {
		here := func(folder string) bool { return samePlace(folder, a.Skills) }
		if !slices.Contains(r.Chosen, a.Name) || slices.ContainsFunc(folders, here) {
			continue
		}
		folders = append(folders, a.Skills)
		readers := slices.DeleteFunc(slices.Clone(wanting), func(other Agent) bool { return !here(other.Skills) })
		if !r.Remove || len(readers) == 0 {
			plan.skills(a.Skills, readers, r.Binary, fresh)
		}
	}
	return plan, nil
}

// skills plans one folder's skills. One that the user deleted returns only
// with a fresh setup.
func (p *Plan) skills(folder string, readers []Agent, binary string, fresh bool) {
	for _, skill := range SkillNames() {
		text := skillText(skill, binary)
		file := writer.File{Content: text, Main: fresh}
		for _, a := range readers {
			if rival := a.rival(skill); rival != "" && file.Content != "" {
				p.Rivals, file.Content = append(p.Rivals, rival), ""
			}
		}
		target := writer.InSettings(folder, skill+"/"+skillFile)
		if len(readers) == 0 || file.Content == "" {
			if !exists(target.Abs()) {
				continue
			}
			file = writer.File{Adopt: func(found string) bool { return found == text }}
		}
		p.Skills = append(p.Skills, writer.Edit{Target: target, Change: file})
	}
}

// settings plans the agent's one or two settings files.
func (p *Plan) settings(a Agent, binary string, wanted bool) error {
	for _, path := range slices.Compact([]string{a.HooksFile, a.ServerFile}) {
		file := settingsFile{a, path, binary}
		rewrite := file.add
		if wanted {
			if err := p.noteOrigin(file); err != nil {
				return fmt.Errorf("%s: %w", path, err)
			}
		} else {
			origin := p.Origins[path]
			rewrite = func(text string) (string, error) { return file.restore(text, origin) }
		}
		p.Settings = append(p.Settings, writer.Edit{
			Target: writer.InSettings(filepath.Dir(path), filepath.Base(path)),
			Change: writer.Rewrite{Mode: 0o600, Func: func(text string, _ bool) (string, error) { return rewrite(text) }},
		})
	}
	return nil
}

// noteOrigin keeps the origin that it has for a file that holds entries of ours.
func (p *Plan) noteOrigin(f settingsFile) error {
	content, err := markdown.ReadBytes(f.path)
	origin, text := Origin{Missing: errors.Is(err, fs.ErrNotExist)}, string(content)
	if err != nil && !origin.Missing {
		return err
	}
	if without, err := f.remove(text, Origin{}); err != nil || without != text {
		return err
	}
	if !f.isTOML() {
		doc, err := f.parse(text)
		if err != nil {
			return err
		}
		paths := [][]string{{serversKey}, {hooksKey}}
		for _, hook := range f.Hooks {
			paths = append(paths, []string{hooksKey, hook.Name})
		}
		for _, path := range paths {
			if found, _ := doc.Get(new(any), path...); found {
				origin.Had = append(origin.Had, strings.Join(path, "."))
			}
		}
		if strings.TrimSpace(strings.TrimPrefix(text, markdown.BOM)) == "" {
			origin.Blank = &text
		}
	}
	p.Origins[f.path] = origin
	return nil
}

// settingsFile holds an agent's hooks, its MCP servers, or both.
type settingsFile struct {
	Agent
	path, binary string
}

func (f settingsFile) isTOML() bool { return f.Name == event.Codex && f.path == f.ServerFile }

func (f settingsFile) add(text string) (string, error) {
	if f.isTOML() {
		return addCodexServer(text, f.binary)
	}
	doc, err := f.parse(text)
	if err == nil && f.path == f.HooksFile {
		err = f.addHooks(doc, f.binary)
	}
	if err == nil && f.path == f.ServerFile {
		err = addServer(doc, f.binary)
	}
	if err != nil {
		return "", err
	}
	return doc.String(), nil
}

// remove takes out our entries, and the objects and lists made for them.
func (f settingsFile) remove(text string, origin Origin) (string, error) {
	if f.isTOML() {
		return removeCodexServer(text, f.binary)
	}
	doc, err := f.parse(text)
	var lists, objects [][]string
	if err == nil && f.path == f.ServerFile {
		objects, err = removeServer(doc, f.binary)
	}
	if err == nil && f.path == f.HooksFile {
		lists, err = f.removeHooks(doc, f.binary)
	}
	if err != nil || len(lists)+len(objects) == 0 {
		return text, err
	}
	for _, path := range append(objects, lists...) {
		err = cmp.Or(err, origin.prune(doc, path))
	}
	return doc.String(), err
}

func (o Origin) prune(doc *jsonedit.Document, path []string) error {
	keep := len(path)
	for keep > 0 && !slices.Contains(o.Had, strings.Join(path[:keep], ".")) {
		keep--
	}
	return doc.Prune(keep, path...)
}

// restore is remove, and then gives a file that holds nothing else the form that it had.
func (f settingsFile) restore(text string, origin Origin) (string, error) {
	without, err := f.remove(text, origin)
	rest := strings.TrimSpace(strings.TrimPrefix(without, markdown.BOM))
	switch {
	case err != nil || without == text || rest != "" && rest != "{}":
		return without, err
	case origin.Missing && !isLink(f.path):
		return "", writer.ErrDelete
	case origin.Blank != nil:
		return *origin.Blank, nil
	}
	return without, nil
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

func samePlace(a, b string) bool { return project.Resolve(a) == project.Resolve(b) }
