package settings

import (
	"fmt"
	"slices"
	"strings"
)

// Priority ranks a finding. A greater one is more urgent; the zero value is none.
type Priority int

// The priorities.
const (
	Low Priority = iota + 1
	Medium
	High
	Critical
)

var priorityNames = [...]string{"", "low", "medium", "high", "critical"}

// String returns the name in lower case.
func (p Priority) String() string { return priorityNames[p] }

// MarshalText implements encoding.TextMarshaler.
func (p Priority) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler. It accepts any case.
func (p *Priority) UnmarshalText(text []byte) error {
	i := slices.Index(priorityNames[:], strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is not low, medium, high or critical", text)
	}
	*p = Priority(i)
	return nil
}
