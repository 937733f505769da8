package lint

import (
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	"pgregory.net/rapid"

	"github.com/brainsyncd/brainsyncd/internal/testenv/property"
)

func TestPlainlyValidIsValid(t *testing.T) {
	pieces := []string{"a", "b c", "k: ", "j: ", "k:", "\n", "\n", "  - ", " ", ":", "[", "]", ",", "\"", "#", "-", "{", "'", "2026-01-01", "[[x]]"}
	property.Check(t, func(t *rapid.T) {
		for range 200 {
			front := "k: " + strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "") + "\n"
			var properties map[string]any
			if err := yaml.Unmarshal([]byte(front), &properties); err != nil && plainlyValid(front) {
				t.Fatalf("%q: %v", front, err)
			}
		}
	})
}
