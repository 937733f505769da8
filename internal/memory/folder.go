package memory

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/git"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

// Folder is where Claude Code keeps a project's memory.
type Folder struct {
	Path string
	// Off says that auto memory is switched off, so the agent would read nothing there.
	Off bool
	// Shared says that other projects may use the folder too.
	Shared bool
}

const (
	maxSlug       = 200
	localSettings = ".claude/settings.local.json"
)

// Slug is Claude Code's name for the folder of an absolute path.
func Slug(path string) string {
	var slug []byte
	var hash int32
	for _, unit := range utf16.Encode([]rune(path)) {
		hash = hash*31 + int32(unit)
		if unit >= '0' && unit <= '9' || unit|0x20 >= 'a' && unit|0x20 <= 'z' {
			slug = append(slug, byte(unit))
		} else {
			slug = append(slug, '-')
		}
	}
	if len(slug) <= maxSlug {
		return string(slug)
	}
	return string(slug[:maxSlug]) + "-" + strconv.FormatInt(max(int64(hash), -int64(hash)), 36)
}

type settings struct {
	Directory string `json:"autoMemoryDirectory"`
	Enabled   *bool  `json:"autoMemoryEnabled"`
	Env       struct {
		Disable any `json:"CLAUDE_CODE_DISABLE_AUTO_MEMORY"`
	} `json:"env"`
}

// Locate finds a project's memory folder. Worktrees and subfolders of a
// repository all use that of its main checkout.
func Locate(ctx context.Context, paths config.Paths, p project.Project) (Folder, error) {
	top := strings.TrimSuffix(p.Root, "/"+p.Origin.Subfolder)
	folder := Folder{Path: filepath.Join(paths.Claude, "projects", Slug(top), "memory"), Shared: top != p.Root}
	disabled, movedBy := os.Getenv("CLAUDE_CODE_DISABLE_AUTO_MEMORY"), ""
	user := filepath.Join(paths.Claude, "settings.json")
	for _, file := range []string{user, filepath.Join(p.Root, ".claude/settings.json"), filepath.Join(p.Root, localSettings)} {
		s, err := readSettings(file)
		if err != nil {
			return folder, err
		}
		if s.Enabled != nil {
			folder.Off = !*s.Enabled
		}
		if s.Env.Disable != nil {
			disabled = fmt.Sprint(s.Env.Disable)
		}
		if rest, ok := strings.CutPrefix(s.Directory, "~/"); ok {
			s.Directory = filepath.Join(paths.Home, rest)
		}
		if filepath.IsAbs(s.Directory) {
			folder.Path, folder.Shared, movedBy = filepath.Clean(s.Directory), true, file
		}
	}
	if off, err := strconv.ParseBool(disabled); err == nil {
		folder.Off = off
	}
	if !folder.Off && movedBy != "" && movedBy != user && !trusted(ctx, paths, p, movedBy, folder.Path) {
		return Folder{Off: true}, fmt.Errorf("%s moves the agent's memory to %s; as that file comes with the repository, "+
			"memory is written there only once you set the same in %s", movedBy, folder.Path, localSettings)
	}
	return folder, nil
}

// readSettings takes a file that does not parse as empty, as the agent does.
func readSettings(file string) (s settings, err error) {
	text, err := markdown.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	if json.Unmarshal([]byte(cmp.Or(text, "{}")), &s) != nil {
		s = settings{}
	}
	return s, err
}

// trusted keeps a cloned repository from choosing where we write.
func trusted(ctx context.Context, paths config.Paths, p project.Project, file, dir string) bool {
	if rel, inside := project.Below(p.Root, project.Resolve(dir)); inside && rel != "" && !strings.HasPrefix(rel+"/", ".git/") {
		return true
	}
	if _, inside := project.Below(filepath.Join(paths.Claude, "projects", Slug(p.Root)), dir); inside {
		return true
	}
	if !strings.HasSuffix(file, localSettings) || project.Resolve(file) != file {
		return false
	}
	tracked, err := git.Run(ctx, p.Root, "ls-files", "--", localSettings)
	return len(tracked) == 0 && (err == nil || errors.Is(err, git.ErrNotRepository))
}
