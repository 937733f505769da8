package codemap

import (
	"cmp"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// Folder is a folder that holds mapped files itself.
type Folder struct {
	Path    string // "." is the root
	Purpose string // from its manifest or its package's doc comment, else ""
	Files   []*File
}

// Folders groups the files by folder, in order of path.
func (m *Map) Folders() (folders []Folder) {
	position := map[string]int{}
	for i := range m.Files {
		f := &m.Files[i]
		dir := cmp.Or(f.Path[:max(0, strings.LastIndexByte(f.Path, '/'))], ".")
		at, ok := position[dir]
		if !ok {
			at, position[dir], folders = len(folders), len(folders), append(folders, Folder{Path: dir})
		}
		folder := &folders[at]
		folder.Files = append(folder.Files, f)
		if describesFolder(f) {
			folder.Purpose = cmp.Or(folder.Purpose, f.Purpose)
		}
	}
	for _, p := range m.Packages {
		if at, ok := position[p.Dir]; ok {
			folders[at].Purpose = cmp.Or(p.Description, folders[at].Purpose)
		}
	}
	slices.SortFunc(folders, func(a, b Folder) int { return cmp.Compare(a.Path, b.Path) })
	return folders
}

func describesFolder(f *File) bool {
	if f.Language == "Go" {
		return strings.HasPrefix(f.Purpose, "Package ") || strings.HasPrefix(f.Purpose, "Command ")
	}
	return slices.Contains([]string{"__init__", "index", "mod", "lib", "package-info"}, lex.FileStem(f.Path))
}
