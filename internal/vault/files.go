package vault

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/writer"
)

// Files lists the files below a folder of root ("" for all), by their paths
// from root. Like Obsidian it leaves out hidden ones. A linked folder is not
// entered, and one that cannot be read is reported after the rest is listed.
func Files(root, folder string) ([]string, error) {
	entries, err := os.ReadDir(filepath.Join(root, folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var files []string
	for _, entry := range entries {
		switch name := entry.Name(); {
		case strings.HasPrefix(name, ".") || name == "node_modules":
		case entry.IsDir():
			below, failure := Files(root, path.Join(folder, name))
			files, err = append(files, below...), errors.Join(err, failure)
		default:
			files = append(files, path.Join(folder, name))
		}
	}
	return files, err
}

// IsNote reports whether a file is a Markdown note.
func IsNote(file string) bool { return strings.EqualFold(path.Ext(file), ".md") }

// NoteName is a note's file name without folder and extension.
func NoteName(file string) string { return lex.FileStem(file) }

// InTemplatesFolder reports whether a note lies in a folder named for templates.
func InTemplatesFolder(file string) bool {
	folder := file[:strings.LastIndexByte(file, '/')+1]
	return strings.Contains(folder, "emplates") || strings.Contains(folder, "EMPLATES")
}

// IsTopical reports whether a note is about a subject: it is no daily note,
// log, index, source, template or file that instructs an agent.
func IsTopical(file string) bool {
	name := NoteName(file)
	if name != "" && name[0] >= '0' && name[0] <= '9' && len(name) <= len(time.DateOnly) {
		if _, dated := markdown.ParseDay(name); dated {
			return false
		}
	}
	instructs := name == "MEMORY" || name == "CHANGELOG" || writer.NeverWritten(path.Base(file))
	return !instructs && !InTemplatesFolder(file) && !In(file, "_memory", "_index", Sessions, Sources)
}

// In reports whether a path lies below one of the folders.
func In(file string, folders ...string) bool {
	for _, folder := range folders {
		if len(file) > len(folder) && file[len(folder)] == '/' && strings.HasPrefix(file, folder) {
			return true
		}
	}
	return false
}
