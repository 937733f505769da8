package cortexview

import (
	"bytes"
	_ "embed"
	"io/fs"
	"path"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

//go:embed cortex_api.py
var module string

// maxScriptSize bounds what is searched for an import.
const maxScriptSize = 1 << 20

// Module plans cortex_api.py at the place from which skills import it, for as
// long as one does. Where the original's module lies there, it plans nothing:
// that one writes the status file, which is read anyway.
func Module(p project.Project, files fs.FS, skillsDir string, states writer.States) ([]writer.Edit, error) {
	const name = "cortex/scripts/cortex_api.py"
	edit := writer.Edit{Target: writer.InProject(p, path.Join(skillsDir, name)), Change: writer.File{Content: module}}
	skills, err := fs.Sub(files, skillsDir)
	if err != nil {
		return nil, err
	}
	state, err := states(edit)
	switch imported := isImported(skills); {
	case imported && err == nil && (state == writer.Absent || state == writer.Ours):
		return []writer.Edit{edit}, nil
	case imported:
		return nil, err
	case err == nil && state == writer.Ours:
		return []writer.Edit{{Target: edit.Target, Change: writer.Remove{}}}, nil
	default:
		return nil, nil // a folder that cannot be written in is no fault while nothing belongs there
	}
}

func isImported(skills fs.FS) bool {
	for _, pattern := range []string{"*/scripts/*.py", "*/*.py"} {
		scripts, _ := fs.Glob(skills, pattern) // the patterns are valid
		for _, script := range scripts {
			info, err := fs.Stat(skills, script)
			if err != nil || !info.Mode().IsRegular() || info.Size() > maxScriptSize || strings.HasPrefix(script, "cortex/") {
				continue
			}
			source, _ := fs.ReadFile(skills, script) // what cannot be read cannot run either
			if bytes.Contains(source, []byte("from cortex_api import")) || bytes.Contains(source, []byte("import cortex_api")) {
				return true
			}
		}
	}
	return false
}
