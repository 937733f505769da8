package config

import (
	"encoding/json"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// CustomaryVault is where the vault is looked for when nothing names it.
const CustomaryVault = "~/development/Vaults/Second_Brain"

// AuditConfig is the settings file of the context audit.
func (p Paths) AuditConfig() string {
	return filepath.Join(p.Claude, "commands", "lib", "context-audit.config.json")
}

// CustomaryVault is where a vault is looked for when nothing names one.
func (p Paths) CustomaryVault() string {
	return p.Expand(CustomaryVault)
}

// Vault returns the vault's folder, or "" if there is none. Unless
// second_brain_path is set, it is the one that the context audit names, else
// the one that HSEOS names in one of the given projects, else the customary
// folder if that exists.
func (p Paths) Vault(s Settings, projectRoots ...string) string {
	named := s.SecondBrainPath
	if named == nil {
		var audit struct {
			Path *string `json:"second_brain_path"`
		}
		readOthers(p.AuditConfig(), json.Unmarshal, &audit)
		named = audit.Path
	}
	for _, root := range projectRoots {
		if named == nil {
			named = hseosVault(root)
		}
	}
	if named == nil {
		customary := p.CustomaryVault()
		if info, err := os.Stat(customary); err == nil && info.IsDir() {
			return customary
		}
	}
	if named == nil || *named == "" {
		return ""
	}
	path := p.Expand(*named)
	if !filepath.IsAbs(path) {
		return filepath.Join(p.Home, path)
	}
	return filepath.Clean(path)
}

// HSEOSConfig is the settings file of HSEOS, below a project's root.
const HSEOSConfig = ".hseos/config/hseos.config.yaml"

// HSEOS is what a project's HSEOS settings say of the vault.
type HSEOS struct {
	Enabled *bool  `yaml:"enabled"` // nil if they do not say
	Path    string `yaml:"path"`
}

// ReadHSEOS reads them for the project at root.
func ReadHSEOS(root string) HSEOS {
	var hseos struct {
		SecondBrain HSEOS `yaml:"second_brain"`
	}
	readOthers(filepath.Join(root, HSEOSConfig), yaml.Unmarshal, &hseos)
	return hseos.SecondBrain
}

// hseosVault trusts a repository's file only to name a folder that already is
// an HSEOS vault, so that a clone cannot aim dispatch at a folder of its choice.
func hseosVault(root string) *string {
	vault := ReadHSEOS(root)
	if vault.Enabled == nil || !*vault.Enabled || !filepath.IsAbs(vault.Path) {
		return nil
	}
	if inside, err := filepath.Rel(root, vault.Path); err != nil || filepath.IsLocal(inside) {
		return nil
	}
	for _, folder := range []string{"_memory", "_knowledge", "_decisions", "_learnings"} {
		if _, err := os.Stat(filepath.Join(vault.Path, folder)); err == nil {
			return &vault.Path
		}
	}
	return nil
}

// readOthers reads another tool's settings, which only supply a default: a
// missing or broken file supplies none.
func readOthers(path string, unmarshal func([]byte, any) error, into any) {
	if content, err := markdown.ReadBytes(path); err == nil {
		_ = unmarshal(asUTF8(content), into)
	}
}
