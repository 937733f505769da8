package audit

import (
	"bytes"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"syscall"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/brainsyncd/brainsyncd/internal/markdown"
)

// Config is context-audit.config.json.
type Config struct {
	PerToolTokens    int            `json:"per_tool_tokens"`
	DefaultToolCount int            `json:"default_tool_count"`
	CharsPerToken    float64        `json:"memory_chars_per_token"`
	MinFlagTokens    int            `json:"min_flag_tokens"`
	KnownToolCounts  map[string]int `json:"known_tool_counts"`
	ValueEarning     struct {
		Names      []string `json:"names"`
		Signatures []string `json:"tool_signatures"`
	} `json:"value_earning"`
	Infra struct {
		Names   []string `json:"names"`
		Plugins []string `json:"plugins"`
	} `json:"infra_never_touch"`
	DomainSignals   map[string][]string `json:"domain_signals"`
	MemoryCaps      map[string]int      `json:"memory_caps_lines"`
	SecondBrainPath *string             `json:"second_brain_path"`
}

// Defaults returns what holds without a config file.
func Defaults() Config {
	c := Config{
		PerToolTokens: 150, DefaultToolCount: 25, CharsPerToken: 4, MinFlagTokens: 1000,
		KnownToolCounts: map[string]int{"jcodemunch": 80, "brainsyncd": 7},
		DomainSignals: map[string][]string{
			"posthog":  {"dep:posthog", "dep:posthog-js", "dep:posthog-node"},
			"modular9": {"file:.modular9", "dep:modular9"},
		},
		MemoryCaps: map[string]int{"MEMORY.md": 200, "brain.md": 60, "typed": 40},
	}
	c.ValueEarning.Names = []string{"jcodemunch"}
	c.ValueEarning.Signatures = []string{"search", "symbol", "context", "outline", "reference", "dependency", "hierarchy", "blast_radius"}
	c.Infra.Names, c.Infra.Plugins = []string{"context7"}, []string{"superpowers"}
	return c
}

// LoadConfig merges a file's objects over the defaults. If the file is
// missing, it returns the defaults along with that error.
func LoadConfig(path string) (Config, error) {
	c := Defaults()
	if err := readJSON(path, &c); err != nil {
		return c, err
	}
	if c.CharsPerToken <= 0 || min(c.PerToolTokens, c.DefaultToolCount) < 0 {
		return c, fmt.Errorf("%s: memory_chars_per_token must be above 0, and no count below it", path)
	}
	return c, nil
}

func (c Config) tokens(text string) int { return int(float64(len(text)) / c.CharsPerToken) }

// readJSON streams a file, since ~/.claude.json can hold many megabytes of
// history. An empty file leaves into as it is.
func readJSON(path string, into any) error {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return fmt.Errorf("%s: %w", path, markdown.ErrNotFile)
	}
	text := transform.NewReader(file, unicode.BOMOverride(transform.Nop))
	decoder := jsontext.NewDecoder(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if err = json.UnmarshalDecode(decoder, into); err == nil {
		if _, err = decoder.ReadToken(); err == nil {
			return fmt.Errorf("%s: not valid JSON: more follows its first value", path)
		}
	}
	// The decoder's own messages quote the text, which may be a secret.
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("%s: the value at %q has the wrong type", path, cmp.Or(wrong.JSONPointer, "/"))
	}
	if broken, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("%s: not valid JSON: line %d", path, lineAt(file, broken.ByteOffset))
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

func lineAt(file *os.File, offset int64) int {
	text := transform.NewReader(io.NewSectionReader(file, 0, 1<<62), unicode.BOMOverride(transform.Nop))
	before, _ := io.ReadAll(io.LimitReader(text, offset)) // it was read a moment ago
	return 1 + bytes.Count(before, []byte("\n"))
}
