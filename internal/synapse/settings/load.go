package settings

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/brainsyncd/brainsyncd/internal/project"
	"github.com/brainsyncd/brainsyncd/internal/synapse/finding"
)

const maxFileSize = 1 << 20

// Overrides are what the user gave by flag or environment variable. They beat
// the file; a zero field leaves it alone. Relative paths start at the root.
type Overrides struct {
	Config        string `json:"config,omitempty"` // --config, SYNAPSE_CONFIG
	Output        string `json:"output,omitempty"` // --output, SYNAPSE_OUTPUT
	Format        string `json:"format,omitempty"`
	Days          *int   `json:"days,omitempty"`
	Threshold     *int   `json:"threshold,omitempty"`
	AutoThreshold string `json:"auto_threshold,omitempty"`
	Template      string `json:"template,omitempty"`
	CortexOnly    bool   `json:"cortex_only,omitempty"`
	PRDOnly       bool   `json:"prd_only,omitempty"`
	TasksOnly     bool   `json:"tasks_only,omitempty"`
}

// WithEnv fills in the two paths that no flag has set.
func (o Overrides) WithEnv(getenv func(string) string) Overrides {
	o.Config = cmp.Or(o.Config, getenv("SYNAPSE_CONFIG"))
	o.Output = cmp.Or(o.Output, getenv("SYNAPSE_OUTPUT"))
	return o
}

// Check refuses a flag whose value is out of range, by the flag's name.
func (o Overrides) Check() error {
	var faults []error
	if o.Days != nil {
		faults = append(faults, inRange("--days", *o.Days, 1, maxDays))
	}
	if o.Threshold != nil {
		faults = append(faults, inRange("--threshold", *o.Threshold, 1, maxThreshold))
	}
	if err := new(finding.Priority).UnmarshalText([]byte(cmp.Or(o.AutoThreshold, "high"))); err != nil {
		faults = append(faults, fmt.Errorf("--auto-threshold: %w", err))
	}
	return errors.Join(append(faults,
		oneOf("--format", cmp.Or(o.Format, Markdown), Markdown, JSON),
		oneOf("--template", cmp.Or(o.Template, Standard), Standard, Minimal, Advanced),
	)...)
}

// Load returns the settings of the project at root. An error names the file,
// the key and the cause; the caller should then write nothing, since the
// defaults may do what the file forbids.
func Load(root string, o Overrides) (Settings, error) {
	if err := o.Check(); err != nil {
		return Settings{}, err
	}
	path := absolute(root, cmp.Or(o.Config, FileName))
	data, err := read(path)
	if err != nil && (o.Config != "" || !errors.Is(err, fs.ErrNotExist)) {
		return Settings{}, err
	}
	s, err := parse(root, data)
	if err != nil {
		return Settings{}, fmt.Errorf("%s: %w", path, err)
	}
	s.override(root, o)
	return s, nil
}

func absolute(root, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(root, path)
}

func read(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileSize {
		return nil, fmt.Errorf("%s: not a regular file of at most 1 MiB", path)
	}
	return os.ReadFile(path)
}

func parse(root string, data []byte) (Settings, error) {
	s := Default()
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || len(bytes.TrimSpace(data)) == 0 {
		return s, err
	}
	if err := json.Unmarshal(data, &s, json.RejectUnknownMembers(true)); err != nil {
		return s, explain(data, err)
	}
	return s, s.check(root)
}

// explain words a decoding error in the terms of the file.
func explain(data []byte, err error) error {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:min(int(syntax.ByteOffset), len(data))], []byte("\n"))
		return fmt.Errorf("line %d: not valid JSON: %w", line, syntax.Err)
	}
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err
	}
	key := cmp.Or(strings.ReplaceAll(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "/", "."), "the file")
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("%s: no such setting", key)
	case semantic.GoType == reflect.TypeFor[finding.Priority]():
		return fmt.Errorf("%s: must be low, medium, high or critical", key)
	case semantic.GoType == nil:
		return fmt.Errorf("%s: %w", key, err)
	}
	wanted := map[reflect.Kind]string{
		reflect.Bool: "true or false", reflect.Int: "a whole number", reflect.Float64: "a number",
		reflect.String: "a string", reflect.Slice: "a list",
	}
	return fmt.Errorf("%s: must be %s", key, cmp.Or(wanted[semantic.GoType.Kind()], "an object"))
}

func (s *Settings) override(root string, o Overrides) {
	if o.Days != nil {
		s.Analysis.WindowDays = *o.Days
	}
	if o.Threshold != nil {
		s.Analysis.Threshold = *o.Threshold
	}
	if o.AutoThreshold != "" {
		_ = s.Analysis.AutoThreshold.UnmarshalText([]byte(o.AutoThreshold)) // Check has accepted it
	}
	if o.CortexOnly || o.PRDOnly || o.TasksOnly {
		s.Sources = Sources{CortexMemory: o.CortexOnly, PRDFiles: o.PRDOnly, TaskLists: o.TasksOnly}
	}
	s.SkillGeneration.Template = cmp.Or(o.Template, s.SkillGeneration.Template)
	s.Output.Format = cmp.Or(o.Format, s.Output.Format)
	if s.Output.Format == JSON && s.Output.File == MarkdownReport {
		s.Output.File = JSONReport
	}
	if o.Output != "" {
		s.Output.File = absolute(root, o.Output)
		if rel, ok := project.Below(root, s.Output.File); ok {
			s.Output.File = rel
		}
	}
}
