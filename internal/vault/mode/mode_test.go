package mode_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/testenv"
	"github.com/brainsyncd/brainsyncd/internal/vault/mode"
)

func layout(t *testing.T) (string, mode.Known) {
	home := testenv.Home(t)
	testenv.Write(t, home, map[string]string{
		".git/HEAD": "", "package.json": "{}", "Downloads/a.txt": "", "plain/a.txt": "", "notes/MEMORY.md": "",
		"app/go.mod": "", "app/cmd/main.go": "", "dotnet/App.csproj": "", "agent/SOUL.md": "",
		"Vaults/Brain/SOUL.md": "", "Vaults/Brain/HEARTBEAT.md": "", "Vaults/Brain/daily/x.md": "",
		"Vaults/Brain/tool/.git/HEAD": "", "agents/go.mod": "", "agents/one/SOUL.md": "",
	})
	return home, mode.Known{Home: home, Vault: filepath.Join(home, "notes"), Projects: []string{filepath.Join(home, "plain")}}
}

func TestModes(t *testing.T) {
	home, known := layout(t)
	for _, c := range []struct {
		dir, root string
		mode      mode.Mode
	}{
		{"app/cmd", "app", mode.Project},
		{"dotnet", "dotnet", mode.Project},
		{"plain", "plain", mode.Project},
		{"agent", "agent", mode.Project},
		{"agents", "agents", mode.Project},
		{"notes", "notes", mode.Vault},
		{"Vaults/Brain/daily", "Vaults/Brain", mode.Vault},
		{"Vaults/Brain/tool", "Vaults/Brain/tool", mode.Project},
		{"Vaults", "Vaults", mode.Orchestrator},
	} {
		got, err := mode.Detect(filepath.Join(home, c.dir), known)
		if err != nil || got.Mode != c.mode || got.Root != filepath.Join(home, c.root) {
			t.Errorf("%s: got %+v, %v; want %s at %s", c.dir, got, err, c.mode, c.root)
		}
		if want := "Run /sync inside Brain/ to update that vault's daily log."; (got.Nudge() == want) != (c.mode == mode.Orchestrator) {
			t.Errorf("%s: nudge %q", c.dir, got.Nudge())
		}
	}
}

func TestGuard(t *testing.T) {
	home, known := layout(t)
	link := filepath.Join(home, "app", "home")
	if err := os.Symlink(home, link); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{home, filepath.Dir(home), link, filepath.Join(home, "Downloads")} {
		_, err := mode.Detect(dir, known)
		want := "/sync refuses to run here. cwd=" + dir + " is not a project.\n" +
			"cd into a project directory (something with a .git, package manifest, or vault SOUL.md) and re-run."
		if refusal := new(mode.Refusal); !errors.As(err, &refusal) || err.Error() != want {
			t.Errorf("%s: got %v", dir, err)
		}
	}
	for dir, want := range map[string]bool{"/": true, "/tmp": true, "/private/var": true, "/app": false, "/opt/tool": false} {
		if got := project.OffLimits(dir, home); got != want {
			t.Errorf("OffLimits(%s) = %v", dir, got)
		}
	}
}

func TestTheNudgeNamesEachVault(t *testing.T) {
	got := mode.Place{Mode: mode.Orchestrator, Vaults: []string{"Home", "Work"}}.Nudge()
	if got != "Run /sync inside Home/ or Work/ to update that vault's daily log." {
		t.Error(got)
	}
}
