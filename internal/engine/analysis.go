package engine

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/synapse"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/version"
)

// countsKey, after a project's id, holds in cacheTable what analyzeOnward goes on from.
const countsKey = "/counts"

// analysis returns what recurs in the project, and the settings that it was
// found under. With no new event, file or day, it comes from the cache.
func (j *job) analysis(overrides settings.Overrides) (synapse.Analysis, settings.Settings, error) {
	in, err := j.analysisInput(overrides)
	if err != nil {
		return synapse.Analysis{}, in.Settings, err
	}
	var now analysed
	if now.Revision, err = j.trace.Revision(minedKinds...); err == nil {
		now.Serial, err = j.trace.LastSerial()
	}
	if err != nil {
		return synapse.Analysis{}, in.Settings, err
	}
	inputs := sha256.New()
	if err := json.NewEncoder(inputs).Encode([]any{in.Settings, in.Root, in.Tasks, in.Guides, j.call.AsOf}); err != nil {
		return synapse.Analysis{}, in.Settings, err
	}
	var line []byte
	for _, file := range in.Files {
		line = append(append(line[:0], file...), 0)
		inputs.Write(line)
	}
	stamp := fmt.Sprintf("%s %s %x", version.String(), j.now.Format(time.DateOnly+"Z07:00"), inputs.Sum(nil))
	holds := func(last analysed) bool { return j.onlyOwnSince(last, now) }
	found, err := cachedWhile(j, "analysis", stamp, holds, func() (_ analysed, err error) {
		now.Analysis, err = j.analyzeOnward(in)
		return now, err
	})
	a := found.Analysis
	if err == nil && overrides == (settings.Overrides{}) {
		j.warn(j.saveFixes(a))
	}
	return a, in.Settings, err
}

var minedKinds = []event.Kind{event.Prompt, event.Command, event.Edit, event.Miss, event.Custom}

// analysed is an analysis, and where the trace stood before it.
type analysed struct {
	Analysis         synapse.Analysis
	Revision, Serial uint64
}

// onlyOwnSince reports whether each change to the mined kinds is a new event of
// our own, such as that a skill was written, which no analysis counts.
func (j *job) onlyOwnSince(last, now analysed) bool {
	explained := last.Revision
	if explained >= now.Revision {
		return explained == now.Revision
	}
	err := j.trace.After(last.Serial, func(serial uint64, e *event.Event) bool {
		mined := slices.Contains(minedKinds, e.Kind)
		if serial > now.Serial || mined && e.Source != event.Self {
			return false
		}
		if mined {
			explained++
		}
		return true
	})
	return err == nil && explained == now.Revision
}

// analyzeOnward reads only the new recorded events of a trace that has very
// many. The window then moves on by the hour.
func (j *job) analyzeOnward(in detect.Input) (synapse.Analysis, error) {
	const manyEvents, fewTypes = 5000, 200
	type entry struct {
		Stamp    string
		Revision uint64
		Counts   detect.Counts
	}
	revision, err := j.trace.Revision(event.Custom)
	if err != nil || revision < manyEvents || !j.call.AsOf.IsZero() {
		return synapse.Analyze(in) // which meets the same fault
	}
	given, _ := json.Marshal([]any{version.String(), j.now.Format("2006-01-02T15Z07:00"), in.Settings}) // they were encoded for the stamp
	table, key := j.data.Table(cacheTable), j.project.ID+countsKey
	var last entry
	if found, err := table.Load(key, &last); err == nil && found && last.Stamp == string(given) && last.Revision <= revision {
		in.Earlier, in.Changes = &last.Counts, int(revision-last.Revision)
	}
	a, err := synapse.Analyze(in)
	if err != nil || j.call.DryRun || len(a.Counts.Types) > fewTypes {
		return a, err
	}
	// An event stored during the analysis would be counted in the wrong revision.
	if after, err := j.trace.Revision(event.Custom); err != nil || after != revision {
		return a, err
	}
	return a, table.Save(key, entry{string(given), revision, a.Counts})
}

func (j *job) analysisInput(overrides settings.Overrides) (in detect.Input, err error) {
	in = detect.Input{Trace: j.trace, Now: j.now, Root: j.project.Root, Home: j.paths.Home}
	if in.Settings, err = settings.Load(in.Root, overrides); err != nil {
		return in, err
	}
	if in.Files, err = j.files(); err != nil {
		return in, err
	}
	in.Tasks = j.readTasks(in.Root, in.Files, in.Settings).Documents
	// Guides may be links to elsewhere, as agents follow them. None of their text is passed on.
	in.Guides = synapse.ReadGuides(os.DirFS(in.Root), in.Files, in.Settings.Paths.SkillsDir)
	in.Guides = append(in.Guides, synapse.ReadPermissions(os.DirFS(in.Home))...)
	return in, nil
}
