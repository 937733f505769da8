package settings

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/project"
)

const (
	maxDays      = 365
	maxThreshold = 100
)

// LogLevels lists the values of logging.level, the most talkative first.
func LogLevels() []string { return []string{"DEBUG", "INFO", "WARNING", "ERROR"} }

// check refuses every value that cannot be honoured, and puts the rest in its plain form.
func (s *Settings) check(root string) error {
	faults := []error{
		inRange("analysis.threshold", s.Analysis.Threshold, 1, maxThreshold),
		inRange("analysis.window_days", s.Analysis.WindowDays, 1, maxDays),
		confine("output.file", root, &s.Output.File),
		oneOf("output.format", s.Output.Format, Markdown, JSON),
		inRange("output.include_contexts", s.Output.IncludeContexts, 0, 100),
		inRange("auto_generation.max_skills_per_run", s.AutoGeneration.MaxSkillsPerRun, 0, 1000),
		oneOf("skill_generation.template", s.SkillGeneration.Template, Standard, Minimal, Advanced),
		confine("paths.skills_dir", root, &s.Paths.SkillsDir),
		globs("paths.prd_patterns", s.Paths.PRDPatterns),
		globs("paths.todo_patterns", s.Paths.TodoPatterns),
	}
	if s.Sources.CodeAnalysis {
		faults = append(faults, errors.New("sources.code_analysis: not supported; set it to false, and see `brainsyncd map` for the code"))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Patterns.Custom)) {
		key, custom := "patterns.custom_patterns."+name, s.Patterns.Custom[name]
		if custom.PriorityMultiplier < 0 {
			faults = append(faults, fmt.Errorf("%s.priority_multiplier: must be above 0", key))
		}
		if custom.SuggestedSkill != "" && !ValidSkillName(custom.SuggestedSkill) {
			faults = append(faults, fmt.Errorf("%s.suggested_skill: %q is not 1 to 64 lower-case letters, digits and single hyphens", key, custom.SuggestedSkill))
		}
		custom.PriorityMultiplier = cmp.Or(custom.PriorityMultiplier, 1)
		s.Patterns.Custom[name] = custom
	}
	if log := s.Logging; log != nil {
		log.File, log.Level = cmp.Or(log.File, ".synapse_auto.log"), strings.ToUpper(cmp.Or(log.Level, "INFO"))
		faults = append(faults, confine("logging.file", root, &log.File), oneOf("logging.level", log.Level, LogLevels()...))
	}
	return errors.Join(faults...)
}

// ValidSkillName reports whether agents accept name as the name of a skill.
func ValidSkillName(name string) bool {
	return len(name) <= 64 && !slices.ContainsFunc(strings.Split(name, "-"), func(word string) bool {
		return word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") != ""
	})
}

func inRange(key string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s: %d is not between %d and %d", key, value, least, most)
	}
	return nil
}

func oneOf(key, value string, allowed ...string) error {
	if !slices.Contains(allowed, value) {
		return fmt.Errorf("%s: %q is not one of %s", key, value, strings.Join(allowed, ", "))
	}
	return nil
}

// confine makes a path relative to root, and refuses one that leaves it. The
// file may come with a cloned repository, so it is not trusted to aim a write.
// Symlinks are the writer's concern.
func confine(key, root string, target *string) error {
	rel, ok := project.Below(root, absolute(root, *target))
	if !ok || rel == "" || strings.HasPrefix(*target, "~") || strings.ContainsAny(rel, "\x00\r\n") {
		return fmt.Errorf("%s: %q is not a path inside the project", key, *target)
	}
	if slices.Contains(strings.Split(strings.ToLower(rel), "/"), ".git") {
		return fmt.Errorf("%s: %q is inside .git", key, *target)
	}
	*target = rel
	return nil
}

func globs(key string, patterns []string) error {
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			return fmt.Errorf("%s: %q is not a valid pattern", key, pattern)
		}
	}
	return nil
}
