// Package hseos carries the decisions and learnings of HSEOS epics from a
// project's .hseos-output into the vault.
package hseos

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/redact"
	"github.com/brainsyncd/brainsyncd/internal/vault"
)

// Output is the folder in which HSEOS keeps its epics.
const Output = ".hseos-output"

// Epic is one delivery, as far as its files tell.
type Epic struct {
	ID        string
	Date      string // when it was completed, or else last changed
	artifacts []artifact
	state
}

type artifact struct {
	source   string // below Output
	text     string
	decision bool
}

// state is what state.yaml and a phase's output may hold. HSEOS's agents write
// them freely, so a value may be a scalar, a list or a mapping.
type state struct {
	Title     loose `yaml:"epic_title"`
	Name      loose `yaml:"epic_name"`
	Phase     loose `yaml:"current_phase"`
	PhaseName loose `yaml:"phase_name"`
	Completed loose `yaml:"phases_completed"`
	Agent     loose `yaml:"current_agent"`
	By        loose `yaml:"agent"`
	Summary   loose `yaml:"summary"`
	Result    loose `yaml:"result"`
	Next      loose `yaml:"next_steps"`
	Finished  loose `yaml:"completed_at"`
	Updated   loose `yaml:"updated_at"`
}

// loose holds a scalar, or the scalars of a list.
type loose []string

func (l *loose) UnmarshalYAML(node *yaml.Node) error {
	*l = nil
	for _, item := range append([]*yaml.Node{node}, node.Content...) {
		if item.Kind == yaml.ScalarNode && node.Kind != yaml.MappingNode && item.Value != "" {
			*l = append(*l, redact.String(item.Value))
		}
	}
	return nil
}

func (l loose) String() string { return strings.Join(l, "; ") }

// ReadEpics returns a project's epics, oldest first. It goes on after a file
// that cannot be read.
func ReadEpics(root string, now time.Time) ([]Epic, error) {
	entries, err := os.ReadDir(filepath.Join(root, Output))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var epics []Epic
	for _, entry := range entries {
		if name := entry.Name(); entry.IsDir() && !strings.HasSuffix(name, "-artifacts") && name[0] != '.' {
			epic, found, failure := readEpic(root, name, now)
			if err = errors.Join(err, failure); found {
				epics = append(epics, epic)
			}
		}
	}
	slices.SortFunc(epics, func(a, b Epic) int {
		return cmp.Or(strings.Compare(a.Date, b.Date), len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID)) // E2 before E10
	})
	return epics, err
}

func readEpic(root, id string, now time.Time) (epic Epic, found bool, err error) {
	epic.ID = id
	files, err := vault.Files(filepath.Join(root, Output), id)
	var changed time.Time
	read := func(file string) string {
		abs := filepath.Join(root, Output, file)
		if _, inside := project.Below(project.Resolve(root), project.Resolve(abs)); !inside {
			err = errors.Join(err, fmt.Errorf("%s is a link to a file outside the project", abs))
			return ""
		}
		if info, err := os.Stat(abs); err == nil && info.ModTime().After(changed) {
			changed = info.ModTime()
		}
		text, failure := vault.Read(filepath.Join(root, Output), file)
		err, found = errors.Join(err, failure), true
		return text
	}
	lastPhase := -1
	for _, file := range files {
		folder, name := path.Split(strings.TrimPrefix(file, id+"/"))
		decision := slices.Contains([]string{"decisions/", "adrs/", "decision/"}, folder)
		if vault.IsNote(name) && (decision || slices.Contains([]string{"learnings/", "learning/", "insights/"}, folder)) {
			if text := read(file); strings.TrimSpace(text) != "" {
				epic.artifacts = append(epic.artifacts, artifact{file, text, decision})
			}
		} else if n, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(name, "phase-"), "-output.yaml")); err == nil && folder == "" {
			lastPhase = max(lastPhase, n)
		}
	}
	if lastPhase >= 0 {
		epic.Phase = loose{strconv.Itoa(lastPhase)}
	}
	for _, file := range []string{fmt.Sprintf("%s/phase-%d-output.yaml", id, lastPhase), id + "/state.yaml"} {
		if slices.Contains(files, file) {
			if failure := yaml.Unmarshal([]byte(read(file)), &epic.state); failure != nil {
				err = errors.Join(err, fmt.Errorf("%s: %w", filepath.Join(root, Output, file), failure))
			}
		}
	}
	epic.Date = vault.Date(changed.In(now.Location()))
	if day, ok := markdown.ParseDay(cmp.Or(epic.Finished.String(), epic.Updated.String())); ok {
		epic.Date = vault.Date(day)
	}
	epic.Date = min(epic.Date, vault.Date(now))
	return epic, found, err
}

const (
	blockPrefix  = "HSEOS — "
	maxArtifacts = 6 // linked from a block
)

// block is the epic's summary for current-state.md. A field without evidence is left out.
func (e Epic) block(today string, artifacts []string) string {
	phase := e.Phase.String()
	if n := len(e.Completed); n > 0 {
		phase = e.Completed[n-1]
	}
	if _, err := strconv.Atoi(phase); err == nil {
		phase = "Phase " + phase
	}
	if name := e.PhaseName.String(); phase != "" && name != "" {
		phase += " — " + name
	}
	text := "---\n\n## " + blockPrefix + markdown.Escape(e.ID) + " (" + today + ")\n\n" +
		vault.Labelled("Épico", cmp.Or(e.Title.String(), e.Name.String(), e.ID)) +
		vault.Labelled("Fase concluída", phase) +
		vault.Labelled("Agente", cmp.Or(e.Agent.String(), e.By.String())) +
		vault.Labelled("Resultado", markdown.Clip(cmp.Or(e.Summary.String(), e.Result.String(), e.tally()), 400)) +
		vault.Labelled("Próximos passos HSEOS", e.Next[:min(3, len(e.Next))].String())
	if more := len(artifacts) - maxArtifacts; more > 0 {
		artifacts = append(artifacts[:maxArtifacts:maxArtifacts], fmt.Sprintf("e mais %d", more))
	}
	if len(artifacts) > 0 {
		text += "**Artefatos:** " + strings.Join(artifacts, ", ") + "\n"
	}
	return text
}

func (e Epic) tally() string {
	if len(e.artifacts) == 0 {
		return ""
	}
	learnings := len(slices.DeleteFunc(slices.Clone(e.artifacts), func(a artifact) bool { return a.decision }))
	return fmt.Sprintf("%d decisão(ões) e %d aprendizado(s)", len(e.artifacts)-learnings, learnings)
}
