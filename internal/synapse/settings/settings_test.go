package settings

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func load(t *testing.T, content string, o Overrides) (Settings, error) {
	t.Helper()
	root := testenv.Dir(t)
	testenv.Write(t, root, map[string]string{FileName: strings.ReplaceAll(content, "$ROOT", root)})
	return Load(root, o)
}

func TestEveryKeyIsRead(t *testing.T) {
	const content = `{
	"analysis": {"threshold": 2, "window_days": 30, "auto_threshold": "Medium"},
	"sources": {"cortex_memory": false, "prd_files": false, "task_lists": true, "code_analysis": false},
	"patterns": {"custom_patterns": {"pdf": {"keywords": ["pdf"], "suggested_skill": "read-pdf", "required_metadata": ["pages"], "capabilities": ["Split"]}},
		"ignore_patterns": ["debug"], "priority_overrides": {"security": "critical"}},
	"output": {"file": "$ROOT/docs/r.json", "format": "json", "include_examples": false, "include_contexts": 2},
	"auto_generation": {"enabled": false, "max_skills_per_run": 0, "log_to_cortex": false, "dry_run": true},
	"skill_generation": {"template": "minimal", "include_cortex_api": false, "progressive_disclosure": false},
	"paths": {"skills_dir": "./skills/", "prd_patterns": ["spec.md"], "todo_patterns": ["next.md"]},
	"logging": {"enabled": false, "level": "warning"}}`
	want := Settings{
		Analysis: Analysis{2, 30, finding.Medium},
		Sources:  Sources{TaskLists: true},
		Patterns: Patterns{
			map[string]CustomPattern{"pdf": {[]string{"pdf"}, "read-pdf", 1, []string{"pages"}, []string{"Split"}}},
			[]string{"debug"}, map[string]finding.Priority{"security": finding.Critical},
		},
		Output:          Output{"docs/r.json", JSON, false, 2},
		AutoGeneration:  AutoGeneration{DryRun: true},
		SkillGeneration: SkillGeneration{Template: Minimal},
		Paths:           Paths{"skills", []string{"spec.md"}, []string{"next.md"}},
		Logging:         &Logging{true, ".synapse_auto.log", "WARNING"},
	}
	got, err := load(t, content, Overrides{})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Fatalf("got %+v, %v\nwant %+v", got, err, want)
	}
	if files := got.TaskFiles(); !reflect.DeepEqual(files, []string{"next.md"}) {
		t.Errorf("task files: %q", files)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const content = "{\r\n\"analysis\": {\"threshold\": 3}\r\n}"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(content)
	for content, threshold := range map[string]int{content: 3, "\ufeff" + content: 3, utf16: 3, "": 5, "\r\n": 5, "{}": 5} {
		want := Default()
		want.Analysis.Threshold = threshold
		if got, err := load(t, content, Overrides{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v, %v", content, got, err)
		}
	}
}

func TestRefusalsNameFileKeyAndCause(t *testing.T) {
	for content, want := range map[string]string{
		`{"analysis": {"treshold": 3}}`:                 "analysis.treshold: no such setting",
		`{"analysis": {"threshold": "3"}}`:              "analysis.threshold: must be a whole number",
		`{"analysis": {"threshold": 0}}`:                "analysis.threshold: 0 is not between 1 and 100",
		`{"analysis": {"auto_threshold": "urgent"}}`:    "analysis.auto_threshold: must be low, medium",
		`{"sources": {"code_analysis": true}}`:          "sources.code_analysis: not supported",
		`{"logging": {"enabled": "yes"}}`:               "logging.enabled: must be true or false",
		`{"output": {"file": "../r.md"}}`:               `output.file: "../r.md" is not a path inside`,
		`{"output": {"file": "/tmp/r.md"}}`:             "output.file",
		`{"output": {"file": "$ROOT-other/r.md"}}`:      "output.file",
		`{"output": {"file": "a/../.GIT/hooks/x"}}`:     "inside .git",
		`{"paths": {"skills_dir": "~/.claude/skills"}}`: "paths.skills_dir",
		`{"paths": {"skills_dir": "."}}`:                "paths.skills_dir",
		`{"paths": {"todo_patterns": ["[a"]}}`:          "paths.todo_patterns",
		`{"logging": {"file": "../x.log"}}`:             "logging.file",
		"{\n\"analysis\": {},\n}":                       "not valid JSON",
		`[]`:                                            "the file: must be an object",

		`{"patterns": {"custom_patterns": {"a": {"suggested_skill": "../x"}}}}`: "patterns.custom_patterns.a.suggested_skill",
	} {
		_, err := load(t, content, Overrides{})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), FileName) {
			t.Errorf("%s: got %v, want %q", content, err, want)
		}
	}
}

func TestOverridesBeatTheFile(t *testing.T) {
	got, err := load(t, `{"analysis": {"threshold": 9, "window_days": 9}}`, Overrides{Threshold: new(2), Format: JSON, PRDOnly: true, AutoThreshold: "low"})
	if err != nil || got.Analysis != (Analysis{2, 9, finding.Low}) || got.Output.File != JSONReport || got.Sources != (Sources{PRDFiles: true}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := load(t, "", Overrides{Days: new(0)}); err == nil || !strings.Contains(err.Error(), "--days") {
		t.Errorf("--days 0: %v", err)
	}
	other := testenv.Dir(t)
	testenv.Write(t, other, map[string]string{"c.json": `{"analysis": {"threshold": 7}}`})
	env := map[string]string{"SYNAPSE_CONFIG": filepath.Join(other, "c.json"), "SYNAPSE_OUTPUT": filepath.Join(other, "r.md")}
	got, err = load(t, "", Overrides{}.WithEnv(func(name string) string { return env[name] }))
	if err != nil || got.Analysis.Threshold != 7 || got.Output.File != env["SYNAPSE_OUTPUT"] {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := load(t, "", Overrides{Config: "missing.json"}); err == nil {
		t.Error("a named file that is missing must be an error")
	}
}

func TestIgnoresAndAccepts(t *testing.T) {
	p := Patterns{Ignore: []string{"debug", "test_", "tmp*"}}
	for name, want := range map[string]bool{"debug": true, "debugger": false, "test_run": true, "testing": false, "tmpfile": true} {
		if p.Ignores(name) != want {
			t.Errorf("Ignores(%q) = %v", name, !want)
		}
	}
	c := CustomPattern{RequiredMetadata: []string{"a", "b"}}
	if !c.Accepts([]byte(`{"a":0,"b":false}`)) || c.Accepts([]byte(`{"a":1}`)) || c.Accepts(nil) {
		t.Error("Accepts must ask for every key")
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"output":{"file":"a/../b"},"logging":{},"paths":{"skills_dir":"/repo/s"}}`)
	f.Fuzz(func(t *testing.T, content string) {
		s, err := parse("/repo", []byte(content))
		if err == nil && (!filepath.IsLocal(s.Output.File) || !filepath.IsLocal(s.Paths.SkillsDir)) {
			t.Fatalf("accepted a path outside the project: %+v", s)
		}
	})
}
