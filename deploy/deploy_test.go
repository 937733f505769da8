package deploy

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func scratchService(t *testing.T) Service {
	testenv.Home(t)
	paths, err := config.FindPaths()
	if err != nil {
		t.Fatal(err)
	}
	return New(paths)
}

func TestDefinitionsReadBackAsWritten(t *testing.T) {
	awkward := rapid.StringOfN(rapid.SampledFrom([]rune("a/ é%$\"'\\{}<>&=@\n\t#;")), 1, 30, -1)
	property.Check(t, func(t *rapid.T) {
		want := Definition{
			Binary:    "/" + awkward.Draw(t, "binary"),
			Variables: rapid.MapOf(rapid.SampledFrom(recorded()), awkward).Draw(t, "variables"),
		}
		for _, m := range []manager{systemd{}, launchd{}} {
			text := m.render(want, config.Paths{Data: want.Binary})
			if got := m.parse(text); !reflect.DeepEqual(got, want) || strings.Contains(text, "{{") {
				t.Fatalf("read %q from\n%s", got, text)
			}
		}
	})
}

func FuzzParse(f *testing.F) {
	f.Add(unitText)
	f.Add(plistText)
	f.Fuzz(func(t *testing.T, text string) {
		if (systemd{}).parse(text).Variables == nil || (launchd{}).parse(text).Variables == nil {
			t.Error("no variables")
		}
	})
}

func TestPlanRecordsTheEnvironmentAndWritesNothing(t *testing.T) {
	s := scratchService(t)
	t.Setenv("PATH", "/opt/my tools:.:/bin::/bin")
	t.Setenv("CODEX_HOME", "/srv/codex")
	t.Setenv("TZ", "")
	plan, err := s.Plan()
	if err != nil {
		t.Fatal(err)
	}
	want := map[string]string{"HOME": s.paths.Home, "PATH": "/opt/my tools:/bin", "CODEX_HOME": "/srv/codex"}
	if !reflect.DeepEqual(plan.Variables, want) || !plan.Changes() {
		t.Errorf("plan = %+v", plan)
	}
	if left, _ := os.ReadDir(s.paths.Home); len(left) > 0 {
		t.Errorf("planning made %v", left)
	}
}

func TestTemporaryBinaries(t *testing.T) {
	for path, want := range map[string]bool{
		"/scratch/go-build123/b001/exe/brainsyncd":                true,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/brainsyncd": true,
		filepath.Join(testenv.Dir(t), "brainsyncd"):               true,
		"/home/dev/go/bin/brainsyncd":                             false,
		"/home/dev/go-builds/tmp/brainsyncd":                      false,
	} {
		if temporary(path) != want {
			t.Errorf("temporary(%q) = %v", path, !want)
		}
	}
}

func TestASymlinkOutlivesItsVersionedTarget(t *testing.T) {
	dir := testenv.Dir(t)
	target, link := filepath.Join(dir, "brainsyncd-1.0"), filepath.Join(dir, name)
	other := filepath.Join(dir, "brainsyncd-0.9")
	if err := errors.Join(os.WriteFile(target, nil, 0o755), os.WriteFile(other, nil, 0o755), os.Symlink(target, link)); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	if got := stableName(target, name, target); got != link {
		t.Errorf("got %s, want the link", got)
	}
	if got := stableName(other, name, other); got != other {
		t.Errorf("got %s, which is another program", got)
	}
}

func TestWithoutAManagerNothingIsLeftBehind(t *testing.T) {
	s := scratchService(t)
	t.Setenv("PATH", s.paths.Home) // no manager's tool can be found
	plan, err := s.Plan()
	if err != nil {
		t.Fatal(err)
	}
	if err := s.Install(plan); err == nil || !strings.Contains(err.Error(), "brainsyncd run") {
		t.Errorf("install: %v", err)
	}
	for _, action := range []func() error{s.Start, s.Stop, s.Uninstall} {
		if err := action(); !errors.Is(err, ErrNotInstalled) {
			t.Errorf("error = %v", err)
		}
	}
	if left, _ := os.ReadDir(s.paths.Home); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}
