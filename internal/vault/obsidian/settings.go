// Package obsidian reads an Obsidian vault's own settings: where its daily
// notes go and which template starts them.
package obsidian

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Vault is a folder that Obsidian opens.
type Vault struct {
	Root   string
	config string // the settings folder, absolute
}

// Enclosing finds the Obsidian vault that dir is, or lies in.
func Enclosing(dir string) (Vault, bool) {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if config := configFolder(at); config != "" {
			return Vault{Root: at, config: config}, true
		}
	}
	return Vault{}, false
}

// configFolder finds .obsidian under whatever name. Obsidian requires the
// leading dot, and keeps the new name outside the vault.
func configFolder(dir string) string {
	standard := filepath.Join(dir, ".obsidian")
	if holdsSettings(standard) {
		return standard
	}
	entries, _ := os.ReadDir(dir) // an unreadable parent holds no settings that we could use
	for _, entry := range entries {
		folder := filepath.Join(dir, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") && !entry.Type().IsRegular() && holdsSettings(folder) {
			return folder
		}
	}
	if exists(standard) {
		return standard
	}
	return ""
}

func holdsSettings(folder string) bool {
	return slices.ContainsFunc([]string{"core-plugins.json", "daily-notes.json", periodicNotesFile}, func(name string) bool {
		return exists(filepath.Join(folder, name))
	})
}

const periodicNotesFile = "plugins/periodic-notes/data.json"

// dailySettings serves the core plugin and both generations of Periodic Notes.
type dailySettings struct {
	Enabled      bool   `json:"enabled"`
	Folder       string `json:"folder"`
	Format       string `json:"format"`
	Template     string `json:"template"`
	TemplatePath string `json:"templatePath"`
}

func (v Vault) periodicNotes() (dailySettings, error) {
	var data struct {
		Daily  dailySettings `json:"daily"`
		Active string        `json:"activeCalendarSet"`
		Sets   []struct {
			ID  string        `json:"id"`
			Day dailySettings `json:"day"`
		} `json:"calendarSets"`
	}
	if v.disabled("community-plugins.json", "periodic-notes") {
		return dailySettings{}, nil
	}
	err := v.read(periodicNotesFile, &data)
	for i, set := range data.Sets {
		if i == 0 || set.ID == data.Active {
			data.Daily = set.Day
		}
	}
	data.Daily.Template = cmp.Or(data.Daily.Template, data.Daily.TemplatePath)
	return data.Daily, err
}

func (v Vault) coreDailyNotes() (dailySettings, error) {
	var settings dailySettings
	if v.disabled("core-plugins.json", "daily-notes") {
		return settings, nil
	}
	err := v.read("daily-notes.json", &settings)
	settings.Enabled = settings.Folder != "" || settings.Format != "" || settings.Template != ""
	return settings, err
}

// disabled reads a plugin list, which is either the names that are on or an
// object of switches. Without a readable list, a plugin's settings stand.
func (v Vault) disabled(file, plugin string) bool {
	var names []string
	if v.read(file, &names) == nil {
		return names != nil && !slices.Contains(names, plugin)
	}
	var switches map[string]bool
	if v.read(file, &switches) != nil {
		return false
	}
	on, listed := switches[plugin]
	return listed && !on
}

// read leaves into as it is when the settings file is missing or empty.
func (v Vault) read(name string, into any) error {
	file := filepath.Join(v.config, name)
	text, err := markdown.ReadSynced(file)
	if errors.Is(err, fs.ErrNotExist) || err == nil && strings.TrimSpace(text) == "" {
		return nil
	}
	if err != nil {
		return err
	}
	if err := json.Unmarshal([]byte(text), into); err != nil {
		return fmt.Errorf("%s is not valid settings JSON: %w", file, err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
