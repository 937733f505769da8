package codemap_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/codemap"
	"github.com/brainsyncd/brainsyncd/internal/codemap/syntax"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

// spyTable notes what is written to a table.
type spyTable struct {
	codemap.Table
	written map[string][]byte
}

func (s *spyTable) Write(changes map[string][]byte) error {
	maps.Copy(s.written, changes)
	return s.Table.Write(changes)
}

func render(t testing.TB, m *codemap.Map) []byte {
	t.Helper()
	document, err := m.JSON()
	if err != nil || !json.Valid(document) {
		t.Fatalf("%v in:\n%s", err, document)
	}
	return document
}

// writeAt writes files with a time in the past, as if they had rested.
func writeAt(t testing.TB, root string, second int, files map[string]string) {
	t.Helper()
	testenv.Write(t, root, files)
	for name := range files {
		if when := time.Unix(1_700_000_000+int64(second), 0); os.Chtimes(filepath.Join(root, name), when, when) != nil {
			t.Fatal("cannot set the time of", name)
		}
	}
}

func TestOnlyWhatChangedIsReadAndWritten(t *testing.T) {
	testenv.Home(t)
	root, table := testenv.Dir(t), &spyTable{scratchTable(t), map[string][]byte{}}
	files, _ := readProject(t, "testdata/gin.txtar")
	writeAt(t, root, 0, files)
	first := render(t, build(t, root, table))

	clear(table.written)
	if again := render(t, build(t, root, table)); !bytes.Equal(first, again) || len(table.written) > 0 {
		t.Errorf("with nothing new, wrote %v", slices.Collect(maps.Keys(table.written)))
	}

	writeAt(t, root, 60, map[string]string{"main.go": files["main.go"]})
	if touched := render(t, build(t, root, table)); !bytes.Equal(first, touched) {
		t.Error("touching a file changed the map")
	}
	if keys := slices.Sorted(maps.Keys(table.written)); !slices.Equal(keys, []string{"facts/main.go", "sketch/main.go"}) {
		t.Errorf("wrote %v", keys)
	}

	writeAt(t, root, 120, map[string]string{"main.go": strings.Replace(files["main.go"], `"/api"`, `"/new"`, 1)})
	if m := build(t, root, table); m.Endpoints[0].Path != "/new/open" || m.Modified.Unix() != 1_700_000_120 {
		t.Errorf("after a change of the same size: %v at %v", m.Endpoints, m.Modified)
	}
}

// Whatever files come, go or are cut short, an updated map equals a fresh one.
func TestUpdateEqualsFreshBuild(t *testing.T) {
	testenv.Home(t)
	archives, _ := filepath.Glob("testdata/*.txtar")
	table := scratchTable(t)
	property.Check(t, func(rt *rapid.T) {
		files, _ := readProject(t, rapid.SampledFrom(archives).Draw(rt, "project"))
		root, names := testenv.Dir(t), slices.Sorted(maps.Keys(files))
		if err := table.Write(map[string][]byte{"state": nil}); err != nil {
			rt.Fatal(err)
		}
		writeAt(t, root, 0, files)
		build(t, root, table)
		for step := 1; step <= 3; step++ {
			name := rapid.SampledFrom(names).Draw(rt, "file")
			if keep := rapid.IntRange(-1, 4).Draw(rt, "quarters"); keep < 0 {
				_ = os.Remove(filepath.Join(root, name)) // it may be gone already
			} else {
				writeAt(t, root, step, map[string]string{name: files[name][:len(files[name])*keep/4]})
			}
			updated, fresh := build(t, root, table), build(t, root, nil)
			updated.Modified = fresh.Modified
			if a, b := render(t, updated), render(t, fresh); !bytes.Equal(a, b) || bytes.Contains(a, []byte("internal error")) {
				rt.Fatalf("updated:\n%s\nfresh:\n%s", a, b)
			}
		}
	})
}

func TestSecretsReachNeitherCacheNorMap(t *testing.T) {
	testenv.Home(t)
	token, password := "ghp_"+strings.Repeat("aB3", 12), "correct9Horse"
	root, table := testenv.Dir(t), &spyTable{scratchTable(t), map[string][]byte{}}
	testenv.Write(t, root, map[string]string{
		"a.go":         fmt.Sprintf("// Package a uses %s.\npackage a\n\nconst key = %q\n\nvar password = %q\n", token, token, password),
		"a.py":         fmt.Sprintf("DB_PASSWORD = os.getenv('X', %q)\ndef f(token=%q): ...\nURL = 'postgres://u:%s@db/x'\n", password, token, password),
		"a.ts":         fmt.Sprintf("export const config = { password: %q }\nconnect(%q)\n", password, token),
		"package.json": fmt.Sprintf(`{"dependencies": {"x": "git+https://u:%s@host/x.git"}}`, password),
	})
	table.written["the map"] = render(t, build(t, root, table))
	for key, value := range table.written {
		if bytes.Contains(value, []byte(token)) || bytes.Contains(value, []byte(password)) {
			t.Errorf("%s holds a secret: %q", key, value)
		}
	}
}

func TestAwkwardFiles(t *testing.T) {
	testenv.Home(t)
	root := testenv.Repo(t, map[string]string{
		".gitignore": "ignored.go\n", "ignored.go": "package a", "deleted.go": "package a",
		"good.go":      "package a\n\nfunc Good() {}\n",
		"utf16.go":     "\xff\xfe" + strings.Join(strings.Split("package a\nfunc Wide() {}\n", ""), "\x00") + "\x00",
		"latin1.py":    "\"\"\"Caf\xe9 menu.\"\"\"\n",
		"huge.sql":     strings.Repeat("-- x\n", 500_000),
		"minified.js":  strings.Repeat("var a=1;", 1000),
		"deep.ts":      "const a = " + strings.Repeat("[\n", 20_000) + strings.Repeat("]\n", 20_000),
		"package.json": "{",
	})
	outside := testenv.Dir(t)
	testenv.Write(t, outside, map[string]string{"other.go": "package other"})
	for _, err := range []error{
		os.Remove(filepath.Join(root, "deleted.go")),
		os.Symlink(filepath.Join(outside, "other.go"), filepath.Join(root, "link.go")),
		syscall.Mkfifo(filepath.Join(root, "pipe.go"), 0o600),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	m := build(t, root, nil)
	render(t, m)
	var paths []string
	for _, f := range m.Files {
		paths = append(paths, f.Path)
	}
	if want := []string{"deep.ts", "good.go", "huge.sql", "latin1.py", "package.json", "utf16.go"}; !slices.Equal(paths, want) {
		t.Errorf("mapped %v", paths)
	}
	if want := []string{"huge.sql: not read: larger than 2 MB", "package.json: unexpected end of JSON input"}; !slices.Equal(views["problems"](m), want) {
		t.Errorf("problems: %q", views["problems"](m))
	}
	if found, _ := m.Symbols("Wide"); len(found) != 1 {
		t.Error("the UTF-16 file was not read")
	}
	if want := map[bool][]string{false: {"Python", "TypeScript"}}[syntax.Available]; !slices.Equal(m.Unparsed, want) {
		t.Errorf("unparsed: %v", m.Unparsed)
	}
}

// Code that goes in circles or doubles at each step must not hang the map or hide other routes.
func TestCodeThatNeverEnds(t *testing.T) {
	testenv.Home(t)
	source := "package main\nimport \"github.com/go-chi/chi\"\nconst a, b = b, a\ntype T struct{ *T; U }\ntype U struct{ T }\n" +
		"func main() { r, s := chi.NewRouter(), chi.NewRouter(); r.Get(\"/ok\", T{}.x); f0(r, a); s.Mount(\"/s\", s) }\n"
	for i := range 60 {
		source += fmt.Sprintf("func f%d(r chi.Router, p string) { f%d(r, p+p+\"/\"); f%d(r, p); f0(r, p) }\n", i, i+1, i+1)
	}
	root := testenv.Dir(t)
	testenv.Write(t, root, map[string]string{
		"main.go": source,
		"a.js":    "require('express'); module.exports = require('./b'); require('./b').x()",
		"b.js":    "module.exports = require('./a')",
		"urls.py": "urlpatterns = []\nurlpatterns.append(urlpatterns)\nurlpatterns.append('name')\n",
	})
	if got := views["endpoints"](build(t, root, nil)); !slices.Equal(got, []string{"GET /ok main.go"}) {
		t.Errorf("endpoints: %v", got)
	}
}

// FuzzProject replaces one file of a project. Nothing may panic, here or in a worker.
func FuzzProject(f *testing.F) {
	archives, _ := filepath.Glob("testdata/*.txtar")
	var projects []map[string]string
	for i, archive := range archives {
		files, _ := readProject(f, archive)
		projects = append(projects, files)
		for j, name := range slices.Sorted(maps.Keys(files)) {
			f.Add(uint(i), uint(j), files[name][len(files[name])/3:])
		}
	}
	f.Fuzz(func(t *testing.T, project, file uint, text string) {
		testenv.Home(t)
		files, root := maps.Clone(projects[project%uint(len(projects))]), testenv.Dir(t)
		files[slices.Sorted(maps.Keys(files))[file%uint(len(files))]] = text
		testenv.Write(t, root, files)
		if document := render(t, build(t, root, nil)); bytes.Contains(document, []byte("not read: internal error")) {
			t.Fatalf("%s", document)
		}
	})
}

// A script that shows no sign of routes is only sketched when one is found to depend on it.
func TestDeferredSketchFollowsItsFile(t *testing.T) {
	if !syntax.Available {
		t.Skip("skipped: needs cgo")
	}
	testenv.Home(t)
	root, table := testenv.Dir(t), &spyTable{scratchTable(t), map[string][]byte{}}
	writeAt(t, root, 0, map[string]string{
		"app.js":    "import express from 'express'\nimport { base } from './paths'\nexpress().get(base + '/a', h)",
		"paths.js":  "export const base = '/v1' // one",
		"unused.js": "export const other = '/x'",
	})
	first := build(t, root, table)
	if first.Endpoints[0].Path != "/v1/a" || table.written["sketch/paths.js"] == nil || table.written["sketch/unused.js"] != nil {
		t.Errorf("got %v, and wrote %q", first.Endpoints, table.written)
	}
	writeAt(t, root, 60, map[string]string{"paths.js": "export const base = '/v1' // two"})
	if m := build(t, root, table); !m.Modified.Equal(first.Modified) {
		t.Errorf("a comment dated the map %v", m.Modified)
	}
	writeAt(t, root, 120, map[string]string{"paths.js": "export const base = '/v2' // two"})
	if m := build(t, root, table); m.Endpoints[0].Path != "/v2/a" || m.Modified.Equal(first.Modified) {
		t.Errorf("got %v at %v", m.Endpoints, m.Modified)
	}
}
