// Package settings reads a project's .synapse_config.json, with the flags and
// environment variables that override it.
package settings

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
	"github.com/brainsyncd/brainsyncd/internal/tasks"
)

// FileName is the settings file in a project's root.
const FileName = ".synapse_config.json"

// The report's formats, and its file when none is named.
const (
	Markdown = "markdown"
	JSON     = "json"

	MarkdownReport = "Synapse_RECOMMENDATIONS.md"
	JSONReport     = "Synapse_RECOMMENDATIONS.json"
)

// The skill templates.
const (
	Minimal  = "minimal"  // steps and pitfalls
	Standard = "default"  // and the evidence
	Advanced = "advanced" // and examples of past runs
)

// Settings are the checked values. Paths are slash-separated and lie below the
// project's root; only Overrides.Output can make Output.File absolute.
type Settings struct {
	Analysis        Analysis        `json:"analysis"`
	Sources         Sources         `json:"sources"`
	Patterns        Patterns        `json:"patterns"`
	Output          Output          `json:"output"`
	AutoGeneration  AutoGeneration  `json:"auto_generation"`
	SkillGeneration SkillGeneration `json:"skill_generation"`
	Paths           Paths           `json:"paths"`
	// Logging is nil unless the file has the section: the daemon keeps a log of its own.
	Logging *Logging `json:"logging"`
}

// Analysis says what counts as a pattern, and which patterns become skills.
type Analysis struct {
	Threshold     int              `json:"threshold"`
	WindowDays    int              `json:"window_days"`
	AutoThreshold finding.Priority `json:"auto_threshold"`
}

// Sources says what is analysed.
type Sources struct {
	CortexMemory bool `json:"cortex_memory"` // the trace: recorded events and transcripts
	PRDFiles     bool `json:"prd_files"`
	TaskLists    bool `json:"task_lists"`
	CodeAnalysis bool `json:"code_analysis"` // refused when true
}

// Patterns adjusts single pattern types.
type Patterns struct {
	Custom            map[string]CustomPattern    `json:"custom_patterns"`
	Ignore            []string                    `json:"ignore_patterns"`
	PriorityOverrides map[string]finding.Priority `json:"priority_overrides"`
}

// CustomPattern defines a pattern type of the user's own.
type CustomPattern struct {
	Keywords           []string `json:"keywords"`
	SuggestedSkill     string   `json:"suggested_skill"`
	PriorityMultiplier float64  `json:"priority_multiplier"` // scales the frequency; 1 unless given
	RequiredMetadata   []string `json:"required_metadata"`
	Capabilities       []string `json:"capabilities"`
}

// Output describes the report.
type Output struct {
	File            string `json:"file"`
	Format          string `json:"format"`
	IncludeExamples bool   `json:"include_examples"`
	IncludeContexts int    `json:"include_contexts"`
}

// AutoGeneration says whether and how fast skills are made.
type AutoGeneration struct {
	Enabled         bool `json:"enabled"`
	MaxSkillsPerRun int  `json:"max_skills_per_run"` // 0 is no limit
	LogToCortex     bool `json:"log_to_cortex"`
	DryRun          bool `json:"dry_run"`
}

// SkillGeneration says what a skill holds.
type SkillGeneration struct {
	Template              string `json:"template"`
	IncludeCortexAPI      bool   `json:"include_cortex_api"`
	ProgressiveDisclosure bool   `json:"progressive_disclosure"`
}

// Paths says where skills go and which files hold tasks.
type Paths struct {
	SkillsDir    string   `json:"skills_dir"`
	PRDPatterns  []string `json:"prd_patterns"`
	TodoPatterns []string `json:"todo_patterns"`
}

// Logging describes the project's own log of what happened to its skills.
type Logging struct {
	Disabled negated `json:"enabled"`
	File     string  `json:"file"`
	Level    string  `json:"level"`
}

// negated holds the opposite of a JSON boolean, so that its zero value stands for true.
type negated bool

func (n *negated) UnmarshalJSON(data []byte) error {
	var value bool
	err := json.Unmarshal(data, &value)
	*n = negated(!value)
	return err
}

func (n negated) MarshalJSON() ([]byte, error) { return json.Marshal(!bool(n)) }

// Default returns the settings of a project that has no file.
func Default() Settings {
	return Settings{
		Analysis:        Analysis{Threshold: 5, WindowDays: 7, AutoThreshold: finding.High},
		Sources:         Sources{CortexMemory: true, PRDFiles: true, TaskLists: true},
		Output:          Output{File: MarkdownReport, Format: Markdown, IncludeExamples: true, IncludeContexts: 5},
		AutoGeneration:  AutoGeneration{Enabled: true, MaxSkillsPerRun: 5, LogToCortex: true},
		SkillGeneration: SkillGeneration{Template: Standard, IncludeCortexAPI: true, ProgressiveDisclosure: true},
		Paths:           Paths{SkillsDir: ".claude/skills", PRDPatterns: tasks.PRDNames(), TodoPatterns: tasks.TodoNames()},
	}
}

// TaskFiles returns the name patterns to give to tasks.Read.
func (s Settings) TaskFiles() []string {
	var patterns []string
	if s.Sources.PRDFiles {
		patterns = append(patterns, s.Paths.PRDPatterns...)
	}
	if s.Sources.TaskLists {
		patterns = append(patterns, s.Paths.TodoPatterns...)
	}
	return patterns
}

// Examples is the number of example contexts or tasks to show for a finding.
func (o Output) Examples() int {
	if !o.IncludeExamples {
		return 0
	}
	return o.IncludeContexts
}

// Ignores reports whether a pattern type is left out. An entry that ends in an
// underscore or an asterisk is a prefix.
func (p Patterns) Ignores(patternType string) bool {
	return slices.ContainsFunc(p.Ignore, func(entry string) bool {
		if prefix, ok := strings.CutSuffix(entry, "*"); ok || strings.HasSuffix(entry, "_") {
			return strings.HasPrefix(patternType, prefix)
		}
		return entry == patternType
	})
}

// Accepts reports whether an event's metadata has every required key.
func (c CustomPattern) Accepts(metadata json.RawMessage) bool {
	if len(c.RequiredMetadata) == 0 {
		return true
	}
	var keys map[string]json.RawMessage
	if json.Unmarshal(metadata, &keys) != nil {
		return false
	}
	return !slices.ContainsFunc(c.RequiredMetadata, func(key string) bool { return keys[key] == nil })
}
