package git

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/brainsyncd/brainsyncd/internal/lex"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// At finds the checkout whose work tree starts at top, without running git. It
// follows the layout that gitrepository-layout(5) describes.
func At(top string) (Repo, bool) {
	repo := Repo{Top: top, GitDir: filepath.Join(top, ".git")}
	if linked, _ := LinkedDir(top); linked != "" {
		repo.GitDir = linked
	}
	if _, err := os.Lstat(filepath.Join(repo.GitDir, "HEAD")); err != nil {
		return Repo{}, false
	}
	common, _ := follow(repo.GitDir, "commondir", "") // only a linked worktree has one
	repo.CommonDir = cmp.Or(common, repo.GitDir)
	return repo, true
}

// ordinary is At for a checkout about which git need not be asked: the user's
// own, on a branch, and with a config that neither moves the work tree, nor
// names a filter, nor takes in another file. It errs on the side of asking.
func ordinary(top string) (Repo, bool) {
	top, err := filepath.EvalSymlinks(top)
	if err != nil || !filepath.IsAbs(top) {
		return Repo{}, false
	}
	dir := filepath.Join(top, ".git")
	for _, folder := range []string{top, dir, filepath.Join(dir, "objects"), filepath.Join(dir, "refs")} {
		if info, err := os.Lstat(folder); err != nil || !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Geteuid() {
			return Repo{}, false
		}
	}
	head, _ := markdown.ReadBytes(filepath.Join(dir, "HEAD"))
	content, err := markdown.ReadBytes(filepath.Join(dir, "config"))
	config := strings.Replace(strings.ToLower(string(content)), "\tbare = false\n", "", 1)
	if err != nil || !strings.HasPrefix(string(head), "ref: refs/heads/") || lex.Contains(config, "bare", "worktree", "filter", "include") {
		return Repo{}, false
	}
	repo, ok := At(top)
	return repo, ok && repo.CommonDir == dir
}

// LinkedDir returns the git dir that the .git file of a worktree or a submodule
// names, or "". Where .git is a folder, the error is markdown.ErrNotFile.
func LinkedDir(top string) (string, error) { return follow(top, ".git", "gitdir: ") }

// follow reads a file in dir that holds a path after a prefix.
func follow(dir, file, prefix string) (string, error) {
	line, err := markdown.ReadBytes(filepath.Join(dir, file))
	to, ok := strings.CutPrefix(strings.TrimRight(string(line), "\r\n"), prefix)
	if err != nil || !ok {
		return "", err
	}
	if !filepath.IsAbs(to) {
		to = filepath.Join(dir, to)
	}
	return to, nil
}

// GitDirs lists the git dir of each checkout, commonDir first, without running git.
func GitDirs(commonDir string) []string {
	dirs := []string{commonDir}
	linked, _ := os.ReadDir(filepath.Join(commonDir, "worktrees")) // most repositories have none
	for _, entry := range linked {
		dirs = append(dirs, filepath.Join(commonDir, "worktrees", entry.Name()))
	}
	return dirs
}
