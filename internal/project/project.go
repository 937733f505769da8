// Package project says what a project is, and which one a path belongs to.
package project

import (
	"encoding/hex"
	"errors"
	"path/filepath"
	"strings"
	"time"
	"unicode"
)

// Project is a repository, a folder inside one, or a plain folder.
type Project struct {
	// ID comes from the first commit where there is one, so a repository is
	// the same project on every machine.
	ID   string `json:"id"`
	Name string `json:"name"` // unique among the registered projects
	Root string `json:"root"` // absolute, symlinks resolved, in the main checkout

	// Aliases are the other places where the project's work happens or
	// happened: worktrees, symlinked spellings and former roots.
	Aliases []string `json:"aliases,omitempty"`

	// Origin identifies the project again after a move.
	Origin Origin `json:"origin"`

	// Private means that nothing of the project is shared with the vault or with other projects.
	Private bool      `json:"private,omitempty"`
	Added   time.Time `json:"added,omitzero"`
}

// Origin is what stays the same when a project moves or is cloned again.
type Origin struct {
	FirstCommit string `json:"first_commit,omitempty"`
	Subfolder   string `json:"subfolder,omitempty"`
	Remote      string `json:"remote,omitempty"` // a hash: the URL may hold a password
}

// Check refuses an entry from outside, such as an import, that no registration could have made.
func (p Project) Check() error {
	if _, err := hex.DecodeString(p.ID); err != nil || p.ID == "" || !filepath.IsAbs(p.Root) {
		return errors.New("a project needs a hexadecimal id and an absolute root")
	}
	return CheckName(p.Name)
}

// CheckName refuses a name that could not stand in a line or a path.
func CheckName(name string) error {
	if strings.Trim(name, ". ") == "" || strings.Contains(name, "/") || strings.ContainsFunc(name, unicode.IsControl) {
		return errors.New("a project's name is one line with no slash")
	}
	return nil
}

// Places lists the root and its aliases.
func (p Project) Places() []string { return append([]string{p.Root}, p.Aliases...) }

// Set is a list of projects.
type Set []Project

// Location is where in a project a path lies.
type Location struct {
	Project Project
	Place   string // the root or alias that holds the path
	Rel     string // slash-separated below Place; "" for Place itself
}

// Locate finds the innermost project that holds an absolute path. It compares
// text only, so it also serves for paths that no longer exist.
func (s Set) Locate(path string) (Location, bool) {
	var best Location
	for _, p := range s {
		for _, place := range p.Places() {
			rel, ok := Below(place, path)
			// A root outranks another project's former root at the same path.
			if ok && (len(place) > len(best.Place) || len(place) == len(best.Place) && place == p.Root) {
				best = Location{p, place, rel}
			}
		}
	}
	return best, best.Place != ""
}

// Below returns path relative to dir if it is dir or lies below it.
func Below(dir, path string) (string, bool) {
	rest, ok := strings.CutPrefix(filepath.Clean(path), dir)
	if !ok || rest == "" {
		return "", ok
	}
	return strings.CutPrefix(rest, "/")
}
