package vault

import (
	"fmt"
	"path/filepath"
)

// Cause is why a write to the registry or to Tier 2 was stopped.
type Cause string

// The causes.
const (
	NoRules    Cause = "no-claude-md"
	Overwrite  Cause = "overwrite"
	Conflict   Cause = "conflict"
	StateAhead Cause = "state-ahead"
)

// Escalation is a stopped write that only the user can resolve.
type Escalation struct {
	Cause   Cause  `json:"cause"`
	Message string `json:"message"` // says what to do
}

func (e Escalation) Error() string { return e.Message }

// Escalate makes an Escalation.
func Escalate(cause Cause, format string, args ...any) Escalation {
	return Escalation{cause, fmt.Sprintf(format, args...)}
}

// CheckRules returns an Escalation unless the folder is known to be the right
// one, by its CLAUDE.md or because `vault init` made it.
func (v Vault) CheckRules() error {
	if v.Has("CLAUDE.md") || v.Has(Marker) {
		return nil
	}
	return Escalate(NoRules, "%s is missing, so the vault's path may be wrong and its registry, decisions and learnings are left alone; "+
		"run `brainsyncd vault use DIR` to name another, or `brainsyncd vault init %s` to confirm this one",
		filepath.Join(v.Root, "CLAUDE.md"), v.Root)
}
