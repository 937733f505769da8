// Package brain plans a project's folder in the vault: its documents, its
// canvases and its code map.
package brain

import (
	"cmp"
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/brain/documents"
	"github.com/brainsyncd/brainsyncd/internal/brain/methodology"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Brain is what the user decided about a project's brain, and the numbers that it has given out.
type Brain struct {
	Name        string             `json:"name"`
	Folder      string             `json:"folder"`          // from the vault's root
	Vault       string             `json:"vault,omitempty"` // "" follows the settings
	Description string             `json:"description,omitempty"`
	Method      methodology.Method `json:"methodology,omitempty"` // "" detects it
	Created     time.Time          `json:"created"`
	Stopped     bool               `json:"stopped,omitempty"`

	documents.Register
}

// FolderFor is where a brain of this name goes unless the user says otherwise.
func FolderFor(name string) string { return "projects/" + markdown.FileName(name) }

// CleanFolder checks that Obsidian can show a folder of the vault, and link into it.
func CleanFolder(folder string) (string, error) {
	clean := path.Clean(folder)
	for name := range strings.SplitSeq(clean, "/") {
		if strings.HasPrefix(name, ".") || name != markdown.FileName(name) {
			return "", fmt.Errorf("%q cannot be the brain's folder: give one inside the vault, such as %s, that is not hidden and has no # | ^ : [ or ] in its name",
				folder, FolderFor(cmp.Or(strings.Trim(path.Base(clean), "./"), "name")))
		}
	}
	return clean, nil
}
