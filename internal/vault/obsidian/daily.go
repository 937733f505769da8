package obsidian

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/project"
)

const defaultFormat = "YYYY-MM-DD"

// DailyNote is one day's note, which need not exist yet.
type DailyNote struct {
	Path string // slash-separated, below the folder that was asked about

	vault    Vault
	template string
	day      variables
}

// Daily says which note in the folder dir belongs to the day of t. It follows
// the settings of the Obsidian vault that dir is or lies in, as long as they
// name a note inside dir; otherwise the note is daily/YYYY-MM-DD.md.
func Daily(dir string, t time.Time) (DailyNote, error) {
	fallback := DailyNote{Path: dailyFolder(dir) + "/" + t.Format(time.DateOnly) + ".md"}
	vault, ok := Enclosing(dir)
	if !ok {
		return fallback, nil
	}
	settings, err := vault.periodicNotes()
	periodic := settings.Enabled
	if err == nil && !periodic {
		settings, err = vault.coreDailyNotes()
	}
	if err != nil || !settings.Enabled {
		return fallback, err
	}
	format := cmp.Or(strings.TrimSpace(settings.Format), defaultFormat)
	name := withExtension(Moment(format, t))
	rel, inside := project.Below(dir, filepath.Join(vault.Root, strings.TrimSpace(settings.Folder), name))
	if !inside {
		return fallback, nil
	}

	day := variables{now: t, title: strings.TrimSuffix(path.Base(name), ".md"), noteFormat: format, Date: format, Time: "HH:mm"}
	if !periodic {
		var templates variables
		if err := vault.read("templates.json", &templates); err != nil {
			return fallback, err
		}
		day.Date, day.Time = cmp.Or(templates.Date, defaultFormat), cmp.Or(templates.Time, day.Time)
	}
	return DailyNote{Path: rel, vault: vault, template: strings.TrimSpace(settings.Template), day: day}, nil
}

// Initial returns the text that Obsidian would give the note on creating it.
func (n DailyNote) Initial() (string, error) {
	if n.template == "" {
		return "", nil
	}
	root, err := os.OpenRoot(n.vault.Root)
	if err != nil {
		return "", err
	}
	defer root.Close()
	// Settings may come with a cloned vault: they must not pull in a file from outside it.
	name := withExtension(strings.TrimPrefix(n.template, "/"))
	if _, err := root.Stat(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	text, err := markdown.ReadSynced(filepath.Join(n.vault.Root, name))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return n.day.expand(text), err
}

// dailyFolder keeps an existing Daily/ from gaining a twin in lower case.
func dailyFolder(dir string) string {
	folder := "daily"
	entries, _ := os.ReadDir(dir) // the write that follows reports an unreadable vault
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), "daily") {
			folder = entry.Name()
		}
	}
	return folder
}

func withExtension(name string) string {
	return strings.TrimSuffix(name, ".md") + ".md"
}
