package brain

import "github.com/brainsyncd/brainsyncd/internal/codemap"

// MapText is the map as JSON of at most limit bytes. What does not fit it takes
// out of the map: the definitions, then the imports, then the files.
func MapText(m *codemap.Map, limit int) (string, error) {
	cuts := []struct {
		what string
		cut  func(*codemap.File)
	}{
		{"definitions", func(f *codemap.File) { f.Definitions = "" }},
		{"definitions and imports", func(f *codemap.File) { f.Imports, f.ImportedBy, f.External = nil, nil, nil }},
		{"files", func(*codemap.File) { m.Files = nil }},
	}
	problems := len(m.Problems)
	for ; ; cuts = cuts[1:] {
		if leastSize(m) <= limit || len(cuts) == 0 {
			if text, err := m.JSON(); err != nil || len(text) <= limit || len(cuts) == 0 {
				return string(text), err
			}
		}
		for i, files := 0, m.Files; i < len(files); i++ {
			cuts[0].cut(&files[i])
		}
		m.Problems = append(m.Problems[:problems], codemap.Problem{File: mapFile, Cause: "too large, so the " + cuts[0].what + " are left out; `brainsyncd map --json` prints all"})
	}
}

// leastSize spares the rendering of a map that cannot fit.
func leastSize(m *codemap.Map) (bytes int) {
	for _, f := range m.Files {
		for d := range f.Definitions.All() {
			if d.Exported {
				bytes += len(d.Name) + len(d.Signature) + 50
			}
		}
		for _, imported := range f.Imports {
			bytes += len(f.Path) + 2*len(imported) + 20
		}
	}
	return bytes
}
