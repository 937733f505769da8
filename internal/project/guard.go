package project

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// OffLimits reports whether dir is the home folder, one above it or a system
// folder. None of them can be a project or a vault, whatever it holds.
func OffLimits(dir, home string) bool {
	dir, home = Resolve(dir), Resolve(home)
	if dir == filepath.Dir(dir) || strings.HasPrefix(home+"/", dir+"/") {
		return true
	}
	// macOS keeps /tmp, /etc and /var under /private.
	switch strings.TrimPrefix(dir, "/private") {
	case "", "/tmp", "/etc", "/var", "/var/tmp", "/opt", "/usr", "/usr/local", "/usr/bin", "/usr/sbin", "/usr/lib",
		"/bin", "/sbin", "/lib", "/boot", "/dev", "/proc", "/sys", "/run", "/srv", "/mnt", "/media", "/home", "/root",
		"/Users", "/Volumes", "/Applications", "/Library", "/System":
		return true
	}
	return false
}

// Marked reports whether a folder's entries hold a repository, a package
// manifest or a vault's SOUL.md.
func Marked(entries []os.DirEntry) bool { return slices.ContainsFunc(entries, marksProject) }

func marksProject(entry os.DirEntry) bool {
	switch entry.Name() {
	case ".git", ".hg", ".jj", ".svn", "SOUL.md", "package.json", "deno.json", "deno.jsonc", "pyproject.toml", "setup.py",
		"setup.cfg", "requirements.txt", "Pipfile", "Cargo.toml", "go.mod", "go.work", "Gemfile", "pom.xml", "build.gradle",
		"build.gradle.kts", "build.sbt", "composer.json", "mix.exs", "rebar.config", "pubspec.yaml", "Package.swift",
		"CMakeLists.txt", "meson.build", "Makefile", "MODULE.bazel", "build.zig", "deps.edn", "project.clj", "stack.yaml",
		"dune-project", "Project.toml", "flake.nix":
		return true
	}
	switch filepath.Ext(entry.Name()) {
	case ".sln", ".csproj", ".fsproj", ".cabal", ".gemspec", ".xcodeproj", ".Rproj":
		return true
	}
	return false
}

// Resolve follows the symlinks in path, if it exists.
func Resolve(path string) string {
	if path == "" {
		return ""
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Clean(path)
}
