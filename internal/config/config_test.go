package config

import (
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func TestParseNamesTheCause(t *testing.T) {
	for content, want := range map[string]string{
		"\n\nqiuet = \"1s\"":        `line 3: there is no setting "qiuet"`,
		"[project.a]\nquiet = '1s'": `line 2: there is no setting "project.a.quiet"`,
		`quiet = "soon"`:            "not a length of time",
		`quiet = 120`:               "not a length of time",
		`quiet = "-1s"`:             "not a length of time",
		`schedule = "TZ=UTC"`:       "only a time zone",
		`schedule = "@every -5m"`:   "under a second",
		`schedule = "0 0 30 2 *"`:   "never comes",
		`schedule = "* * *"`:        "not a schedule",
		`log_level = "loud"`:        "use debug, info",
		`vault_language = "fr"`:     "use en or pt",
		`retain_days = 0`:           "at least 1",
		"report = yes":              "line 1",
	} {
		if _, err := Parse([]byte(content)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestAProjectOverridesTheGeneralValue(t *testing.T) {
	s, err := Parse([]byte("\ufeffquiet = '5s'\r\nskills = false\r\n[project.api]\r\nskills = true\r\nwrite_tracked = true\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	if api, other := s.For("api"), s.For("web"); !api.Skills || !api.WriteTracked || other.Skills || other.WriteTracked || !other.Report {
		t.Errorf("api %+v, other %+v", api, other)
	}
	if s.Quiet.Value() != 5*time.Second {
		t.Errorf("quiet is %v", s.Quiet)
	}
}

func TestSetKeepsOtherBytes(t *testing.T) {
	for _, c := range []struct{ before, project, key, value, after string }{
		{"", "", "quiet", "1s", "quiet = \"1s\"\n"},
		{"# mine\nquiet='9s'  # why\n", "", "quiet", "1s", "# mine\nquiet=\"1s\"  # why\n"},
		{"\ufeffreport = true\r\n", "", "report", "false", "\ufeffreport = false\r\n"},
		{"retain_days = 5 # x", "", "retain_days", "70", "retain_days = 70 # x"},
		{"skills = true\r\n[project.a]\r\nreport = true", "", "report", "false", "skills = true\r\nreport = false\r\n[project.a]\r\nreport = true"},
		{"[project.a]\nreport = true", "a", "skills", "false", "[project.a]\nreport = true\nskills = false\n"},
		{"project.a.report = true\n", "a", "report", "false", "project.a.report = false\n"},
		{"report = true\n", "a.b", "report", "false", "report = true\n\n[project.\"a.b\"]\nreport = false\n"},
		{"quiet = \"soon\"\n", "", "quiet", "1s", "quiet = \"1s\"\n"},
	} {
		key, _ := FindKey(c.key)
		if got, err := key.Set([]byte(c.before), c.project, c.value); err != nil || string(got) != c.after {
			t.Errorf("%q: got %q, %v; want %q", c.before, got, err, c.after)
		}
	}
}

func TestSetKeepsTextAsText(t *testing.T) {
	key, _ := FindKey("second_brain_path")
	property.Check(t, func(t *rapid.T) {
		want := strings.ReplaceAll(rapid.String().Draw(t, "path"), "\x7f", "")
		content, err := key.Set(nil, "", want)
		if err != nil {
			t.Fatal(err)
		}
		if s, _ := Parse(content); *s.SecondBrainPath != want {
			t.Fatalf("got %q", *s.SecondBrainPath)
		}
	})
	key, _ = FindKey("report")
	if _, err := key.Set(nil, "", "true\nskills = false"); err == nil {
		t.Error("a value added a second key")
	}
}

func TestVaultDefaults(t *testing.T) {
	home := testenv.Home(t)
	paths, _ := FindPaths()
	repo := filepath.Join(home, "repo")
	expect := func(why, want string, s Settings) {
		t.Helper()
		if got := paths.Vault(s, repo); got != want {
			t.Errorf("%s: got %q, want %q", why, got, want)
		}
	}
	testenv.Write(t, home, map[string]string{"repo/.hseos/config/hseos.config.yaml": "second_brain:\n  enabled: true\n  path: " + home + "/hseos\n", "hseos/a": ""})
	expect("a repo names a folder that is no vault", "", Settings{})
	testenv.Write(t, home, map[string]string{"development/Vaults/Second_Brain/SOUL.md": ""})
	expect("customary", home+"/development/Vaults/Second_Brain", Settings{})
	testenv.Write(t, home, map[string]string{"hseos/_memory/current-state.md": ""})
	expect("HSEOS", home+"/hseos", Settings{})
	testenv.Write(t, home, map[string]string{".claude/commands/lib/context-audit.config.json": `{"second_brain_path": "~/audit"}`})
	expect("context audit", home+"/audit", Settings{})
	expect("set", home+"/mine", Settings{SecondBrainPath: new("$HOME/mine/")})
	expect("off", "", Settings{SecondBrainPath: new("")})
}

// Settings that load can be changed, and then hold the new value.
func FuzzSet(f *testing.F) {
	f.Add("\ufeff# mine\r\nquiet = '1s' # short\r\n[project.\"a b\"]\r\nreport = true", "a b")
	f.Add("project.a.skills = false\nreport = true\n", "")
	f.Fuzz(func(t *testing.T, content, project string) {
		changed, err := Key{Name: "report"}.Set([]byte(content), project, "false")
		if settings, _ := Parse(changed); err == nil && utf8.ValidString(project) && settings.For(project).Report {
			t.Errorf("got %q", changed)
		}
	})
}

func TestTheLanguageMayBeInAnyCase(t *testing.T) {
	if settings, err := Parse([]byte(`vault_language = "PT"`)); err != nil || settings.VaultLanguage != Portuguese {
		t.Errorf("got %q, %v", settings.VaultLanguage, err)
	}
}
