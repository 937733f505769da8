package codemap_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// views render the parts of a map that a project in testdata can expect, in a file named want/VIEW.
var views = map[string]func(m *codemap.Map) (lines []string){
	"endpoints": func(m *codemap.Map) (lines []string) {
		for _, e := range m.Endpoints {
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s %s %s [%s]", e.Method, e.Path, e.File, e.Auth), " []"))
		}
		return lines
	},
	"models": func(m *codemap.Map) (lines []string) {
		for _, model := range m.Models {
			line := strings.Replace(fmt.Sprintf("%s (%s):", model.Name, model.Table), " ()", "", 1)
			for _, f := range model.Fields {
				line += " " + f.Name + map[bool]string{true: "*"}[f.Primary]
			}
			for _, r := range model.Relations {
				line += " " + r.Name + "->" + r.Target + map[bool]string{true: "[]"}[r.Many]
			}
			lines = append(lines, line)
		}
		return lines
	},
	"imports": eachFile(func(f codemap.File) []string {
		if len(f.Imports)+len(f.External) == 0 {
			return nil
		}
		return []string{strings.TrimSuffix(fmt.Sprintf("%s: %v", strings.Join(append([]string{f.Path}, f.Imports...), " "), f.External), ": []")}
	}),
	"definitions": eachFile(func(f codemap.File) (lines []string) {
		for d := range f.Definitions.All() {
			lines = append(lines, fmt.Sprintf("%s%s %s %d: %s", map[bool]string{true: "+", false: "-"}[d.Exported], d.FullName(), d.Kind, d.Line, d.Signature))
		}
		return lines
	}),
	"files": eachFile(func(f codemap.File) []string {
		return []string{strings.Join(strings.Fields(fmt.Sprint(f.Path, " ", f.Type, " ", f.Purpose, " ", strings.Join(f.Targets, " "))), " ")}
	}),
	"problems": func(m *codemap.Map) (lines []string) {
		for _, p := range m.Problems {
			lines = append(lines, p.File+": "+p.Cause)
		}
		return lines
	},
	"stack": func(m *codemap.Map) (lines []string) {
		for _, role := range m.Roles() {
			lines = append(lines, role.Name+": "+strings.Join(role.Technologies, ", "))
		}
		for _, d := range m.Dependencies {
			lines = append(lines, strings.Join(strings.Fields(d.Name+" "+d.Version+map[bool]string{true: " dev"}[d.Dev]), " "))
		}
		return lines
	},
}

func eachFile(view func(codemap.File) []string) func(*codemap.Map) []string {
	return func(m *codemap.Map) (lines []string) {
		for _, f := range m.Files {
			lines = append(lines, view(f)...)
		}
		return lines
	}
}

func readProject(t testing.TB, archive string) (files, wants map[string]string) {
	t.Helper()
	parsed, err := txtar.ParseFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	files, wants = map[string]string{}, map[string]string{"problems": ""}
	for _, f := range parsed.Files {
		if view, ok := strings.CutPrefix(f.Name, "want/"); ok {
			wants[view] = string(f.Data)
		} else {
			files[f.Name] = string(f.Data)
		}
	}
	return files, wants
}

func build(t testing.TB, root string, table codemap.Table) *codemap.Map {
	t.Helper()
	m, err := codemap.Build(t.Context(), root, table)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func sortedLines(lines []string) string {
	return strings.Join(slices.Sorted(slices.Values(lines)), "\n") + "\n"
}

// TestProjects maps each project as it is written, and as Windows would save it.
func TestProjects(t *testing.T) {
	testenv.Home(t)
	archives, _ := filepath.Glob("testdata/*.txtar")
	for _, archive := range archives {
		for _, saved := range []string{"plain", "windows"} {
			t.Run(strings.TrimSuffix(filepath.Base(archive), ".txtar")+"/"+saved, func(t *testing.T) {
				files, wants := readProject(t, archive)
				for name, text := range files {
					if saved == "windows" {
						files[name] = "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")
					}
				}
				root := testenv.Dir(t)
				testenv.Write(t, root, files)
				m := build(t, root, nil)
				if len(m.Unparsed) > 0 {
					t.Skip("skipped: needs cgo for", m.Unparsed)
				}
				for view, want := range wants {
					lines := strings.FieldsFunc(want, func(r rune) bool { return r == '\n' })
					if diff := udiff.Unified("want", "got", sortedLines(lines), sortedLines(views[view](m))); diff != "" {
						t.Errorf("%s:\n%s", view, diff)
					}
				}
			})
		}
	}
}
