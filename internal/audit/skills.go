package audit

import (
	"cmp"
	"maps"
	"os"
	"path"
	"path/filepath"

	"github.com/brainsyncd/brainsyncd/internal/event"
	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

const (
	projectSkills = ".claude/skills"
	// maxListing is how much of a skill's description Claude Code lists.
	maxListing = 1536
)

// addSkills counts each skill's line in the agent's listing; a body loads only on use.
func (a *auditor) addSkills() {
	overrides := map[string]string{}
	for _, s := range a.settings {
		maps.Copy(overrides, s.SkillOverrides)
	}
	for _, in := range []struct {
		scope Scope
		dir   string
	}{{Global, filepath.Join(a.Paths.Claude, "skills")}, {Project, filepath.Join(a.Root, projectSkills)}} {
		entries, err := os.ReadDir(in.dir)
		a.fault(err)
		for _, entry := range entries {
			state := overrides[entry.Name()]
			text, err := markdown.ReadFile(filepath.Join(in.dir, entry.Name(), "SKILL.md"))
			if err == nil && state != "off" && state != "user-invocable-only" {
				a.addSkill(entry.Name(), in.scope, text, state == "name-only")
				overrides[entry.Name()] = "off" // the user's skill hides the project's of that name
			}
		}
	}
}

func (a *auditor) addSkill(name string, scope Scope, text string, nameOnly bool) {
	var front struct {
		Name        string `yaml:"name"`
		Description string `yaml:"description"`
		When        string `yaml:"when_to_use"`
		Hidden      bool   `yaml:"disable-model-invocation"`
	}
	if markdown.DecodeFrontMatter(text, &front) != nil {
		front.Description, _ = markdown.SplitFrontMatter(text) // near enough for an estimate
	}
	if front.Hidden {
		return
	}
	listing := name
	if described := front.Description + front.When; !nameOnly {
		listing += described[:min(len(described), maxListing)]
	}
	item := Item{Category: Skill, Name: name, Scope: scope, Tokens: a.Config.tokens(listing)}
	called := a.usage().calls[tool{event.ToolSkill, name}]
	if front.Name != name {
		called = called.plus(a.usage().calls[tool{event.ToolSkill, front.Name}])
	}
	generated := scope == Project && a.Generated != nil && a.Generated(path.Join(projectSkills, name, "SKILL.md"))
	verdict, reason := a.byUse(called, !generated)
	if verdict == "" && generated {
		verdict, reason = Info, "generated; see `brainsyncd skills`"
	}
	item.Verdict, item.Reason = cmp.Or(verdict, Uncertain), cmp.Or(reason, tooFewSessions)
	a.add(item)
}
