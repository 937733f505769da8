package digest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/lex"
)

// IsLockFile reports whether a package manager writes the file.
func IsLockFile(file string) bool {
	name := path.Base(file)
	return strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".lockfile") || slices.Contains([]string{
		"package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "bun.lockb", "go.sum", "go.work.sum", "packages.lock.json",
		"Package.resolved", ".terraform.lock.hcl",
	}, name)
}

// isHousekeeping reports whether a change to the file leaves the product as it was.
func isHousekeeping(file string) bool {
	name := strings.ToLower(path.Base(file))
	stem, _, _ := strings.Cut(strings.ReplaceAll(name, "-", "."), ".")
	return isIncidental(file) || strings.HasPrefix(file, ".github/") || strings.HasPrefix(name, ".git") || name == ".editorconfig" ||
		slices.Contains([]string{"", ".md", ".rst", ".txt"}, path.Ext(name)) &&
			slices.Contains([]string{
				"readme", "changelog", "changes", "news", "contributing", "security", "code_of_conduct", "license", "authors", "agents", "claude", "context",
			}, stem)
}

// isIncidental reports whether a file only comes along with a change: a test, or what a tool wrote.
func isIncidental(file string) bool {
	name := path.Base(file)
	return IsLockFile(file) || strings.HasPrefix(name, "test_") ||
		lex.Contains(name, "_test.", ".test.", ".spec.", "_spec.", ".snap", ".min.", ".pb.", "_pb2", ".gen.", "_gen.", "generated") ||
		slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(folder string) bool {
			return slices.Contains([]string{
				"test", "tests", "__tests__", "spec", "testdata", "fixtures", "__snapshots__", "e2e",
				"vendor", "node_modules", "dist", "generated", "__generated__", ".changeset",
			}, folder)
		})
}

// area returns the deepest folder that holds most of the files, if there are
// enough of them for that to say something.
func area(files []string) string {
	counts, total := map[string]int{}, 0
	for _, file := range files {
		if isIncidental(file) {
			continue
		}
		total++
		for dir := path.Dir(file); dir != "." && dir != "/"; dir = path.Dir(dir) {
			counts[dir]++
		}
	}
	best := ""
	for _, dir := range slices.Sorted(maps.Keys(counts)) {
		if total >= 3 && 2*counts[dir] > total {
			best = dir
		}
	}
	if slices.Contains([]string{"src", "source", "lib", "pkg", "internal", "packages", "crates", "apps"}, best) {
		return "" // all the code is there
	}
	return best
}
