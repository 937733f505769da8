package engine

import (
	"encoding/json/v2"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/digest"
	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/projectdocs"
	"github.com/brainsyncd/brainsyncd/internal/source/gitlog"
	"github.com/brainsyncd/brainsyncd/internal/synapse/settings"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
	"github.com/brainsyncd/brainsyncd/internal/version"
)

// digest derives the project's state from the trace as it stands.
func (j *job) digest() (digest.Digest, error) {
	in, err := j.digestInput()
	if err != nil {
		return digest.Digest{}, err
	}
	in.Keep = j.keptDigest(in)
	return digest.Build(in)
}

func (j *job) digestInput() (in digest.Input, err error) {
	in = digest.Input{Name: j.project.Name, Root: j.project.Root, Trace: j.trace, Now: j.now, AsOf: !j.call.AsOf.IsZero()}
	s, err := settings.Load(j.project.Root, settings.Overrides{})
	if err != nil {
		j.warn(err)
		s = settings.Default()
	}
	brain, err := j.loadBrain(j.project.ID)
	j.warn(err)
	in.BugLabels = brain.BugLabels()
	own, err := j.noWork()
	if err != nil {
		return in, err
	}
	in.Ours = own.has
	if in.Git, in.Root, err = j.gitState(); err != nil {
		return in, err
	}
	found, err := j.documents(in, s.TaskFiles())
	if err != nil {
		return in, err
	}
	list := tasks.Read(in.Root, found.Tasks, s.TaskFiles())
	j.warn(errors.Join(list.Faults...))
	in.Tasks = list.Documents
	in.Records, err = j.datedRecords(in, found.Records)
	return in, err
}

// keptDigest returns a digest.Input's Keep for the job's own trace.
func (j *job) keptDigest(in digest.Input) func(func() (digest.Digest, error)) (digest.Digest, error) {
	type kept struct {
		Digest digest.Digest
		At     time.Time
		Exact  bool // JSON holds it unchanged, which it does not with a name that is no UTF-8
	}
	return func(derive func() (digest.Digest, error)) (digest.Digest, error) {
		revision, err := j.trace.Revision(digest.Kinds...)
		own, ownErr := j.noWork()
		given, jsonErr := json.Marshal([]any{in.Name, in.Git, in.Tasks, in.BugLabels, own}, json.Deterministic(true))
		if err != nil || ownErr != nil || jsonErr != nil {
			return derive()
		}
		holds := func(last kept) bool {
			// An event can be dated ahead, and a clock be set back.
			between := event.Query{Kinds: digest.Kinds, Since: last.At, Until: j.now}
			if j.now.Before(last.At) {
				between.Since, between.Until = j.now, last.At
			}
			due, err := event.Collect(j.trace, between, 1)
			return last.Exact && err == nil && len(due) == 0
		}
		stamp := stampOf(version.String(), revision, j.now.Location(), j.now.Format("MSTZ07:00"), string(given))
		last, err := cachedWhile(j, "digest", stamp, holds, func() (kept, error) {
			d, err := derive()
			if _, lossy := json.Marshal(d); lossy != nil {
				return kept{Digest: d}, err
			}
			return kept{d, j.now, true}, err
		})
		return last.Digest, err
	}
}

// ownFiles are the files whose changes are our doing, not the user's.
type ownFiles struct {
	Names map[string]bool
	Vault string // its folder, if it lies in the project
}

func (o ownFiles) has(file string) bool {
	return o.Names[file] || o.Vault != "" && strings.HasPrefix(file, o.Vault+"/")
}

func (j *job) noWork() (ownFiles, error) {
	owned, err := j.ownedFiles()
	own := ownFiles{Names: map[string]bool{projectdocs.StatusFile: true, settings.Default().Output.File: true}}
	maps.Copy(own.Names, owned)
	if projectdocs.KeepsChangelog(j.project.Root) {
		own.Names[projectdocs.ChangelogFile] = true
	}
	own.Vault, _ = project.Below(j.project.Root, project.Resolve(j.vault()))
	return own, err
}

// documents names the files that a digest reads besides the manifests.
type documents struct {
	Tasks   []string `json:"tasks"`
	Records []string `json:"records"`
}

// documents lists a repository's files again only when HEAD or git status has changed.
func (j *job) documents(in digest.Input, patterns []string) (documents, error) {
	find := func() (documents, error) {
		list := j.files
		if in.Root != j.project.Root {
			list = func() ([]string, error) { return project.Files(j.ctx, in.Root) }
		}
		files, err := list()
		found := documents{Tasks: slices.DeleteFunc(tasks.Select(files, patterns), in.Ours)}
		for _, file := range files {
			if digest.IsRecord(file) && !in.Ours(file) {
				found.Records = append(found.Records, file)
			}
		}
		return found, err
	}
	if in.Git == nil {
		return find()
	}
	added := slices.DeleteFunc(slices.Clone(in.Git.Status.Changes), func(c git.Change) bool { return c.State == git.Modified })
	return cached(j, "digest/documents", stampOf(in.Root, in.Git.Status.Head, added, patterns), find)
}

// datedRecords asks git when each record was first added, under whatever name.
func (j *job) datedRecords(in digest.Input, files []string) ([]digest.Record, error) {
	records := make([]digest.Record, len(files))
	for i, file := range files {
		records[i].File = file
	}
	if in.Git == nil || in.Git.Status.Head == "" || len(files) == 0 {
		return records, nil
	}
	loose := slices.DeleteFunc(slices.Clone(in.Git.Status.Changes), func(c git.Change) bool { return !slices.Contains(files, c.Path) })
	return cached(j, "digest/records", stampOf(files, loose), func() ([]digest.Record, error) {
		added := gitlog.FirstAdded(j.ctx, in.Root, files, ":(icase,glob)**/*adr*/*.md", ":(icase,glob)**/*decision*/*.md", ":(icase,glob)**/adr*.md")
		for i, r := range records {
			records[i].Added = added[r.File]
		}
		return records, j.ctx.Err()
	})
}
