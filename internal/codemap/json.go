package codemap

import (
	"bytes"
	"encoding/json/jsontext"
	"io"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/codemap/facts"
)

// JSON is what WriteJSON writes.
func (m *Map) JSON() ([]byte, error) {
	var out bytes.Buffer
	err := m.WriteJSON(&out)
	return out.Bytes(), err
}

// WriteJSON renders CODEBASE-MAP.json. Each export, edge, endpoint and model is one
// line, so that the file can be searched by line and a change makes a small diff.
func (m *Map) WriteJSON(out io.Writer) error {
	w := &document{out: out}
	w.open("", '{')
	w.open("project", '{')
	w.field("name", m.Name)
	w.text("description", m.Description)
	w.text("version", m.Version)
	m.writeStack(w)
	if !m.Modified.IsZero() {
		w.field("lastUpdated", m.Modified.Format(time.RFC3339))
	}
	optionalList(w, "languages", m.Languages)
	optionalList(w, "packages", m.Packages)
	optionalList(w, "commands", m.Commands)
	w.close('}')
	m.writeStructure(w)
	m.writeDependencies(w)
	list(w, "apiEndpoints", m.Endpoints)
	list(w, "databaseModels", m.modelSummaries())
	list(w, "entryPoints", m.EntryPoints)
	optionalList(w, "sharedUtilities", m.paths(func(f *File) bool { return f.Shared }))
	optionalList(w, "configFiles", m.paths(func(f *File) bool { return f.Type == TypeConfig }))
	optionalList(w, "problems", m.Problems)
	optionalList(w, "unparsedLanguages", m.Unparsed)
	w.close('}')
	w.newLine()
	w.flush()
	return w.err
}

func (m *Map) paths(keep func(*File) bool) (paths []string) {
	for i := range m.Files {
		if keep(&m.Files[i]) {
			paths = append(paths, m.Files[i].Path)
		}
	}
	return paths
}

func (m *Map) writeStack(w *document) {
	w.open("techStack", '{')
	for _, role := range m.Roles() {
		w.text(role.Name, strings.Join(role.Technologies, ", "))
	}
	w.close('}')
}

func (m *Map) writeStructure(w *document) {
	methods := map[string][]string{}
	for _, e := range m.Endpoints {
		if !slices.Contains(methods[e.File], e.Method) {
			methods[e.File] = append(methods[e.File], e.Method)
		}
	}
	w.open("structure", '{')
	for _, folder := range m.Folders() {
		w.open(folder.Path, '{')
		w.text("type", "directory")
		w.text("purpose", folder.Purpose)
		w.open("children", '{')
		for _, f := range folder.Files {
			w.open(path.Base(f.Path), '{')
			w.text("type", string(f.Type))
			w.text("purpose", f.Purpose)
			slices.SortFunc(methods[f.Path], compareVerbs)
			w.names("methods", methods[f.Path])
			w.names("components", components(f))
			w.names("hooks", hooks(f))
			w.definitions("exports", f.Definitions, func(d Definition) bool { return d.Exported })
			w.definitions("private", f.Definitions, func(d Definition) bool { return !d.Exported && d.Kind != facts.Method })
			w.names("imports", f.Imports)
			w.names("external", f.External)
			w.names("targets", f.Targets)
			w.close('}')
		}
		w.close('}')
		w.close('}')
	}
	w.close('}')
}

func (m *Map) writeDependencies(w *document) {
	w.open("dependencies", '{')
	w.open("internal", '[')
	var from []byte
	for _, f := range m.Files {
		from, _ = jsontext.AppendQuote(append(from[:0], `{"from":`...), f.Path)
		for _, imported := range f.Imports {
			w.key("")
			w.bytes = append(w.bytes, from...)
			w.quote(`,"to":`, imported)
			w.bytes = append(w.bytes, '}')
		}
	}
	w.close(']')
	w.open("external", '{')
	for _, d := range m.Dependencies {
		if d.Version == "" {
			d.Version = "*"
		}
		w.text(d.Name, d.Version)
	}
	w.close('}')
	w.close('}')
}

type modelSummary struct {
	Name      string   `json:"name"`
	File      string   `json:"file"`
	Line      int      `json:"line,omitzero"`
	ORM       string   `json:"orm"`
	Table     string   `json:"table,omitempty"`
	Fields    []string `json:"fields"`
	Relations []string `json:"relations"`
}

func (m *Map) modelSummaries() (summaries []modelSummary) {
	for _, model := range m.Models {
		s := modelSummary{Name: model.Name, File: model.File, Line: model.Line, ORM: model.ORM, Table: model.Table}
		for _, f := range model.Fields {
			s.Fields = append(s.Fields, f.Name)
		}
		for _, r := range model.Relations {
			s.Relations = append(s.Relations, r.Name)
		}
		summaries = append(summaries, s)
	}
	return summaries
}
