package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// ProjectType says what a project mostly holds.
type ProjectType string

// The project types.
const (
	Code        ProjectType = "code"
	DocsVault   ProjectType = "docs-vault"
	UnknownType ProjectType = "unknown"
)

const sampleFiles = 400

func typeOf(root string) ProjectType {
	has := func(name string) bool { _, err := os.Stat(filepath.Join(root, name)); return err == nil }
	if slices.ContainsFunc([]string{"package.json", "pyproject.toml", "Cargo.toml", "go.mod", "Gemfile", "pom.xml", "build.gradle", "build.gradle.kts", "composer.json"}, has) {
		return Code
	}
	if has("SOUL.md") {
		return DocsVault
	}
	switch code, notes := sample(root); {
	case code >= 3:
		return Code
	case notes > 0 && notes >= 4*code:
		return DocsVault
	default:
		return UnknownType
	}
}

// sample counts the source files and the notes among the first files, the root's own first.
func sample(root string) (code, notes int) {
	left := sampleFiles
	for queue := []string{root}; len(queue) > 0 && left > 0 && code < 3; queue = queue[1:] {
		entries, _ := os.ReadDir(queue[0]) // an unreadable folder shows nothing
		for _, entry := range entries {
			if entry.IsDir() {
				if !project.Skipped(entry.Name()) && entry.Name() != "build" {
					queue = slices.Insert(queue, 1, filepath.Join(queue[0], entry.Name()))
				}
				continue
			}
			if left--; left < 0 {
				break
			}
			switch strings.ToLower(filepath.Ext(entry.Name())) {
			case ".md":
				notes++
			case ".c", ".cc", ".cpp", ".cs", ".dart", ".ex", ".go", ".java", ".js", ".jsx", ".kt", ".lua", ".php", ".py", ".rb", ".rs", ".scala", ".swift", ".ts", ".tsx", ".zig":
				code++
			}
		}
	}
	return code, notes
}

// shows reports whether the project has a domain signal such as "dep:stripe".
func (a *auditor) shows(signal string) bool {
	switch kind, name, _ := strings.Cut(signal, ":"); kind {
	case "file", "dir":
		info, err := os.Stat(filepath.Join(a.Root, name))
		return err == nil && info.IsDir() == (kind == "dir")
	case "gitremote":
		out, _ := git.Run(a.ctx, a.Root, "config", "--local", "--get-regexp", `^remote\..*\.url$`) // fails where there is none
		return strings.Contains(strings.ToLower(string(out)), strings.ToLower(name))
	case "dep":
		return a.dependsOn(name)
	default:
		return false
	}
}

func (a *auditor) dependsOn(name string) bool {
	var manifest struct {
		Run  names `json:"dependencies"`
		Dev  names `json:"devDependencies"`
		Peer names `json:"peerDependencies"`
	}
	_ = readJSON(filepath.Join(a.Root, "package.json"), &manifest) // a broken manifest is its own tools' to report
	if slices.Contains(slices.Concat(manifest.Run.sorted(), manifest.Dev.sorted(), manifest.Peer.sorted()), name) {
		return true
	}
	// Python takes these three for one another in a package's name.
	normal := strings.NewReplacer("_", "-", ".", "-")
	for _, file := range []string{"requirements.txt", "pyproject.toml"} {
		text, _ := markdown.ReadFile(filepath.Join(a.Root, file))
		for line := range strings.Lines(normal.Replace(strings.ToLower(text))) {
			line, _, _ = strings.Cut(line, "#")
			words := strings.FieldsFunc(line, func(r rune) bool { return r != '-' && (r < '0' || r > '9') && (r < 'a' || r > 'z') })
			if slices.Contains(words, normal.Replace(strings.ToLower(name))) {
				return true
			}
		}
	}
	return false
}
