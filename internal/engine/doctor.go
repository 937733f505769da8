package engine

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/brainsyncd/brainsyncd/internal/config"
	"github.com/brainsyncd/brainsyncd/internal/git"
)

// Health says how much a finding of doctor matters.
type Health string

// The grades of health.
const (
	Fine    Health = "ok"
	Notable Health = "note"
	Broken  Health = "problem"
)

// Diagnosis is one thing that doctor looked at.
type Diagnosis struct {
	Subject string `json:"subject"`
	Health  Health `json:"health"`
	Detail  string `json:"detail"`
	Fix     string `json:"fix,omitempty"`
}

// Doctor is the operation of Engine.Doctor.
var Doctor = define("doctor", (*Engine).Doctor).repeatable()

// Doctor says what is wrong and how to fix it. caller is the folders as the
// user's shell has them, which a service may not.
func (e *Engine) Doctor(ctx context.Context, call Call, caller config.Paths) ([]Diagnosis, error) {
	found := []Diagnosis{e.checkGit(ctx), e.checkStore()}
	if e.host == nil {
		found = append(found, Diagnosis{"daemon", Notable, "not running, so nothing updates by itself", "run `brainsyncd install`"})
	} else {
		found = append(found, Diagnosis{Subject: "daemon", Health: Fine, Detail: fmt.Sprintf("running as process %d", e.host.Describe().PID)})
	}
	if caller != e.paths {
		found = append(found, Diagnosis{
			"environment", Broken, "the daemon and this shell differ in one of " + strings.Join(config.Variables, ", "),
			"run `brainsyncd install` from this shell",
		})
	}
	status, err := e.Status(ctx, call, None{})
	if err != nil {
		return append(found, Diagnosis{Subject: "projects", Health: Broken, Detail: err.Error()}), nil //nolint:nilerr // a finding, not a failure
	}
	return append(found, diagnoseStatus(status)...), nil
}

func (e *Engine) checkGit(ctx context.Context) Diagnosis {
	out, err := git.Run(ctx, "/", "version")
	if err != nil {
		return Diagnosis{"git", Broken, err.Error(), "install git, then run `brainsyncd install` so that the service gets your PATH"}
	}
	version := strings.TrimSpace(string(out))
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err == nil && major*100+minor < 231 {
		return Diagnosis{"git", Broken, version + " is too old", "install git 2.31 or later"}
	}
	return Diagnosis{Subject: "git", Health: Fine, Detail: version}
}

func (e *Engine) checkStore() Diagnosis {
	path := e.paths.Store()
	info, err := os.Stat(path)
	if err == nil {
		err = e.store.Verify()
	}
	switch {
	case err != nil:
		return Diagnosis{Subject: "store", Health: Broken, Detail: err.Error()}
	case info.Mode().Perm()&0o077 != 0:
		return Diagnosis{"store", Broken, "other users may read " + path, "run `chmod 600` on it"}
	}
	return Diagnosis{Subject: "store", Health: Fine, Detail: fmt.Sprintf("%s, %.1f MB, checksums hold", path, float64(info.Size())/1e6)}
}

func diagnoseStatus(status StatusResult) []Diagnosis {
	var found []Diagnosis
	report := func(prefix string, faults []Fault) {
		for _, fault := range faults {
			for _, message := range fault.Messages {
				found = append(found, Diagnosis{Subject: prefix + fault.Step, Health: Broken, Detail: message})
			}
		}
	}
	name := func(subject string, holds []Hold) {
		for _, hold := range holds {
			found = append(found, Diagnosis{subject, Notable, hold.File + " " + hold.Reason, hold.Resume})
		}
	}
	report("", status.Faults)
	name("files", status.Held)
	if status.Vault == "" {
		found = append(found, Diagnosis{"vault", Notable, "none, so nothing is dispatched", "run `brainsyncd vault use DIR` or `brainsyncd vault init DIR`"})
	} else if _, err := os.Stat(status.Vault); err == nil {
		found = append(found, Diagnosis{Subject: "vault", Health: Fine, Detail: status.Vault})
	}
	if len(status.Projects) == 0 {
		found = append(found, Diagnosis{"projects", Notable, "none registered", "run `brainsyncd add` in a repository"})
	}
	for _, p := range status.Projects {
		report(p.Name+": ", p.Faults)
		name(p.Name, p.Held)
		if len(p.Faults) == 0 {
			found = append(found, Diagnosis{Subject: p.Name, Health: Fine, Detail: p.Root})
		}
	}
	return found
}
