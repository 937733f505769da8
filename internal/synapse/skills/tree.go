package skills

import (
	"io/fs"
	"os"
	"path"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

// dirs lists the folders that skills go in: the project's own, and the shared
// one if it exists or Codex or Gemini CLI have lately worked in the project.
func (in Input) dirs() []string {
	own := in.Settings.Paths.SkillsDir
	if sameFolder(in.Files, own, sharedDir) { // one is often a link to the other
		return []string{own}
	}
	shared := exists(in.Files, sharedDir)
	lately := event.Query{Kinds: []event.Kind{event.Prompt}, Since: in.Now.AddDate(0, -3, 0), Until: in.Now, NewestFirst: true}
	_ = in.Trace.Scan(lately, func(e *event.Event) bool { // the analysis has already reported a damaged trace
		shared = shared || e.Source == event.Codex || e.Source == event.Gemini
		return !shared
	})
	if shared {
		return []string{own, sharedDir}
	}
	return []string{own}
}

func exists(files fs.FS, name string) bool {
	_, err := fs.Stat(files, name)
	return err == nil
}

// sameFolder reports whether two paths lead to one folder, or will once it is made.
func sameFolder(files fs.FS, a, b string) bool {
	infoA, errA := fs.Stat(files, a)
	infoB, errB := fs.Stat(files, b)
	if errA != nil && errB != nil && path.Base(a) == path.Base(b) && a != b {
		return sameFolder(files, path.Dir(a), path.Dir(b))
	}
	return a == b || errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
