package synapse

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
	"github.com/brainsyncd/brainsyncd/internal/synapse/detect"
)

const (
	maxGuides    = 200
	maxGuideSize = 256 << 10
	maxImports   = 4 // hops, as in Claude Code
	codexRules   = ".codex/rules/*.rules"
)

// ReadGuides collects what already instructs a project's agents: instruction
// files and what they import, permission lists, slash commands, and the skills
// that we did not generate. A file that cannot be read instructs nobody.
func ReadGuides(tree fs.FS, files []string, skillsDir string) []detect.Guide {
	var guides []detect.Guide
	seen := map[string]bool{}
	var add func(name, skill string, hops int)
	add = func(name, skill string, hops int) {
		if seen[name] || len(guides) == maxGuides {
			return
		}
		seen[name] = true
		if info, err := fs.Stat(tree, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxGuideSize {
			return
		}
		data, _ := fs.ReadFile(tree, name)
		text := markdown.Decode(data)
		if front, _ := markdown.SplitFrontMatter(text); strings.Contains(front, "generator: brainsyncd") {
			return
		}
		guides = append(guides, detect.Guide{Path: name, Skill: skill, Text: text})
		for word := range strings.FieldsSeq(text) {
			if imported, ok := strings.CutPrefix(word, "@"); ok && skill == "" && hops < maxImports && path.Ext(imported) == ".md" {
				add(path.Join(path.Dir(name), imported), "", hops+1)
			}
		}
	}
	glob := func(pattern string) []string {
		names, _ := fs.Glob(tree, pattern)
		return names
	}
	instructions := []string{"CLAUDE.md", "AGENTS.md", "GEMINI.md", "CLAUDE.local.md", "AGENTS.override.md"}
	var nested []string
	for _, file := range files {
		if strings.HasSuffix(file, ".md") && slices.Contains(instructions, path.Base(file)) && strings.Count(file, "/") <= 2 {
			nested = append(nested, file)
		}
	}
	for _, name := range slices.Concat(instructions, []string{".claude/CLAUDE.md"}, glob(".claude/rules/*.md"), nested, glob(".claude/settings*.json"), glob(codexRules)) {
		add(name, "", 0)
	}
	for _, dir := range []string{skillsDir, ".claude/skills", ".agents/skills"} {
		entries, _ := fs.ReadDir(tree, dir)
		for _, entry := range entries {
			folder := path.Join(dir, entry.Name())
			if _, err := fs.Stat(tree, folder+"/SKILL.md"); err == nil {
				add(folder+"/SKILL.md", entry.Name(), 0)
			} else if entry.IsDir() && !seen[folder] && len(glob(folder+"/scripts/main.py")) == 0 { // the name is taken all the same
				seen[folder] = true
				guides = append(guides, detect.Guide{Path: folder, Skill: entry.Name()})
			}
		}
	}
	for _, name := range glob(".claude/commands/*.md") {
		add(name, strings.TrimSuffix(path.Base(name), ".md"), 0)
	}
	return guides
}

// ReadPermissions collects the allow lists in the user's home folder, which hold
// for every project.
func ReadPermissions(home fs.FS) []detect.Guide {
	var guides []detect.Guide
	names, _ := fs.Glob(home, codexRules)
	for _, name := range append(names, ".claude/settings.json") {
		if data, err := fs.ReadFile(home, name); err == nil {
			guides = append(guides, detect.Guide{Path: "~/" + name, Text: string(data)})
		}
	}
	return guides
}
