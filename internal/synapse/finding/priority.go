package finding

import (
	"fmt"
	"slices"
	"strings"
)

// Priority orders findings; greater is more urgent.
type Priority int

// The priorities.
const (
	Low Priority = iota
	Medium
	High
	Critical
)

var priorityNames = [...]string{"low", "medium", "high", "critical"}

func (p Priority) String() string { return priorityNames[p] }

// MarshalText implements encoding.TextMarshaler.
func (p Priority) MarshalText() ([]byte, error) { return []byte(p.String()), nil }

// UnmarshalText reads a priority's name in any case.
func (p *Priority) UnmarshalText(text []byte) error {
	i := slices.Index(priorityNames[:], strings.ToLower(string(text)))
	if i < 0 {
		return fmt.Errorf("%q is not a priority: use low, medium, high or critical", text)
	}
	*p = Priority(i)
	return nil
}

// ByRate is the priority of a pattern that occurs perDay times a day.
func ByRate(perDay float64) Priority {
	switch {
	case perDay >= 2:
		return Critical
	case perDay >= 1:
		return High
	case perDay >= 3.0/7:
		return Medium
	default:
		return Low
	}
}

// ByTasks is the priority of a domain with this many open tasks.
func ByTasks(open int) Priority {
	switch {
	case open >= 8:
		return Critical
	case open >= 5:
		return High
	case open >= 3:
		return Medium
	default:
		return Low
	}
}

// Merged is the priority of a pattern that both the trace and the tasks show:
// one above the greater, unless the lesser is low and they differ.
func Merged(a, b Priority) Priority {
	if a != b && min(a, b) == Low {
		return max(a, b)
	}
	return min(max(a, b)+1, Critical)
}
