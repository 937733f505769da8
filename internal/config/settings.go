package config

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Settings is the content of config.toml, with defaults for what it leaves out.
type Settings struct {
	// SecondBrainPath is nil when unset; see Paths.Vault.
	SecondBrainPath *string  `toml:"second_brain_path"`
	VaultLanguage   Language `toml:"vault_language"`
	Schedule        Schedule `toml:"schedule"`
	Quiet           Duration `toml:"quiet"`
	RetainDays      int      `toml:"retain_days"`
	LogLevel        LogLevel `toml:"log_level"`

	switches
	Project map[string]switches `toml:"project"` // by project name
}

// switches are the settings that a project can have its own value for.
type switches struct {
	Report       *bool `toml:"report"`
	Skills       *bool `toml:"skills"`
	Status       *bool `toml:"status"`
	Changelog    *bool `toml:"changelog"`
	Brain        *bool `toml:"brain"`
	Memory       *bool `toml:"memory"`
	WriteTracked *bool `toml:"write_tracked"`
}

// Outputs says what may be written for one project.
type Outputs struct {
	Report       bool // Synapse_RECOMMENDATIONS.md
	Skills       bool // generated skills
	Status       bool // STATUS.md
	Changelog    bool // CHANGELOG.md
	Brain        bool // brain.md
	Memory       bool // typed memory files
	WriteTracked bool // the daemon may change files that git tracks
}

// For returns the outputs of the project with that name.
func (s Settings) For(project string) Outputs {
	own := s.Project[project]
	pick := func(own, general *bool, fallback bool) bool {
		for _, value := range []*bool{own, general} {
			if value != nil {
				return *value
			}
		}
		return fallback
	}
	return Outputs{
		Report:       pick(own.Report, s.Report, true),
		Skills:       pick(own.Skills, s.Skills, true),
		Status:       pick(own.Status, s.Status, true),
		Changelog:    pick(own.Changelog, s.Changelog, true),
		Brain:        pick(own.Brain, s.Brain, true),
		Memory:       pick(own.Memory, s.Memory, true),
		WriteTracked: pick(own.WriteTracked, s.WriteTracked, false),
	}
}

// Defaults returns the settings of an empty file.
func Defaults() Settings {
	return Settings{VaultLanguage: "en", Schedule: Schedule{"*/30 * * * *"}, Quiet: Duration{"2m"}, RetainDays: 90, LogLevel: "info"}
}

// Load reads the settings file. A missing one means the defaults.
func Load(path string) (Settings, error) {
	content, err := markdown.ReadBytes(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Settings{}, err
	}
	settings, err := Parse(content)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	return settings, nil
}

// Parse reads settings. It refuses an unknown key, since a misspelt switch
// would leave on what the user meant to turn off.
func Parse(content []byte) (Settings, error) {
	settings := Defaults()
	err := toml.NewDecoder(bytes.NewReader(asUTF8(content))).DisallowUnknownFields().Decode(&settings)
	var unknown *toml.StrictMissingError
	var invalid *toml.DecodeError
	switch {
	case errors.As(err, &unknown):
		line, _ := unknown.Errors[0].Position()
		return settings, fmt.Errorf("line %d: %w", line, unknownKey(strings.Join(unknown.Errors[0].Key(), ".")))
	case errors.As(err, &invalid):
		line, _ := invalid.Position()
		return settings, fmt.Errorf("line %d: %s", line, strings.TrimPrefix(invalid.Error(), "toml: "))
	case err != nil:
		return settings, err
	}
	settings.VaultLanguage = Language(strings.ToLower(string(settings.VaultLanguage)))
	return settings, settings.check()
}

func (s Settings) check() error {
	switch {
	case s.RetainDays < 1:
		return errors.New("retain_days must be at least 1")
	case !slices.Contains([]Language{English, Portuguese}, s.VaultLanguage):
		return fmt.Errorf("vault_language is %q; use en or pt", s.VaultLanguage)
	}
	_, err := s.LogLevel.parse()
	return err
}

func asUTF8(content []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return text
}
