// Package mode decides whether a folder may be synced, and whether it is a
// project, a vault or a parent of vaults.
package mode

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/project"
)

// Mode says which files a sync keeps.
type Mode string

// The modes.
const (
	Project      Mode = "project"
	Vault        Mode = "vault"
	Orchestrator Mode = "orchestrator" // a parent of vaults; nothing is written inside them
)

// Place is the folder that a sync works on.
type Place struct {
	Mode   Mode     `json:"mode"`
	Root   string   `json:"root"`             // the nearest enclosing folder that shows the mode
	Vaults []string `json:"vaults,omitempty"` // an orchestrator's vaults, by folder name
}

// Nudge is the line that ends an orchestrator's report, and "" in other modes.
func (p Place) Nudge() string {
	if p.Mode != Orchestrator {
		return ""
	}
	return "Run /sync inside " + strings.Join(p.Vaults, "/ or ") + "/ to update that vault's daily log."
}

// Refusal is the guard's answer for a folder that is no project. Its text is
// printed as it is, with no prefix.
type Refusal struct{ Dir string }

func (r *Refusal) Error() string {
	return fmt.Sprintf("/sync refuses to run here. cwd=%s is not a project.\n"+
		"cd into a project directory (something with a .git, package manifest, or vault SOUL.md) and re-run.", r.Dir)
}

// Known is what the user has said about folders, beyond what their files show.
type Known struct {
	Home     string
	Vault    string   // the vault in use, whatever its layout; may be ""
	Projects []string // registered roots, which need no manifest
}

// Detect finds the place that holds the absolute path dir, or returns a *Refusal.
func Detect(dir string, known Known) (Place, error) {
	home, vault := project.Resolve(known.Home), project.Resolve(known.Vault)
	// The search ends below the home and system folders: a dotfiles repository
	// does not make a project of ~/Downloads.
	for at := project.Resolve(dir); !project.OffLimits(at, home); at = filepath.Dir(at) {
		if at == vault || has(at, "SOUL.md") && has(at, "HEARTBEAT.md") && has(at, "daily") {
			return Place{Mode: Vault, Root: at}, nil
		}
		entries, _ := os.ReadDir(at) // an unreadable folder shows no signal
		if vaults := childVaults(at, entries); len(vaults) > 0 {
			return Place{Mode: Orchestrator, Root: at, Vaults: vaults}, nil
		}
		if slices.Contains(known.Projects, at) || project.Marked(entries) {
			return Place{Mode: Project, Root: at}, nil
		}
	}
	return Place{}, &Refusal{Dir: dir}
}

func childVaults(dir string, entries []os.DirEntry) []string {
	if !strings.Contains(strings.ToLower(dir)+"/", "/vaults/") {
		return nil
	}
	var vaults []string
	for _, entry := range entries {
		if !entry.Type().IsRegular() && has(filepath.Join(dir, entry.Name()), "SOUL.md") {
			vaults = append(vaults, entry.Name())
		}
	}
	return vaults
}

func has(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}
