package setup

import (
	"embed"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/event"
)

//go:embed plugin/skills
var embedded embed.FS

const (
	skillsFolder = "plugin/skills"
	skillFile    = "SKILL.md"
)

// SkillNames lists the skills that setup installs.
func SkillNames() (names []string) {
	entries, _ := embedded.ReadDir(skillsFolder) // embedded, so it cannot fail
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// skillText names the binary by its path, which the agent's PATH may lack.
func skillText(skill, binary string) string {
	text, _ := embedded.ReadFile(path.Join(skillsFolder, skill, skillFile))
	return strings.ReplaceAll(string(text), "`"+name+" ", "`"+shellWord(binary)+" ")
}

// rival returns a skill or command of the user's that ours of that name would
// hide, or "". The writer guards a SKILL.md in the very same place.
func (a Agent) rival(skill string) string {
	own := filepath.Join(a.Skills, skill)
	if entries, _ := os.ReadDir(own); len(entries) > 0 && !exists(filepath.Join(own, skillFile)) {
		return own
	}
	var places []string
	switch a.Name {
	case event.Claude:
		places = []string{"commands/" + skill + ".md"}
	case event.Codex:
		places = []string{"skills/" + skill}
	case event.Gemini:
		places = []string{"skills/" + skill, "commands/" + skill + ".toml"}
	}
	for _, place := range places {
		if file := filepath.Join(a.Folder, place); exists(file) && !samePlace(file, own) {
			return file
		}
	}
	return ""
}
