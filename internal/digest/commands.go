package digest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var commandRoles = []string{"Run", "Build", "Test", "Lint"}

// scriptNames are the names that projects give each role, the likeliest first.
var scriptNames = map[string][]string{
	"Run":   {"dev", "start", "run", "serve"},
	"Build": {"build"},
	"Test":  {"test", "tests", "test:unit"},
	"Lint":  {"lint"},
}

// manifest gives the command for a role, or "".
type manifest struct {
	file string
	read func(m manifestFile, role string) string
}

type manifestFile struct {
	folder
	content string
}

// manifests lists task runners before languages: a project that has one means it to be used.
func manifests() []manifest {
	return []manifest{
		{"justfile", targets("just ", "", `( [^:]*)?:([^=]|$)`)},
		{"Justfile", targets("just ", "", `( [^:]*)?:([^=]|$)`)},
		{"mise.toml", miseTask},
		{".mise.toml", miseTask},
		{"Taskfile.yml", targets("task ", "  ", ":")},
		{"Taskfile.yaml", targets("task ", "  ", ":")},
		{"Makefile", targets("make ", "", ` *:([^=]|$)`)},
		{"package.json", packageScript},
		{"go.mod", fixed("go build ./...", "go test ./...")},
		{"Cargo.toml", cargo},
		{"pyproject.toml", python},
		{"pom.xml", wrapped("mvn", "mvnw", "package")},
		{"build.gradle", wrapped("gradle", "gradlew", "build")},
		{"build.gradle.kts", wrapped("gradle", "gradlew", "build")},
		{"mix.exs", fixed("mix compile", "mix test")},
		{"Package.swift", fixed("swift build", "swift test")},
		{"Gemfile", ruby},
	}
}

// Commands finds how a project is run, built, tested and linted, from the
// manifests in its root.
func Commands(root *os.Root) []Command {
	files := folder{root}
	var found []Command
	for _, m := range manifests() {
		text := files.text(m.file)
		for _, role := range commandRoles {
			if text == "" || slices.ContainsFunc(found, func(c Command) bool { return c.Role == role }) {
				continue
			}
			if line := m.read(manifestFile{files, text}, role); line != "" {
				found = append(found, Command{role, line, m.file})
			}
		}
	}
	slices.SortFunc(found, func(a, b Command) int {
		return cmp.Compare(slices.Index(commandRoles, a.Role), slices.Index(commandRoles, b.Role))
	})
	return found
}

// targets reads a file in which a task is a line: indent, name, then after.
func targets(runner, indent, after string) func(manifestFile, string) string {
	follows := sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("^" + after) })
	return func(m manifestFile, role string) string {
		for _, name := range scriptNames[role] {
			for line := range strings.Lines(m.content) {
				if rest, ok := strings.CutPrefix(line, indent+name); ok && follows().MatchString(rest) {
					return runner + name
				}
			}
		}
		return ""
	}
}

func miseTask(m manifestFile, role string) string {
	for _, name := range scriptNames[role] {
		if strings.Contains(m.content, "[tasks."+name+"]") || strings.Contains(m.content, `[tasks."`+name+`"]`) ||
			m.hasTaskFile("mise-tasks/"+name) || m.hasTaskFile(".mise/tasks/"+name) {
			return "mise run " + name
		}
	}
	return ""
}

// hasTaskFile knows that a folder is a group of tasks, and no task unless it has a default.
func (m manifestFile) hasTaskFile(name string) bool {
	return m.text(name) != "" || m.has(name+"/_default")
}

func packageScript(m manifestFile, role string) string {
	var pkg struct {
		Scripts        map[string]string `json:"scripts"`
		PackageManager string            `json:"packageManager"`
	}
	_ = json.Unmarshal([]byte(m.content), &pkg) // a manifest that does not parse names no command
	manager, _, _ := strings.Cut(pkg.PackageManager, "@")
	if !slices.Contains([]string{"npm", "pnpm", "yarn", "bun"}, manager) {
		manager = cmp.Or(m.lockedBy("pnpm-lock.yaml", "yarn.lock", "bun.lock", "bun.lockb", "package-lock.json"), "npm")
	}
	for _, name := range scriptNames[role] {
		switch script := pkg.Scripts[name]; {
		case script == "" || strings.Contains(script, "no test specified"):
		case manager == "bun" || name == "run" || manager == "npm" && name != "test" && name != "start":
			return manager + " run " + name // "bun test" is bun's own runner, not the script
		default:
			return manager + " " + name
		}
	}
	return ""
}

// lockedBy names the tool that wrote the nearest of the lock files. A
// workspace keeps its one above its packages, at most at the repository's top.
func (m manifestFile) lockedBy(locks ...string) string {
	found := ""
	for dir := m.root.Name(); ; dir = filepath.Dir(dir) {
		has := func(name string) bool {
			_, err := os.Lstat(filepath.Join(dir, name))
			return err == nil
		}
		if i := slices.IndexFunc(locks, has); found == "" && i >= 0 {
			found = strings.Replace(locks[i][:strings.IndexAny(locks[i], "-.")], "package", "npm", 1)
		}
		if found != "" && dir == m.root.Name() || has(".git") {
			return found
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

func fixed(build, test string) func(manifestFile, string) string {
	return func(_ manifestFile, role string) string {
		return map[string]string{"Build": build, "Test": test}[role]
	}
}

func cargo(m manifestFile, role string) string {
	if strings.Contains(m.content, "[workspace]") {
		return fixed("cargo build", "cargo test --workspace")(m, role)
	}
	return fixed("cargo build", "cargo test")(m, role)
}

func wrapped(tool, wrapper, build string) func(manifestFile, string) string {
	return func(m manifestFile, role string) string {
		if m.has(wrapper) {
			return fixed("./"+wrapper+" "+build, "./"+wrapper+" test")(m, role)
		}
		return fixed(tool+" "+build, tool+" test")(m, role)
	}
}

func python(m manifestFile, role string) string {
	runner := m.lockedBy("uv.lock", "poetry.lock")
	if runner != "" {
		runner += " run "
	}
	switch {
	case role == "Test" && strings.Contains(m.content, "pytest"):
		return runner + "pytest"
	case role == "Lint" && strings.Contains(m.content, "[tool.ruff"):
		return runner + "ruff check"
	default:
		return ""
	}
}

func ruby(m manifestFile, role string) string {
	switch {
	case role == "Test" && strings.Contains(m.content, "rspec"):
		return "bundle exec rspec"
	case role == "Test" && m.has("bin/rails"):
		return "bin/rails test"
	case role == "Lint" && strings.Contains(m.content, "rubocop"):
		return "bundle exec rubocop"
	default:
		return ""
	}
}
